#pragma once

#include "core/model/recording.hpp"

namespace clstress {

// The part that all enqueue calls share: the queue, the wait list, the event, and the rule that no
// command may write a memory object that an unordered command uses.
class Command {
 public:
  Command(Model& model, const Op& op, cl_command_type type);

  // Declare what the command does, then enqueue it.
  void reads(const Region& region) { use(region, false); }
  // For a command that may move the bytes, but leaves their values.
  void moves(const Memory& memory);
  void does(const Effect& effect);
  // A map or unmap claims the whole allocation, and is exempt from the rule on mapped objects.
  void maps(const Region& region, bool writable);
  // Adds an effect on what has been declared already.
  void also(const Effect& effect) { effects_.at(effect_count_++) = effect; }
  // It does all that the commands of a command buffer would, which must outlast it.
  void replays(std::span<const Use> uses, std::span<const Effect> effects);
  // Returns the call's blocking argument.
  Arg blocks(bool blocking);
  // Requires that neither this command nor any other waits for an unset user event.
  void require_not_held(std::string_view reason) const {
    Model::require(model_.held.empty() && past_.gates == 0, reason);
  }
  void tolerate(Leeway leeway) { leeway_ = leeway; }
  // For a call that has no wait list, or no event, unless the operation has.
  void leaves_out_empty_parameters();
  // It waits for its wait list, and need not wait for anything else.
  void runs_at_any_time();
  // It completes after all earlier commands of its queue, but may start before them.
  void waits_for_queue() { past_.follow(queue_.everything); }

  // `args` are those between the queue and the wait list. Returns whether the command now has its
  // effect, which one that is invalid or only recorded has not.
  bool enqueue(const Function& function, std::initializer_list<Arg> args, Slot result = 0);

  [[nodiscard]] Stamp stamp() const { return stamp_; }
  [[nodiscard]] const Past& past() const { return past_; }
  [[nodiscard]] Queue& queue() const { return queue_; }

 private:
  void use(const Region& region, bool writing);
  void require_ordered(const Use& use);
  Stamp next_stamp() const;
  void inject_null(std::span<Arg> args);
  Slot foreign_context();
  void inject_foreign(std::span<Arg> args);
  void claim(Use use);
  void submit(Slot event);

  Model& model_;
  const Op& op_;
  cl_command_type type_;
  Recording* recording_;  // null if it is enqueued
  Queue& queue_;
  Past past_;
  u64 direct_gates_ = 0;
  u64 start_gates_ = 0;
  Leeway leeway_;
  bool terse_ = false;
  Stamp stamp_;
  std::array<Use, 8> uses_{};
  std::size_t use_count_ = 0;
  std::array<Effect, 2> effects_;
  std::size_t effect_count_ = 0;
  std::span<const Use> replayed_uses_;
  std::span<const Effect> replayed_effects_;
  std::vector<Slot> foreign_;  // another context and what is made in it, for this call alone
};

// Notes how two memory objects of one command are related.
void relate(Model& model, const Memory& src, const Memory& dst);

}  // namespace clstress
