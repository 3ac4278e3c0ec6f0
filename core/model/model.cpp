#include "core/model/model.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/case/text.hpp"
#include "core/ops/ops.hpp"

namespace clstress {

std::string Illegal::explain() const {
  if (defect == Defect::none) return std::string(reason);
  return fmt::format("the call is invalid ({}); add invalid={} if that is meant",
                     rule_of(defect).meaning, rule_of(defect).name);
}

Model::Model() {
  // Typical cases then grow nothing, which matters at tens of thousands of cases a second.
  plan.steps.reserve(64);
  plan.slots.reserve(32);
  plan.args.reserve(160);
  plan.words.reserve(32);
  plan.pieces.reserve(16);
  plan.facts.reserve(16);
  objects_.reserve(12);
  defined.reserve(12);
  objects_.emplace_back(Queue{{.slot = main_queue_slot}});
}

void Model::apply(const Op& op) {
  require(!plan.disposable, "nothing may follow a failed user event");
  require(plan.pieces.size() + pieces_written < max_pieces,
          "the case has more than the limit of 4 million separate byte ranges");
  op.each([&](const Field& field, u64 value) {
    require(value <= field.max, "a value is past its field's limit");
    if (field.type != FieldType::definition || (value == 0 && !field.required)) return;
    if (value >= objects_.size()) objects_.resize(value + 1);
    require(objects_[value].index() == 0, "an object is defined twice");
  });
  declared_ = op.as<Defect>(field::invalid);
  flaws_ = 0;
  facts = {};

  const auto before = std::tuple(plan.steps.size(), plan.slots.size(), plan.needs, plan.work);
  try {
    op.kind->lower(*this, op);
  } catch (const Illegal&) {
    const auto& [steps, slots, needs, work] = before;
    plan.steps.erase(plan.steps.begin() + steps, plan.steps.end());
    plan.slots.resize(slots);
    plan.needs = needs;
    plan.work = work;
    throw;
  }
  plan.facts.push_back(facts);
}

Plan Model::finish() && {
  declared_ = Defect::none;
  flaws_ = 0;
  if (!plan.disposable) op::checkpoint.lower(*this, Op(op::checkpoint));
  return std::move(plan);
}

void Model::flaw_if_outside(const Buffer& buffer, u64 offset, u64 size) {
  const bool wraps = size > max_u64 - offset;
  flaw(Defect::wrap, wraps);
  flaw(Defect::range, !wraps && offset + size > buffer.size);
}

Defect Model::defect() const {
  require(std::popcount(flaws_) <= 1, "more than one thing is wrong with the call");
  const auto found = static_cast<Defect>(flaws_ == 0 ? 0 : std::countr_zero(flaws_));
  require(found == declared_ || found != Defect::none,
          "the call is not invalid in the way it says");
  if (found != declared_) throw Illegal{.reason = "the call is invalid", .defect = found};
  return found;
}

bool Model::is_complete(const Event& event) {
  if (event.is_user()) return event.gate == 0;
  return event.awaited || event.number <= find<Queue>(event.queue)->finished;
}

void Model::read(const Buffer& buffer, u64 offset, u64 size, u64 to, std::vector<Piece>& out) {
  storage(buffer).bytes.extract(buffer.origin + offset, size, to, out);
}

void Model::write(const Buffer& buffer, std::span<Piece> pieces) {
  for (Piece& piece : pieces) piece.begin += buffer.origin;
  Storage& target = storage(buffer);
  target.bytes.overlay(pieces);
  target.compared = false;
  pieces_written += pieces.size();
}

Slot Model::slot(SlotKind kind, Id id) {
  plan.slots.push_back({kind, id});
  return static_cast<Slot>(plan.slots.size() - 1);
}

step::Call& Model::call(const Function& function, std::span<const Arg> args, Slot result,
                        Defect defect, int references) {
  const Range range{static_cast<u32>(plan.args.size()), static_cast<u32>(args.size())};
  plan.args.insert(plan.args.end(), args.begin(), args.end());
  emit(step::Call{&function, range, result, defect, references});
  return std::get<step::Call>(plan.steps.back().action);
}

Arg Model::array(Arg::Kind kind, std::span<const u64> words) {
  const Arg arg(kind, static_cast<u32>(plan.words.size()), words.size());
  plan.words.insert(plan.words.end(), words.begin(), words.end());
  return arg;
}

Arg Model::bytes(Content content, u64 size) {
  plan.pieces.push_back({0, size, content});
  return {Arg::bytes, static_cast<u32>(plan.pieces.size() - 1), size};
}

Slot Model::allocate(u64 size, u64 skew) {
  require(size <= max_transfer, "it needs more than the limit of 2 GiB of host memory at once");
  require_memory(size);
  const Slot memory_slot = slot(SlotKind::host);
  emit(step::Allocate{memory_slot, size, skew});
  plan.work += size;
  return memory_slot;
}

step::Expect Model::expectation(Slot pointer, std::span<const Piece> pieces, const Buffer& from,
                                u64 offset) {
  Range range{static_cast<u32>(plan.pieces.size()), 0};
  for (const Piece& piece : pieces) {
    if (!piece.content.known()) continue;
    plan.pieces.push_back(piece);
    ++range.count;
  }
  return {pointer, range, from.slot, offset};
}

void Model::flush(Queue& queue) {
  plan.needs.flush_while_held |= queue.everything.gates != 0;
  call(CLSTRESS_API(clFlush), {{Arg::slot, queue.slot}});
  queue.flushed = queue.enqueued;
}

void Model::flush_for(const Event& event) {
  Queue& producer = *find<Queue>(event.queue);
  if (event.number > producer.flushed) flush(producer);
}

void Model::observe(const Past& past) {
  host.follow(past);
  std::erase_if(pending, [&](const Pending& transfer) {
    if (!host.includes(transfer.stamp)) return false;
    if (transfer.expect) emit(*transfer.expect);
    if (transfer.host != 0) emit(step::Free{transfer.host});
    pending_memory -= transfer.size;
    return true;
  });
}

Plan lower(const Case& c) {
  Model model;
  std::size_t index = 0;
  try {
    for (; index < c.ops.size(); ++index) model.apply(c.ops[index]);
    --index;
    return std::move(model).finish();
  } catch (Illegal& illegal) {
    illegal.op = index;
    throw;
  }
}

std::optional<Plan> try_lower(const Case& c) {
  try {
    return lower(c);
  } catch (const Illegal&) {
    return std::nullopt;
  }
}

PlannedCase parse_planned(std::string_view text, std::string_view source) {
  Case c = parse_case(text, source);
  Plan plan = lower_input(c, source);
  return {std::move(c), std::move(plan)};
}

Plan lower_input(const Case& c, std::string_view source) {
  try {
    return lower(c);
  } catch (const Illegal& illegal) {
    const Op& op = c.ops[illegal.op];
    throw InputError(
        fmt::format("{}:{}: {}: {}", source, op.origin, op.kind->name, illegal.explain()));
  }
}

}  // namespace clstress
