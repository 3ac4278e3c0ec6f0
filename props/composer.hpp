#pragma once

#include "props/generators.hpp"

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
  std::vector<u32> weights;  // in the order of op_generators()
  u64 size_cap = 0;
  Odds odds;
  bool sparse = false;   // one buffer is several GiB, of which little is touched
  bool crowded = false;  // it starts with several objects of each kind

  [[nodiscard]] bool has(const OpKind& kind) const;
  [[nodiscard]] std::vector<const OpKind*> kinds_with(const Field& field) const;
  void leave_out_launches();
  // Gives the operations of one family about half of the case.
  void lean_to(const Generators& family, const DeviceInfo& device);
  void keep_sizes_within(u64 most) {
    size_cap = std::min(size_cap, most);
    sparse = false;
  }
  static Swarm random(Builder& builder);
};

// Proposes operations that suit the state of the case so far. The sequence and errors properties
// and the fuzzer's mutator all draw from it.
class Composer {
 public:
  explicit Composer(Builder& for_builder)
      : builder(for_builder),
        model(builder.model),
        draw(builder.draw),
        device(builder.setup.device),
        swarm(Swarm::random(builder)) {}

  const OpKind& pick_kind();
  // Any command that is no launch, whatever the swarm.
  const OpKind& pick_quick_command();
  [[nodiscard]] bool device_runs(const Generator& generator) const {
    return generator.needs == nullptr || device.has(*generator.needs);
  }
  // Likely but not certain to be legal. Returns nothing if the objects it needs are missing.
  std::optional<Op> propose(const OpKind& kind);
  // The same, but if there is a guide, the one of several that it likes best.
  std::optional<Op> choose(const OpKind& kind);
  // Adds the operation, with any ordering that it lacks.
  bool place(Op op);
  // The same for a copy of it, with new names and other bytes.
  bool place_again(Op op);
  // Proposes and places one operation, along with what it needs first or calls for afterwards.
  bool step(const OpKind& kind);
  // One or two if the swarm has the kind, and more in a crowded case.
  void step_a_few(const OpKind& kind);
  // Places the command behind a new user event, which is left unset.
  bool hold_back(Op command);
  // Creates objects of every family.
  void set_scene();
  // Sets every user event, and then makes the results of every family visible.
  void inspect();

  // A random live object for which `suits` holds, or null. The newest is likelier, and so is the
  // one used last, since a driver may remember that.
  template <typename T, typename Suits>
  const T* pick(Suits suits) {
    candidates.clear();
    model.each<T>([&](const T& object) {
      if (object.references > 0 && (object.thread == 0 || object.thread == builder.thread) &&
          suits(object))
        candidates.push_back(object.id);
    });
    if (candidates.empty()) return nullptr;
    if (std::ranges::contains(candidates, latest_) && latest_ != 0 && draw.one_in(4))
      return model.find<T>(latest_);
    return model.find<T>(draw.one_in(4) ? candidates.back() : draw.pick(candidates));
  }
  template <typename T>
  const T* pick() {
    return pick<T>([](const T&) { return true; });
  }

  Builder& builder;
  Model& model;
  Draw& draw;
  const DeviceInfo& device;
  Swarm swarm;
  // Ignore flags and overlaps when proposing, so that some proposals are invalid.
  bool careless = false;
  std::vector<Id> candidates;  // of the last pick

 private:
  bool propose_recording(Op& op);
  void propose_ordering(Op& op);
  bool order_after(Op& op, const Access& earlier);
  void follow_event(Id event);

  Id latest_ = 0;
};

void build_sequence(Builder& builder);
void build_dependencies(Builder& builder);

}  // namespace clstress
