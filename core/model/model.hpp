#pragma once

#include <memory>
#include <optional>
#include <ranges>

#include "core/case/case.hpp"
#include "core/model/mistakes.hpp"
#include "core/model/threads.hpp"
#include "core/plan/capabilities.hpp"

namespace clstress {

inline constexpr u64 max_case_memory = 16 * GiB;
inline constexpr u64 max_transfer = 2 * GiB;
inline constexpr u64 max_work_items = 64 * MiB;
inline constexpr u64 max_pieces = 4 * MiB;
inline constexpr u64 max_chains = 1024;

// Why the model refuses an operation: its result would be undefined, unclear, or past our limits.
struct Illegal {
  std::string_view reason;
  // Set if the call has exactly this one thing wrong, and would be legal if it said so.
  const Mistake* mistake = nullptr;
  // Set if the command would be legal after this earlier one.
  std::optional<Access> after = {};
  std::size_t op = 0;

  [[nodiscard]] std::string explain() const;
};

// Follows a case operation by operation, without a driver, and builds its plan. The data members
// are for the operations in core/api, which must finish all checks before they change any.
class Model : public HostState {
 public:
  // With a device, it takes no liberty that the device does not allow: see rely_on().
  explicit Model(const DeviceInfo* device = nullptr);

  // Throws Illegal, and is then as it was before.
  void apply(const Op& op);
  // Lowers an operation as a part of the one in hand.
  void perform(const OpKind& kind, std::initializer_list<Setting> settings) {
    kind.lower(*this, Op(kind, settings));
  }
  // Lets everything finish, compares all memory, releases every object, and waits for the
  // callbacks.
  void checkpoint();
  // Adds the checks that end every case, and hands the plan over.
  Plan finish() &&;

  // Legality.
  // Inlined by force: GCC 16 has taken `p != nullptr` for true in a call before `*p` is used.
  [[gnu::always_inline]] static void require(bool holds, std::string_view reason) {
    if (!holds) throw Illegal{reason};
  }
  // Notes that the call is wrong in this way, if it is.
  void flaw(const Mistake& mistake, bool present) {
    if (!present) return;
    several_flaws_ |= flaw_ != &mistake::none && flaw_ != &mistake;
    flaw_ = &mistake;
  }
  // For a mistake that no field shows: the operation's `invalid` field alone asks for it.
  bool inject(const Mistake& mistake) {
    flaw(mistake, declared_ == &mistake);
    return declared_ == &mistake;
  }
  void flaw_if_outside(const Memory& object, u64 offset, u64 size);
  // The flags that a field stands for, which may be a flaw.
  u64 flags(const FlagChoice& choice) {
    flaw(mistake::flags, !choice.valid);
    return choice.flags;
  }
  [[nodiscard]] bool flawless() const { return flaw_ == &mistake::none; }
  // Requires that the flaws are just what the operation declares, and returns that.
  [[nodiscard]] const Mistake& mistake() const;
  // Only a device that meets this can run the case.
  void need(const Requirement& requirement, u64 value = 1) {
    new_needs_.push_back({&requirement, value});
  }
  // For what is legal only on some devices, and has another way that a generator could take.
  bool rely_on(const Requirement& requirement, u64 value = 1) {
    if (device_ != nullptr && !Need{&requirement, value}.is_met_by(*device_)) return false;
    need(requirement, value);
    return true;
  }
  void require_not_held(std::string_view reason) const { require(held.empty(), reason); }

  // Objects. `get` is for what the case may still use, `find` for anything it ever had.
  template <typename T>
  T& get(Id id) {
    T* object = find<T>(id);
    require(object != nullptr, "it uses an object that was never created");
    require(object->references > 0, "it uses an object after its last release or unmap");
    return *object;
  }
  template <typename T>
  T* find(Id id) {
    return as<T>(id < by_id_.size() ? by_id_[id] : nullptr);
  }
  // With an id of 0, an object that the plan makes for itself.
  template <typename T>
  T& define(Id id, Slot slot) {
    auto object = std::make_unique<T>();
    object->kind = &T::object_kind;
    object->id = id;
    object->slot = slot;
    object->thread = threads.current();
    if (id != 0) by_id_[id] = object.get();
    current.push_back(object.get());
    return static_cast<T&>(*objects_.emplace_back(std::move(object)));
  }
  // Visits the objects of one type since the last checkpoint, released ones too.
  template <typename T, typename Visit>
  void each(Visit visit) {
    // By index, since a visit may define more.
    for (const std::size_t i : std::views::iota(0UZ, current.size())) {
      if (T* object = as<T>(current[i])) visit(*object);
    }
  }
  template <typename T>
  static T* as(Handle* object) {
    if constexpr (std::is_same_v<T, Handle>) {
      return object;
    } else {
      return object != nullptr && object->kind->is_a(T::object_kind) ? static_cast<T*>(object)
                                                                     : nullptr;
    }
  }
  Storage& storage(const Memory& object) { return storages[object.storage]; }
  // It may be shared virtual memory, which no other way of asking for Memory gives.
  Memory& memory_of(const Mapping& mapping) {
    return static_cast<Memory&>(*by_id_[mapping.memory]);
  }
  // Makes `object` the whole of a new allocation.
  void add_storage(Memory& object, Storage storage);
  // Makes `object` a window on the allocation of `parent`.
  void add_view(Memory& object, const Memory& parent, u64 origin, u64 size);
  [[nodiscard]] bool is_complete(const Event& event);

