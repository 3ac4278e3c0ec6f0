#include "core/model/model.hpp"

#include <format>
#include "core/model/after_failure.hpp"

#include "core/case/text.hpp"

namespace clstress {

std::string Illegal::explain() const {
  if (mistake == nullptr) return std::string(reason);
  return std::format("the call is invalid ({}); add invalid={} if that is meant", mistake->meaning,
                     mistake->name);
}

Model::Model(const DeviceInfo* device) : device_(device) {
  // Typical cases then grow nothing, which matters at tens of thousands of cases a second.
  plan.steps.reserve(64);
  plan.slots.reserve(32);
  plan.args.reserve(160);
  plan.words.reserve(32);
  plan.pieces.reserve(16);
  plan.facts.reserve(16);
  objects_.reserve(12);
  current.reserve(12);
  by_id_.reserve(12);
  by_id_.push_back(&define<Queue>(0, main_queue_slot));
}

void Model::begin(const Mistake& declared) {
  declared_ = &declared;
  flaw_ = &mistake::none;
  several_flaws_ = false;
  new_needs_.clear();
  facts = {};
}

void Model::keep_needs() {
  for (const Need& need : new_needs_) plan.needs.add(need);
}

void Model::apply(const Op& op) {
  const bool after_failure = plan.disposable;
  require(!plan.exits, "the process has ended by then");
  require(!after_failure || may_follow_failure(op),
          "only a valid command with no event or mapping, a flush, a finish or a wait may follow a "
          "failed user event");
  require(plan.pieces.size() + pieces_written < max_pieces,
          "the case has more than the limit of 4 million separate byte ranges");
  op.each([&](const Field& field, u64 value) {
    require(value <= field.max, "a value is past its field's limit");
    if (field.type != FieldType::definition || (value == 0 && !field.required)) return;
    if (value >= by_id_.size()) by_id_.resize(value + 1);
    require(by_id_[value] == nullptr, "an object is defined twice");
  });
  begin(op.mistake());

  const auto before = std::tuple(plan.steps.size(), plan.slots.size(), plan.work);
  threads.enter(*this, op);
  try {
    op.kind->lower(*this, op);
  } catch (const Illegal&) {
    const auto& [steps, slots, work] = before;
    plan.steps.erase(plan.steps.begin() + steps, plan.steps.end());
    plan.slots.resize(slots);
    plan.work = work;
    threads.leave(*this, {});
    throw;
  }
  threads.leave(*this, std::span(plan.steps).subspan(std::get<0>(before)));
  if (after_failure) expect_only_survival(*this, op, std::get<0>(before));
  keep_needs();
  plan.facts.push_back(facts);
}

Plan Model::finish() && {
  begin(mistake::none);
  if (!plan.disposable) checkpoint();
  keep_needs();
  return std::move(plan);
}

void Model::flaw_if_outside(const Memory& object, u64 offset, u64 size) {
  const bool wraps = size > max_u64 - offset;
  flaw(mistake::wrap, wraps);
  flaw(mistake::range, !wraps && offset + size > object.size);
}

const Mistake& Model::mistake() const {
  require(!several_flaws_, "more than one thing is wrong with the call");
  require(flaw_ == declared_ || !flawless(), "the call is not invalid in the way it says");
  if (flaw_ != declared_) throw Illegal{.reason = "the call is invalid", .mistake = flaw_};
  return *flaw_;
}

void Model::add_storage(Memory& object, Storage storage) {
  object.storage = static_cast<u32>(storages.size());
  facts.size = object.size = storage.size;
  take_memory(storage.size);
  storages.push_back(std::move(storage));
}

void Model::add_view(Memory& object, const Memory& parent, u64 origin, u64 size) {
  object.storage = parent.storage;
  object.parent = parent.id;
  facts.offset = object.origin = parent.origin + origin;
  facts.size = object.size = size;
  ++storage(object).views;
}

bool Model::is_complete(const Event& event) {
  if (event.is_user()) return event.gate == 0 && (!event.set_by_callback || event.awaited);
  return event.awaited || event.number <= find<Queue>(event.queue)->finished;
}

void Model::read(const Memory& object, u64 offset, u64 size, u64 to, std::vector<Piece>& out) {
  const std::size_t first = out.size();
  storage(object).bytes.extract(object.origin + offset, size, to, out);
  if (object.fidelity.is_full()) return;
  const std::vector<Piece> kept = object.fidelity.filter(std::span(out).subspan(first), to);
  out.resize(first);
  out.append_range(kept);
}

void Model::write(const Memory& object, std::vector<Piece> pieces) {
  if (!object.fidelity.is_full()) pieces = object.fidelity.filter(pieces, 0);
  for (Piece& piece : pieces) piece.begin += object.origin;
  Storage& target = storage(object);
  target.bytes.overlay(pieces);
  target.compared = false;
  pieces_written += pieces.size();
}

Slot Model::slot(const ObjectKind& kind, Id id) {
  plan.slots.push_back({&kind, id});
  return static_cast<Slot>(plan.slots.size() - 1);
}

Range Model::add_arguments(std::span<const Arg> args) {
  const Range range{static_cast<u32>(plan.args.size()), static_cast<u32>(args.size())};
  plan.args.append_range(args);
  return range;
}

step::Call& Model::call(const Function& function, std::span<const Arg> args, Slot result,
                        const Mistake& mistake) {
  emit(step::Call{&function, add_arguments(args), result, &mistake});
  return std::get<step::Call>(plan.steps.back().action);
}

Arg Model::array(Arg::Kind kind, std::span<const u64> words) {
  const Arg arg(kind, static_cast<u32>(plan.words.size()), words.size());
  plan.words.append_range(words);
  return arg;
}

Arg Model::record(const Layout& layout, std::initializer_list<u64> words) {
  if (words.size() != layout.members.size())
    throw InternalError("a record does not fit its layout");
  Arg arg = array(Arg::record, words);
  arg.layout = &layout;
  return arg;
}

void Model::release(Handle& object) {
  const bool last = object.references == 1;
  require(!last || object.pinned == 0,
          "it releases an object that another was created from, or that a command buffer uses");
  if (object.kind->before_release != nullptr) object.kind->before_release(*this, object);
  release(object.slot);
  --object.references;
  if (last && object.pins != 0) --by_id_[object.pins]->pinned;
}

Arg Model::bytes(Content content, u64 size) {
  plan.pieces.push_back({0, size, content});
  return {Arg::bytes, static_cast<u32>(plan.pieces.size() - 1), size};
}

Arg Model::strings(Arg::Kind kind, std::vector<std::string> all) {
  const Arg arg(kind, static_cast<u32>(plan.texts.size()), all.size());
  plan.texts.append_range(std::views::as_rvalue(all));
  return arg;
}

Slot Model::allocate(u64 size, u64 skew) {
  require(size <= max_transfer, "it needs more than the limit of 2 GiB of host memory at once");
  require_memory(size);
  const Slot memory_slot = slot(object::host);
  emit(step::Allocate{memory_slot, size, skew});
  plan.work += size;
  return memory_slot;
}

void Model::read_own(Slot buffer, u64 size, Slot array) {
  call(CLSTRESS_API(clEnqueueReadBuffer), {{Arg::slot, main_queue_slot},
                                           {Arg::slot, buffer},
                                           {CL_TRUE, symbols::boolean},
                                           0,
                                           size,
                                           {Arg::slot, array},
                                           0,
                                           Arg::null,
                                           Arg::null});
  observe(get<Queue>(0).everything);
}

step::Expect Model::expectation(Slot pointer, std::span<const Piece> pieces, const Memory& from,
                                u64 offset) {
  Range range{static_cast<u32>(plan.pieces.size()), 0};
  for (const bool advisory : {false, true}) {
    for (const Piece& piece : pieces) {
      if (!piece.content.known() || piece.content.advisory != advisory) continue;
      plan.pieces.push_back(piece);
      ++range.count;
    }
  }
  return {pointer, range, from.slot, offset};
}

void Model::expect(step::Expect check) {
  const auto advisory = static_cast<u32>(std::ranges::count_if(
      plan.pieces_of(check), [](const Piece& piece) { return piece.content.advisory; }));
  check.pieces.count -= advisory;
  emit(check);
  if (advisory == 0) return;
  check.pieces = {check.pieces.first + check.pieces.count, advisory};
  emit(check);
  plan.steps.back().advisory = true;
}

void Model::flush(Queue& queue) {
  if (queue.everything.gates != 0) need(need::prompt_flush);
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
    if (transfer.expect) expect(*transfer.expect);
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
        std::format("{}:{}: {}: {}", source, op.origin, op.kind->name, illegal.explain()));
  }
}

}  // namespace clstress
