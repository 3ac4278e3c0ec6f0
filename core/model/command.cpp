#include "core/model/command.hpp"

namespace clstress {

Command::Command(Model& model, const Op& op, cl_command_type type)
    : model_(model),
      op_(op),
      type_(type),
      recording_(op[field::into] != 0 ? &model.get<Recording>(op.id(field::into)) : nullptr),
      queue_(model.get<Queue>(op.id(field::queue))),
      past_(model.host) {
  Model::require(
      recording_ == nullptr
          ? op[field::after] == 0
          : op[field::queue] + op[field::event] + op[field::blocking] == 0 && op.events.empty(),
      "a recorded command has no queue, wait list or event and does not block, and only it has "
      "`after`");
  Facts& facts = model.facts;
  facts.queue_properties = static_cast<u8>(queue_.properties);
  facts.on_second_device = queue_.device != 0;
  past_.follow(queue_.last_barrier);
  if (queue_.in_order()) past_.follow_in_order(queue_.everything);
  if (!model.host.includes(past_)) facts.dependency = Dependency::in_order;
  Model::require(op.events.size() <= max_wait_list, "the wait list is too long");
  for (const Id id : op.events) {
    const Event& event = model.get<Event>(id);
    past_.follow(event.past);
    direct_gates_ |= event.gate;
    const Dependency kind = event.is_user()            ? Dependency::user_event
                            : event.queue != queue_.id ? Dependency::other_queue
                                                       : Dependency::event;
    if (kind == Dependency::other_queue) facts.relations |= across_queues;
    facts.dependency = std::max(facts.dependency, kind);
  }
  start_gates_ = past_.explicit_gates;
  Model::require(
      model.threads.current() == 0 || past_.gates == 0,
      "in a thread, a command may wait for a user event only below the line that sets it");
}

void Command::use(const Region& region, bool writing) {
  const Memory& buffer = *region.memory;
  const u64 offset = region.rect.begin();
  const u64 size = region.rect.bytes();
  Facts& facts = model_.facts;
  if (use_count_ == 0) {
    facts.mem_flags = static_cast<u32>(buffer.flags);
    facts.offset = buffer.origin + offset;
    facts.size = size;
    facts.to_the_end = offset + size == buffer.size;
  } else {
    facts.other_flags = static_cast<u32>(buffer.flags);
  }
  if (buffer.parent != 0) facts.relations |= on_sub_buffer;
  model_.plan.work += std::min(size, buffer.size);
  Access access{buffer.origin, buffer.origin + buffer.size, writing};
  // Each access to a part has to be remembered, so there is an end to them.
  const bool by_parts = model_.storage(buffer).accesses.size() < max_chains;
  if (by_parts && buffer.sharing == Memory::fine) {
    access = {offset, region.rect.end(), writing};
  } else if (by_parts && buffer.sharing == Memory::by_handle && !queue_.in_order() &&
             recording_ == nullptr) {
    access.shared = buffer.id;
    access.first = offset;
    access.last = region.rect.end();
  }
  uses_.at(use_count_++) = {buffer.storage, access, false};
}

void Command::does(const Effect& effect) {
  use(effect.target, true);
  if (effect.source.memory != nullptr) reads(effect.source);
  also(effect);
}

void Command::moves(const Memory& memory) {
  use(Region::whole(memory), true);
  uses_[use_count_ - 1].access.shared = 0;
}

void Command::replays(std::span<const Use> uses, std::span<const Effect> effects) {
  replayed_uses_ = uses;
  replayed_effects_ = effects;
  for (const Effect& effect : effects) model_.plan.work += effect.target.rect.bytes();
}

void Command::leaves_out_empty_parameters() {
  Model::require(!op_.is_invalid(), "this form of the call is made only if it is valid");
  terse_ = true;
}

void Command::runs_at_any_time() {
  const u64 possible_gates = past_.gates;
  past_ = model_.host;
  for (const Id id : op_.events) past_.follow(model_.find<Event>(id)->past);
  past_.gates = possible_gates;
  start_gates_ = past_.explicit_gates;
}

void Command::maps(const Region& region, bool writable) {
  use(region, writable);
  const u32 storage = region.memory->storage;
  // Two mappings may be one pointer, so one thread's unmap could end the mapping of another.
  const bool exclusive = writable || model_.threads.current() != 0;
  uses_[use_count_ - 1] = {storage, {0, model_.storages[storage].size, exclusive}, true};
}

Arg Command::blocks(bool blocking) {
  // A driver may run everything in one line, so the host would wait for itself.
  if (blocking) require_not_held("it blocks while a command waits for an unset user event");
  return {blocking ? u64{CL_TRUE} : u64{CL_FALSE}, symbols::boolean};
}

void Command::require_ordered(const Use& use) {
  const Storage& storage = model_.storages[use.storage];
  for (const Id id : storage.mappings) {
    Model::require(use.mapping || !(use.access.writes || model_.find<Mapping>(id)->writable()),
                   "it uses a buffer that is mapped, or whose parent or sub-buffer is");
  }
  for (const Access& earlier : storage.accesses) {
    if (!earlier.conflicts_with(use.access) || past_.includes(earlier.stamp)) continue;
    const bool apart = earlier.queue == queue_.id && earlier.shared != 0 &&
                       earlier.shared == use.access.shared &&
                       (earlier.last <= use.access.first || use.access.last <= earlier.first);
    if (apart && model_.rely_on(need::version, 20)) continue;
    if (!model_.written.includes(earlier.stamp) || !model_.rely_on(need::version, 30)) {
      throw Illegal{.reason = "nothing orders it after an earlier command on the same buffer",
                    .after = earlier};
    }
    past_.follow(model_.written);
  }
}

Stamp Command::next_stamp() const {
  const std::vector<u32>& lengths = model_.chain_lengths;
  // Staying on the queue's own chain keeps two in-order queues from trading places.
  if (queue_.enqueued > 0 && past_.includes(Stamp{queue_.chain, lengths[queue_.chain]})) {
    return {queue_.chain, lengths[queue_.chain] + 1};
  }
  u32 chain = 0;
  while (chain < lengths.size() && !past_.includes(Stamp{chain, lengths[chain]})) ++chain;
  Model::require(chain < max_chains, "more than the limit of 1024 commands are unordered at once");
  return {chain, chain < lengths.size() ? lengths[chain] + 1 : 1};
}

// Makes the first memory object or host pointer among the arguments NULL, if that is the mistake.
void Command::inject_null(std::span<Arg> args) {
  if (!op_.is_invalid()) return;
  for (Arg& arg : args) {
    const ObjectKind* kind = model_.plan.slots[arg.kind == Arg::slot ? arg.index : 0].kind;
    const bool is_pointer = kind == &object::host || arg.kind == Arg::bytes;
    const bool is_memory = kind != nullptr && kind->is_a(object::memory);
    if ((is_memory && model_.inject(mistake::null_buffer)) ||
        (is_pointer && model_.inject(mistake::null_pointer))) {
      arg = Arg::null;
      return;
    }
  }
}

Slot Command::foreign_context() {
  const Slot context = foreign_.emplace_back(model_.slot(object::context));
  model_.call(CLSTRESS_API(clCreateContext), {Arg::null, 1, Arg::devices, Arg::null, Arg::null},
              context);
  return context;
}

// Swaps the first object that can be made in another context for such a one, if that is the
// mistake.
void Command::inject_foreign(std::span<Arg> args) {
  if (!op_.is_invalid()) return;
  for (Arg& arg : args) {
    const SlotInfo object = model_.plan.slots[arg.kind == Arg::slot ? arg.index : 0];
    if (object.id == 0 || object.kind->create_in == nullptr) continue;
    if (!model_.inject(mistake::foreign_buffer)) return;
    const Slot context = foreign_context();
    arg.index = foreign_.emplace_back(model_.slot(*object.kind));
    object.kind->create_in(model_, *model_.find<Handle>(object.id), context, arg.index);
    return;
  }
}

bool Command::enqueue(const Function& function, std::initializer_list<Arg> args, Slot result) {
  std::vector<Arg> all;
  all.reserve(args.size() + 4);
  all.emplace_back(Arg::slot, queue_.slot);
  all.insert(all.end(), args);
  inject_null(all);
  if (recording_ != nullptr) {
    model_.facts.relations |= recorded;
    recording_->record(model_, op_,
                       {function, std::span(all).subspan(1), std::span(uses_).first(use_count_),
                        std::span(effects_).first(effect_count_), leeway_});
    return false;
  }
  inject_foreign(all);

  std::vector<u64> waits;
  waits.reserve(op_.events.size());
  for (const Id id : op_.events) waits.push_back(model_.find<Event>(id)->slot);
  if (model_.inject(mistake::wait_entry)) waits.push_back(0);
  if (model_.inject(mistake::foreign_event)) {
    const Slot context = foreign_context();
    const Slot event = foreign_.emplace_back(model_.slot(object::event));
    model_.call(CLSTRESS_API(clCreateUserEvent), {{Arg::slot, context}}, event);
    model_.call(CLSTRESS_API(clSetUserEventStatus),
                {{Arg::slot, event}, {CL_COMPLETE, symbols::execution_status}});
    waits.push_back(event);
  }
  u64 count = waits.size();
  if (model_.inject(mistake::wait_null)) {
    waits.clear();
    count = std::max<u64>(count, 1);
  }
  if (model_.inject(mistake::wait_count)) {
    Model::require(!waits.empty(), "invalid=wait-count needs a wait list");
    count = 0;
  }

  const Mistake& made = model_.mistake();
  const bool valid = model_.flawless();
  const Id event_id = op_.id(field::event);
  const bool may_be_accepted =
      &made == &mistake::empty || (leeway_.kind != Leeway::none && leeway_.status == CL_SUCCESS);
  Model::require(event_id == 0 || !may_be_accepted,
                 "a call that may or may not be accepted cannot ask for an event");
  Model::require(&made != &mistake::empty || (waits.empty() && model_.held.empty()),
                 "an empty command may or may not be enqueued, so it cannot wait for anything");
  if (valid) {
    for (const Use& use : std::span(uses_).first(use_count_)) require_ordered(use);
    for (const Use& use : replayed_uses_) require_ordered(use);
    stamp_ = next_stamp();
  }

  // Waiting on another queue does not flush it, and would otherwise wait for ever.
  for (const Id id : op_.events) {
    const Event& event = *model_.find<Event>(id);
    if (event.queue != queue_.id) model_.flush_for(event);
  }
  const Slot event = event_id == 0 ? 0 : model_.slot(object::event, event_id);
  if (!terse_ || count != 0) {
    all.emplace_back(count);
    all.push_back(waits.empty() ? Arg(Arg::null) : model_.array(Arg::slots, waits));
  }
  if (!terse_ || event != 0) all.emplace_back(event == 0 ? Arg::null : Arg::slot_out, event);
  step::Call& call = model_.call(function, all, result, made);
  call.leeway = leeway_;
  if (&made == &mistake::empty) {
    // It may be accepted and the case goes on, so it is made only where it is safe to run.
    model_.need(need::empty_commands);
    queue_.may_hold_more = true;
  } else if (!valid) {
    call.gate = made.of_wait_list ? step::Gate::by_barrier : step::Gate::in_wait_list;
  }
  for (const Slot slot : std::views::reverse(foreign_)) model_.release(slot);
  if (valid) submit(event);
  return valid;
}

void Command::claim(Use use) {
  Access& access = use.access;
  access.stamp = stamp_;
  access.queue = queue_.id;
  access.event = op_.id(field::event);
  // Whatever is ordered after this access is ordered after those it covers.
  std::vector<Access>& accesses = model_.storages[use.storage].accesses;
  std::erase_if(accesses, [&](const Access& earlier) {
    // What the main thread has waited for comes before every later command.
    const bool settled = model_.threads.current() == 0 && model_.host.includes(earlier.stamp);
    const bool covered = access.shared == 0 || settled ||
                         (earlier.shared == access.shared && earlier.queue == access.queue &&
                          earlier.first >= access.first && earlier.last <= access.last);
    return covered && earlier.begin >= access.begin && earlier.end <= access.end &&
           (access.writes || !earlier.writes) && past_.includes(earlier.stamp);
  });
  accesses.push_back(access);
}

void Command::submit(Slot event_slot) {
  if (stamp_.chain == model_.chain_lengths.size()) model_.chain_lengths.emplace_back();
  model_.chain_lengths[stamp_.chain] = stamp_.position;
  past_.add(stamp_);
  queue_.chain = stamp_.chain;
  queue_.everything.follow(past_);
  ++queue_.enqueued;
  ++model_.commands;
  model_.facts.command = true;

  const Id event_id = op_.id(field::event);
  for (const Use& use : std::span(uses_).first(use_count_)) claim(use);
  for (const Use& use : replayed_uses_) claim(use);
  for (const Effect& effect : replayed_effects_) effect.apply(model_);
  for (const Effect& effect : std::span(effects_).first(effect_count_)) effect.apply(model_);
  if (past_.gates != 0) {
    model_.held.push_back(
        {queue_.id, event_id, model_.commands, past_.gates, direct_gates_, start_gates_});
  }
  if (event_id != 0) {
    Event& event = model_.define<Event>(event_id, event_slot);
    queue_.unfinished_events.push_back(event_id);
    event.type = type_;
    event.queue = queue_.id;
    event.number = queue_.enqueued;
    event.sequence = model_.commands;
    event.past = past_;
    event.enqueued_at = model_.plan.paused;
  }
}

void relate(Model& model, const Memory& src, const Memory& dst) {
  if (src.storage != dst.storage) return;
  Model::require(src.id == dst.id || (src.parent != 0 && dst.parent != 0),
                 "one command may not use both a buffer and its own sub-buffer");
  model.facts.relations |= src.id == dst.id ? same_buffer : siblings;
}

}  // namespace clstress
