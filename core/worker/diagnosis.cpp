#include "core/worker/diagnosis.hpp"

#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <format>

#include "core/worker/site.hpp"

namespace clstress {
namespace {

std::string signal_name(int number) {
  const char* abbreviation = sigabbrev_np(number);
  return abbreviation != nullptr ? std::format("SIG{}", abbreviation)
                                 : std::format("signal{}", number);
}

Verdict at_pulse(Symptom symptom, const Pulse& pulse, const Plan& plan) {
  Verdict verdict;
  verdict.status = Verdict::failed;
  verdict.retire = true;
  verdict.executions = pulse.executions;
  Failure& failure = verdict.failure;
  failure.symptom = std::move(symptom);
  failure.where = "the driver";
  if (pulse.phase == Pulse::exiting) {
    failure.op = static_cast<u32>(std::max<std::size_t>(plan.facts.size(), 1) - 1);
    failure.where += ", as the process exits";
  } else if (const u32 index = pulse.step; index < plan.steps.size()) {
    failure.op = plan.steps[index].op;
    if (const auto* call = std::get_if<step::Call>(&plan.steps[index].action)) {
      failure.where += std::format(", during {}", call->function->name);
    }
  }
  return verdict;
}

}  // namespace

std::string describe_exit(int wait_status) {
  return WIFSIGNALED(wait_status) ? "died of " + signal_name(WTERMSIG(wait_status))
                                  : std::format("exited with status {}", WEXITSTATUS(wait_status));
}

Verdict diagnose_death(int wait_status, const Pulse& pulse, const Plan& plan,
                       std::string_view log) {
  if (pulse.phase == Pulse::exiting && wait_status == 0) {
    Verdict passed;
    passed.retire = true;
    return passed;
  }
  const int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP) {
    // These come from outside: an operator, a scheduler, or the kernel when memory is short.
    Verdict verdict = Verdict::undecided("the worker " + describe_exit(wait_status));
    verdict.retire = true;
    return verdict;
  }
  std::string detail = signal != 0 ? signal_name(signal) : "exit";
  if (const std::string function = failed_assertion(log); !function.empty()) {
    detail = "assertion-in-" + function;
  }
  Verdict verdict = at_pulse({FailureKind::crash, detail}, pulse, plan);
  verdict.failure.expected = "the process lives";
  verdict.failure.actual = "it " + describe_exit(wait_status);
  verdict.failure.rule =
      "Valid Usage and Undefined Behavior: a valid call succeeds, and a listed error is returned";
  return verdict;
}

Verdict diagnose_hang(const Pulse& pulse, const Plan& plan) {
  const bool callback = pulse.phase == Pulse::awaiting_callback;
  Verdict verdict = at_pulse({FailureKind::hang, callback ? "no-callback" : "stuck"}, pulse, plan);
  Failure& failure = verdict.failure;
  if (const u32 index = pulse.step; index < plan.steps.size() && plan.steps[index].advisory) {
    failure.symptom.kind = FailureKind::advisory;
  }
  if (callback) failure.where = "a callback that is due";
  failure.expected = callback ? "it is called" : "it goes on";
  failure.actual = "nothing happened within the time-out";
  failure.rule = callback ? "clSetEventCallback, clSetMemObjectDestructorCallback: every "
                            "registered callback is eventually called"
                          : "Execution Model: a command whose prerequisites are met completes";
  return verdict;
}

}  // namespace clstress