  // Contents, by offsets into `object`.
  void read(const Memory& object, u64 offset, u64 size, u64 to, std::vector<Piece>& out);
  void write(const Memory& object, std::vector<Piece> pieces);

  // Building the plan.
  Slot slot(const ObjectKind& kind, Id id = 0);
  template <typename Action>
  void emit(const Action& action) {
    plan.steps.push_back(
        {action, static_cast<u32>(plan.facts.size()), false, false, threads.current()});
  }
  // The result is valid until the next step is added.
  step::Call& call(const Function& function, std::span<const Arg> args, Slot result = 0,
                   const Mistake& mistake = mistake::none);
  step::Call& call(const Function& function, std::initializer_list<Arg> args, Slot result = 0,
                   const Mistake& mistake = mistake::none) {
    return call(function, std::span(args), result, mistake);
  }
  void check(const Function& function, std::initializer_list<Arg> args) {
    emit(step::Check{&function, add_arguments(args)});
  }
  void release(Slot slot) {
    call(*plan.slots[slot].kind->release, {{Arg::slot, slot}}).references = -1;
  }
  // Drops one reference, after whatever its kind demands first.
  void release(Handle& object);
  Arg record(const Layout& layout, std::initializer_list<u64> words);
  Arg array(Arg::Kind kind, std::span<const u64> words);
  Arg sizes(std::initializer_list<u64> words) { return array(Arg::sizes, words); }
  Arg slots(std::initializer_list<u64> words) { return array(Arg::slots, words); }
  Arg bytes(Content content, u64 size);
  Arg text(std::string letters) { return strings(Arg::text, {std::move(letters)}); }
  Arg texts(std::vector<std::string> all) { return strings(Arg::texts, std::move(all)); }
  Arg literal(std::string letters) { return strings(Arg::literal, {std::move(letters)}); }
  // Says so of the last step.
  void may_build() { plan.steps.back().builds = true; }
  Slot allocate(u64 size, u64 skew);
  // Reads a buffer that the plan has made for itself, and waits for the main queue.
  void read_own(Slot buffer, u64 size, Slot array);
  // Adds the check. What is wrong among its advisory bytes counts only if the others are right.
  void expect(step::Expect check);
  // The check that `pointer` holds these pieces.
  step::Expect expectation(Slot pointer, std::span<const Piece> pieces, const Memory& from,
                           u64 offset);

  // The host's side of ordering.
  void defer(const Pending& transfer) {
    pending.push_back(transfer);
    pending_memory += transfer.size;
  }
  void require_memory(u64 size) const {
    require(size <= max_case_memory && memory + pending_memory + size <= max_case_memory,
            "the case asks for more than the limit of 16 GiB of memory");
  }
  void take_memory(u64 size) {
    memory += size;
    live_memory += size;
    need(need::memory, live_memory);
  }
  void flush(Queue& queue);
  // Flushes the queue of the event's command, unless that has been done since.
  void flush_for(const Event& event);
  // The host has waited for all of this: what it completed is checked and freed.
  void observe(const Past& past);

  Plan plan;
  Facts facts;                   // of the operation in hand
  std::vector<Handle*> current;  // the objects since the last checkpoint, oldest first
  std::vector<Storage> storages;
  Threads threads;
  // Of a context that the case has made for itself.
  struct OwnContext {
    bool released_first = false;
    Slot second_device = 0;
    bool of_sub_devices = false;

    [[nodiscard]] bool has_one_device() const { return second_device == 0; }
  } context;
  bool counts_on_blocking_writes = true;
  u32 commands = 0;
  std::vector<u32> chain_lengths;
  struct Held {
    Id queue;
    Id event;
    u32 sequence;
    u64 gates;
    u64 direct_gates;
    u64 start_gates;  // those that keep it from starting, and not only from completing
  };
  std::vector<Held> held;  // commands behind an unset user event
  u64 gates_in_use = 0;
  u64 memory = 0;       // of the buffers since the last checkpoint
  u64 live_memory = 0;  // of those that are not released
  u64 pending_memory = 0;
  u64 pieces_written = 0;

 private:
  void begin(const Mistake& declared);
  void keep_needs();
  Arg strings(Arg::Kind kind, std::vector<std::string> all);
  Range add_arguments(std::span<const Arg> args);

  const DeviceInfo* device_;
  std::vector<std::unique_ptr<Handle>> objects_;
  std::vector<Handle*> by_id_;
  // Of the operation in hand.
  const Mistake* declared_ = &mistake::none;
  const Mistake* flaw_ = &mistake::none;
  bool several_flaws_ = false;
  std::vector<Need> new_needs_;
};

inline Content data_of(const Op& op) {
  return Content::data(op.as<Style>(field::style), op[field::seed]);
}
inline Content pattern_of(const Op& op, u64 size) {
  return Content::pattern(op.as<Style>(field::style), op[field::seed], size);
}

// The plan of a whole case. Throws Illegal.
Plan lower(const Case& c);
std::optional<Plan> try_lower(const Case& c);
// The same for a case from a file: throws InputError, naming the line.
Plan lower_input(const Case& c, std::string_view source);

struct PlannedCase {
  Case c;
  Plan plan;
};
// A case from its text. Throws InputError, naming the line.
PlannedCase parse_planned(std::string_view text, std::string_view source);

}  // namespace clstress
