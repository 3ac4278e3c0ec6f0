#pragma once

#include "props/shapes.hpp"

namespace clstress {

// How many commands in a hundred have each of these.
struct Odds {
  u64 wait = 0;
  u64 event = 0;
  u64 flags = 0;
  u64 blocking = 0;
  u64 same_buffer = 0;
  bool long_lists = false;

  static Odds random(Draw& draw, bool needs_events);
};

// The leanings of one case. Switching features off per case (swarm testing) lets the others pile
// up, and keeps a bug in one feature from ending every case.
struct Swarm {
  std::array<u32, 40> weights{};  // by op_index
  u64 size_cap = 0;
  Odds odds;
  bool sparse = false;  // one buffer is several GiB, of which little is touched

  [[nodiscard]] bool has(const OpKind& kind) const { return weights[op_index(kind)] > 0; }
  static Swarm random(Builder& builder);
};

// Proposes operations that suit the state of the case so far. The sequence and errors properties
// and the fuzzer's mutator all draw from it.
class Composer {
 public:
  explicit Composer(Builder& builder) : b_(builder), swarm(Swarm::random(builder)) {}

  const OpKind& pick_kind();
  // Likely but not certain to be legal. Returns nothing if the objects it needs are missing.
  std::optional<Op> propose(const OpKind& kind);
  // The same, but if there is a guide, the one of several that it likes best.
  std::optional<Op> choose(const OpKind& kind);
  // Adds the operation, with any ordering that it lacks.
  bool place(Op op);
  // Proposes and places one operation, along with what it needs first or calls for afterwards.
  bool step(const OpKind& kind);
  // Sets every user event, waits, and asks about what there is.
  void inspect();

  // Ignore flags and overlaps when proposing, so that some proposals are invalid.
  bool careless = false;

 private:
  // In propose_commands.cpp.
  bool propose_transfer(Op& op);
  bool propose_rect(Op& op);
  bool propose_kernel(Op& op);
  bool propose_unmap(Op& op);
  void propose_ordering(Op& op);
  std::pair<const Buffer*, const Buffer*> pick_operands(const Op& op);
  Extent extent_in(const Buffer& buffer, u64 unit);
  // In propose_objects.cpp.
  void propose_buffer(Op& op);
  bool propose_sub_buffer(Op& op);
  bool propose_event_use(Op& op);
  bool propose_object_use(Op& op);
  // In composer.cpp.
  bool order_after(Op& op, const Access& earlier);
  void prepare(const OpKind& kind);
  void follow_up(const Op& op);
  // In inspect.cpp.
  void stage_unreadable_buffers();
  void compare_timestamps();
  void ask_about_everything();
  void read_through_sub_buffers();

  // A random live object for which `suits` holds, or null. The newest is likelier, and so is the
  // one used last, since a driver may remember that.
  template <typename T, typename Suits>
  const T* pick(Suits suits) {
    candidates_.clear();
    b_.model.each<T>([&](const T& object) {
      if (object.references > 0 && suits(object)) candidates_.push_back(object.id);
    });
    if (candidates_.empty()) return nullptr;
    if (std::ranges::count(candidates_, latest_) > 0 && latest_ != 0 && b_.draw.one_in(4))
      return b_.model.find<T>(latest_);
    return b_.model.find<T>(b_.draw.one_in(4) ? candidates_.back() : b_.draw.pick(candidates_));
  }
  template <typename T>
  const T* pick() {
    return pick<T>([](const T&) { return true; });
  }

  Builder& b_;
  std::vector<Id> candidates_;
  Id latest_ = 0;
  std::array<std::optional<TypedShape>, 2> last_shapes_;

 public:
  Swarm swarm;
};

void build_sequence(Builder& builder);
void build_dependencies(Builder& builder);

}  // namespace clstress
