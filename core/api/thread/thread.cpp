#include "core/api/thread/thread.hpp"

#include "core/api/families.hpp"
#include "core/model/reduction.hpp"

namespace clstress {
namespace {

void lower_join(Model& m, const Op& /*op*/) { m.threads.join(m); }

// Has the main thread make those operations of a fork that `moves` picks, before the others start.
template <typename Moves>
bool attempt_before_fork(Reduction& reducer, std::size_t index, Moves moves) {
  return reducer.attempt_edit([&](Case& c) {
    std::size_t next = index;
    while (next > 0 && c.ops[next - 1][field::thread] != 0) --next;
    for (std::size_t i = next; i < c.ops.size() && c.ops[i][field::thread] != 0; ++i) {
      if (!moves(i, c.ops[i])) continue;
      c.ops[i].set(field::thread, 0);
      std::rotate(c.ops.begin() + next++, c.ops.begin() + i, c.ops.begin() + i + 1);
    }
  });
}

// All threads of a fork first, then one thread, then one operation.
void leave_threads(Reduction& reducer) {
  const std::vector<Op>& ops = reducer.best().ops;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const u64 thread = ops[i][field::thread];
    if (thread == 0 || attempt_before_fork(reducer, i, [](auto, auto&) { return true; }) ||
        attempt_before_fork(reducer, i,
                            [&](auto, const Op& op) { return op[field::thread] == thread; }))
      continue;
    attempt_before_fork(reducer, i, [&](std::size_t at, auto&) { return at == i; });
  }
}

}  // namespace

constinit const OpKind op::join = checked({.name = "join",
                                           .rank = 8900,
                                           .fields = {},
                                           .lower = lower_join,
                                           .standing = Standing::implied,
                                           .joins_threads = true});

constinit const Family family::thread{.operations = {&op::join},
                                      .simpler_forms = {{Pass::cheap, leave_threads}}};

}  // namespace clstress
