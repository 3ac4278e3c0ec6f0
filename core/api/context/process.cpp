// Operations on the process that runs the case.
#include "core/api/context/checks.hpp"
#include "core/api/context/context.hpp"

namespace clstress {
namespace {

void lower_exit(Model& m, const Op& op) {
  m.checkpoint();
  if (!op.as<bool>(field::keeps_context)) leave_context(m);
  m.plan.leaves_worker = m.plan.exits = true;
}

void lower_watch_memory(Model& m, const Op& /*op*/) {
  m.plan.runs_again = &CLSTRESS_CHECK(keeps_growing);
}

constexpr auto exit_fields = field_list(field::keeps_context);

}  // namespace

constinit const OpKind op::exit = checked({"exit", 9200, exit_fields, lower_exit});
constinit const OpKind op::watch_memory = checked({"watch-memory", 9300, {}, lower_watch_memory});

}  // namespace clstress
