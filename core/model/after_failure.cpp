#include "core/model/after_failure.hpp"

namespace clstress {
namespace {

constexpr Mistake after_a_failure{
    "after-failure", {any_error, CL_SUCCESS}, "a call after a termination"};
constexpr Mistake behind_a_failure =
    mistake::in_wait_list({"failed-event",
                           {any_error, any_error},
                           "a blocking command whose wait list has an event that has failed"});
constexpr Mistake on_a_failure{
    "failed-event", {any_error, any_error}, "a wait for an event that has failed"};

bool only_waits(const Op& op) { return !op.has(field::queue) && !op.events.empty(); }

}  // namespace

bool may_follow_failure(const Op& op) {
  bool leaves_state = false;
  op.each([&](const Field& field, u64 id) {
    leaves_state |=
        id != 0 && (field.object == &object::mapping || field.type == FieldType::definition);
  });
  return (op.has(field::queue) || only_waits(op)) && !op.is_invalid() && !leaves_state;
}

void expect_only_survival(Model& m, const Op& op, std::size_t first) {
  const bool must_fail =
      (op.as<bool>(field::blocking) || only_waits(op)) &&
      std::ranges::any_of(op.events, [&](Id id) { return m.find<Event>(id)->failed; });
  std::vector<Step>& steps = m.plan.steps;
  // Host memory is never freed, since a command may yet use it.
  const auto judges = [](const Step& step) {
    return std::holds_alternative<step::Check>(step.action) ||
           std::holds_alternative<step::Expect>(step.action) ||
           std::holds_alternative<step::Free>(step.action);
  };
  steps.erase(std::remove_if(steps.begin() + first, steps.end(), judges), steps.end());
  for (Step& step : std::span(steps).subspan(first)) {
    step.advisory = true;
    auto* call = std::get_if<step::Call>(&step.action);
    if (call == nullptr || call->result != 0) continue;
    call->mistake = must_fail && call->function->enqueues ? &behind_a_failure
                    : must_fail && call->function == &CLSTRESS_API(clWaitForEvents)
                        ? &on_a_failure
                        : &after_a_failure;
  }
}

}  // namespace clstress
