// Sequences that test wait lists alone. In an ordinary one, a dropped dependency is nearly always
// hidden by some other that holds the same command back.
#include "core/api/buffer/buffer.hpp"
#include "core/api/event/event.hpp"
#include "props/composer.hpp"

namespace clstress {
namespace {

class Rounds {
 public:
  explicit Rounds(Builder& builder) : b_(builder), draw_(builder.draw), composer_(builder) {
    Swarm& swarm = composer_.swarm;
    swarm.keep_sizes_within(draw_.pick({600, 600, 9 * KiB}));
    swarm.odds.flags = 0;
    for (u64 n = draw_.between(6, 9); n > 0; --n) composer_.step(op::buffer);
    for (u64 n = draw_.below(3); n > 0; --n) composer_.step(op::sub_buffer);
    for (u64 n = draw_.between(4, 7); n > 0; --n) composer_.step(op::queue);
    for (const OpKind* kind : op_kinds()) {
      if (is_command(*kind) && swarm.has(*kind)) kinds_.push_back(kind);
    }
    b_.model.each<Queue>([&](const Queue& queue) { queues_.push_back(queue.id); });
  }

  // One command is held behind a user event, and several on different queues wait for it.
  void add() {
    finish_all();
    const Id gate = b_.new_id();
    b_.add(Op(op::user_event, {{field::new_event, gate}}));
    const Id home = draw_.pick(queues_);
    // A bystander is in wait lists too, but holds nothing back.
    if (const Id event = add_command(draw_.pick(queues_), {}, true)) free_.push_back(event);
    std::vector<Id> made{add_command(home, {gate}, true)};
    const Id held = made.front() == 0 || draw_.one_in(8) ? gate : made.front();
    for (const Id queue : queues_) {
      const bool in_order = b_.model.find<Queue>(queue)->in_order();
      for (u64 n = in_order ? 1 : 2; n > 0; --n) {
        // A command without an event is watched through the one after it.
        const bool watched = !draw_.one_in(5);
        made.push_back(add_command(queue, list_with(held), watched));
        if (!watched) made.push_back(add_command(queue, {}, true));
      }
    }
    b_.add(Op(op::set_event, {{field::of_event, gate}}));
    std::erase(made, 0);
    free_ = std::move(made);
    free_.push_back(gate);
  }

 private:
  void finish_all() {
    for (const Id queue : queues_) {
      if (!b_.model.host.includes(b_.model.find<Queue>(queue)->everything))
        b_.add(Op(op::finish, {{field::queue, queue}}));
    }
    while (composer_.step(op::unmap)) finish_all();
  }

  std::vector<Id> list_with(Id held) {
    std::vector<Id> list;
    const u64 others =
        draw_.one_in(3) || free_.empty() ? 0 : draw_.edge(1, draw_.one_in(8) ? 40 : 4);
    while (list.size() < others) list.push_back(draw_.one_in(4) ? free_.back() : draw_.pick(free_));
    list.insert(list.begin() + draw_.below(others + 1), held);
    return list;
  }

  // Returns its event, if it has one. It is given no ordering but `waits`.
  Id add_command(Id queue, const std::vector<Id>& waits, bool with_event) {
    const OpKind& kind = *draw_.pick(kinds_);
    for (int tries = 0; tries < 3; ++tries) {
      std::optional<Op> op = composer_.choose(kind);
      if (!op) break;
      op->set(field::queue, queue).set_if_present(&field::blocking, false).events = waits;
      op->set(field::event, with_event ? b_.new_id() : 0);
      if (b_.try_add(*op)) return op->id(field::event);
    }
    return 0;
  }

  Builder& b_;
  Draw& draw_;
  Composer composer_;
  std::vector<const OpKind*> kinds_;
  std::vector<Id> queues_;
  std::vector<Id> free_;  // events that wait for no user event
};

}  // namespace

void build_dependencies(Builder& builder) {
  Rounds rounds(builder);
  for (u64 n = builder.draw.between(3, 5); n > 0; --n) rounds.add();
}

}  // namespace clstress
