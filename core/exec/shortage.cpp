// Tells a driver that has run out of resources, which it may, from one that is wrong. A shortage
// can show late, by terminating a command. Every call on that context is then
// implementation-defined.
#include <fmt/format.h>

#include "core/exec/executor.hpp"

namespace clstress {
namespace {

bool is_shortage(cl_int status) {
  return status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_DEVICE_NOT_AVAILABLE;
}

Verdict shortage(std::string reason, bool late) {
  Verdict verdict = Verdict::undecided(std::move(reason));
  verdict.retire = late;
  return verdict;
}

Verdict ended_with(cl_int status) {
  return shortage("a command ended with " + spell(status), true);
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

void Executor::excuse_status(std::string_view function, cl_int status,
                             Leeway::Kind tolerated) const {
  excuse_late_shortage(status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  if (!is_shortage(status) && tolerated != Leeway::shortage) return;
  throw Stop{shortage(fmt::format("{} returned {}", function, spell(status)),
                      runs_commands(*plan_, step_))};
}

void Executor::excuse_termination(cl_int status) const {
  if (is_shortage(status)) throw Stop{ended_with(status)};
  excuse_late_shortage(true);
}

// `terminated`: the driver has said that some command was.
void Executor::excuse_late_shortage(bool terminated) const {
  // What a user event terminates may have any negative status.
  if (commands_ == 0 || plan_->terminates(op_)) return;
  u64 seen = 0;
  for (const Variable& variable : variables_) {
    if (!variable.of_command || variable.references <= 0) continue;
    cl_int status = CL_QUEUED;
    clGetEventInfo(static_cast<cl_event>(variable.value), CL_EVENT_COMMAND_EXECUTION_STATUS,
                   sizeof status, &status, nullptr);
    if (is_shortage(status)) throw Stop{ended_with(status)};
    terminated |= status < 0;
    ++seen;
  }
  if (session_->take_shortage()) throw Stop{shortage("the context reported a shortage", true)};
  // Only the first command to be terminated need say why.
  if (terminated && seen < commands_) {
    throw Stop{
        shortage("a command was terminated, perhaps after one with no event ran short", true)};
  }
}

}  // namespace clstress
