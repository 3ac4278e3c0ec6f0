// Tells a driver that has run out of resources, which it may, from one that is wrong. A shortage
// can show late, by terminating a command. Every call on that context is then
// implementation-defined.
#include <format>

#include "core/exec/executor.hpp"

namespace clstress {
namespace {

Verdict shortage(std::string reason, bool late) {
  Verdict verdict = Verdict::undecided(std::move(reason));
  verdict.retire = late;
  return verdict;
}

// Whether the step has commands run, so that its error may be that of any of them.
bool runs_commands(const Plan& plan, const Step* step) {
  if (step == nullptr) return false;
  const auto* call = std::get_if<step::Call>(&step->action);
  if (call == nullptr) return std::holds_alternative<step::Urge>(step->action);
  const std::string_view name = call->function->name;
  return name == "clFlush" || name == "clFinish" || name == "clWaitForEvents" ||
         std::ranges::any_of(plan.args_of(*call), &Arg::blocks);
}

}  // namespace

void Executor::excuse_status(std::string_view function, cl_int status, bool is_shortage) const {
  excuse_late_shortage(status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  if (!is_shortage) return;
  throw Stop{shortage(std::format("{} returned {}", function, spell(status)),
                      runs_commands(*plan_, cursor_.step))};
}

void Executor::excuse_termination(cl_int status) const {
  if (c::shortage_named(status) != nullptr)
    throw Stop{shortage("a command ended with " + spell(status), true)};
  excuse_late_shortage(true);
}

// `terminated`: the driver has said that some command was.
void Executor::excuse_late_shortage(bool terminated) const {
  // What a user event terminates may have any negative status.
  if (commands_ == 0 || plan_->terminates(cursor_.op)) return;
  // Other threads may be releasing the events, so this is asked again once they have ended.
  if (cursor_.step != nullptr && cursor_.step->thread != 0) {
    cursor_.saw_termination |= terminated;
    return;
  }
  std::vector<cl_event> events;
  for (const Variable& variable : variables_) {
    if (variable.of_command && variable.references > 0)
      events.push_back(static_cast<cl_event>(variable.value));
  }
  events.resize(std::max<u64>(events.size(), commands_));
  const char* reason = c::late_shortage(events.data(), events.size(), terminated ? 1 : 0);
  if (reason != nullptr) throw Stop{shortage(reason, true)};
}

}  // namespace clstress
