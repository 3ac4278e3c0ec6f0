#pragma once

#include <map>
#include <optional>
#include <variant>

#include "core/case/case.hpp"
#include "core/model/objects.hpp"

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
  Defect defect = Defect::none;
  // Set if the command would be legal after this earlier one.
  std::optional<Access> after = {};
  std::size_t op = 0;

  [[nodiscard]] std::string explain() const;
};

// Follows a case operation by operation, without a driver, and builds its plan. The data members
// are for the operations in core/ops, which must finish all checks before they change any.
class Model {
 public:
  Model();

  // Throws Illegal, and is then as it was before.
  void apply(const Op& op);
  // Adds the checks that end every case, and hands the plan over.
  Plan finish() &&;

  // Legality.
  static void require(bool holds, std::string_view reason) {
    if (!holds) throw Illegal{reason};
  }
  // Notes that the call is wrong in this way, if it is.
  void flaw(Defect defect, bool present) {
    if (present) flaws_ |= u64{1} << static_cast<int>(defect);
  }
  // For a defect that no field shows: the operation's `invalid` field alone asks for it.
  bool inject(Defect defect) {
    flaw(defect, declared_ == defect);
    return declared_ == defect;
  }
  void flaw_if_outside(const Buffer& buffer, u64 offset, u64 size);
  [[nodiscard]] bool flawless() const { return flaws_ == 0; }
  // Requires that the flaws are just what the operation declares, and returns that.
  [[nodiscard]] Defect defect() const;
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
    return id < objects_.size() ? std::get_if<T>(&objects_[id]) : nullptr;
  }
  template <typename T>
  T& define(Id id, Slot slot) {
    T& object = objects_[id].template emplace<T>();
    object.id = id;
    object.slot = slot;
    defined.push_back(id);
    return object;
  }
  // Visits the objects of one type since the last checkpoint, released ones too.
  template <typename T, typename Visit>
  void each(Visit visit) {
    for (const Id id : defined) {
      if (T* object = find<T>(id)) visit(*object);
    }
  }
  Storage& storage(const Buffer& buffer) { return storages[buffer.storage]; }
  [[nodiscard]] bool is_complete(const Event& event);

  // Contents, by offsets into `buffer`.
  void read(const Buffer& buffer, u64 offset, u64 size, u64 to, std::vector<Piece>& out);
  void write(const Buffer& buffer, std::span<Piece> pieces);
  void write(const Buffer& buffer, Piece piece) { write(buffer, {&piece, 1}); }

  // Building the plan.
  Slot slot(SlotKind kind, Id id = 0);
  template <typename Action>
  void emit(const Action& action) {
    plan.steps.push_back({action, static_cast<u32>(plan.facts.size())});
  }
  // The result is valid until the next step is added.
  step::Call& call(const Function& function, std::span<const Arg> args, Slot result = 0,
                   Defect defect = Defect::none, int references = 0);
  step::Call& call(const Function& function, std::initializer_list<Arg> args, Slot result = 0,
                   Defect defect = Defect::none, int references = 0) {
    return call(function, std::span(args), result, defect, references);
  }
  void release(const Function& function, Slot slot) {
    call(function, {{Arg::slot, slot}}, 0, Defect::none, -1);
  }
  Arg array(Arg::Kind kind, std::span<const u64> words);
  Arg sizes(std::initializer_list<u64> words) { return array(Arg::sizes, words); }
  Arg slots(std::initializer_list<u64> words) { return array(Arg::slots, words); }
  Arg bytes(Content content, u64 size);
  Slot allocate(u64 size, u64 skew);
  // The check that `pointer` holds these pieces.
  step::Expect expectation(Slot pointer, std::span<const Piece> pieces, const Buffer& from,
                           u64 offset);

  // The host's side of ordering.
  struct Pending {
    Stamp stamp;
    std::optional<step::Expect> expect;
    Slot host;  // to free, if any
    u64 size;   // of that memory
  };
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
    plan.needs.memory = std::max(plan.needs.memory, live_memory);
  }
  void flush(Queue& queue);
  // Flushes the queue of the event's command, unless that has been done since.
  void flush_for(const Event& event);
  // The host has waited for all of this: what it completed is checked and freed.
  void observe(const Past& past);

  Plan plan;
  Facts facts;  // of the operation in hand
  std::vector<Id> defined{0};
  std::vector<Storage> storages;
  Past host;
  std::vector<u32> chain_lengths;
  std::vector<Pending> pending;
  struct Held {
    Id queue;
    Id event;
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
  struct Report {
    Slot buffer;
    u64 size;
    u64 items;
    bool from_device;
  };
  std::vector<Report> reports;  // of probe kernels, to be read at the end
  // The worker's kernel objects, and the arguments that this case gave them.
  std::map<KernelId, std::array<u64, 5>> kernel_arguments;

 private:
  std::vector<std::variant<std::monostate, Queue, Buffer, Event, Mapping>> objects_;
  Defect declared_ = Defect::none;
  u64 flaws_ = 0;
};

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
