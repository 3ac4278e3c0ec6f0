#include "triage/trials.hpp"

#include "core/reduce/trigger.hpp"

namespace clstress {
namespace {

// A stuck worker is asleep, which load does not change, so a hang shows this soon.
constexpr double patience_for_hang = 0.04;
constexpr double usual_patience = 0.4;
constexpr double seconds_per_failure = 120;

}  // namespace

bool Trials::out_of_time() const {
  return cancelled_ || setting_.must_stop() || seconds() > seconds_per_failure;
}

Verdict Trials::ask(const Case& c, const Plan& plan, u64 repeat, Patience patience) {
  // The driver may refuse such a case, or do anything with it.
  if (const std::string_view why = lacking(setting_.device, plan.needs); !why.empty())
    return Verdict::undecided(std::string(why));
  try {
    Verdict verdict =
        cancelled_ ? throw Cancelled{} : setting_.runner.run(c, plan, repeat, patience);
    verdict.failure.provisional = verdict.is_hang() && patience.seconds < setting_.timeout;
    executions += verdict.executions;
    if (verdict.status == Verdict::failed &&
        verdict.failure.symptom.kind == FailureKind::wrong_data && !has_invalid_call(c))
      wrong_data = {c, plan};
    return verdict;
  } catch (const Cancelled&) {
    cancelled_ = true;
    return Verdict::undecided("the run has ended");
  }
}

// A worker cannot be interrupted, so it is given no more at once than it has already done.
Verdict Trials::run(const Case& c, const Plan& plan, u64 repeat, double seconds) {
  constexpr u64 first_batch = 32;
  ++requests;
  const Patience patience = Patience::up_to(
      (expects_hang ? patience_for_hang : usual_patience) * slowness, setting_.timeout);
  // The first run may have to wait for a worker to start and for kernels to be built.
  std::optional<double> start;
  Verdict verdict;
  u64 total = 0;
  for (u64 batch = seconds == HUGE_VAL ? first_batch : 1; total < repeat;) {
    verdict = ask(c, plan, std::min(batch, repeat - total), patience);
    total += verdict.executions;
    const double now = setting_.now();
    if (!start) start = now;
    const double share_left = now == *start ? 1 : std::min(seconds / (now - *start) - 1, 1.0);
    if (verdict.status != Verdict::passed || share_left <= 0 || total == repeat) break;
    if (out_of_time()) return Verdict::undecided("the time is up");
    batch = static_cast<u64>(static_cast<double>(total) * share_left) + 1;
  }
  verdict.executions = total;
  return verdict;
}

Verdict Trials::run_patiently(const PlannedCase& planned, u64 repeat) {
  refresh();
  return ask(planned.c, planned.plan, repeat, Patience::full(setting_.timeout));
}

bool Trials::test(Theory theory, Specimen& specimen, u64 attempts) {
  std::optional<Specimen> cause;
  theory(specimen.planned.c, specimen.failure.symptom, [&](PlannedCase planned, FailureKind kind) {
    const Verdict verdict = run(planned, attempts);
    if (verdict.status == Verdict::failed && verdict.failure.symptom.kind == kind)
      cause = {std::move(planned), verdict.failure, attempts};
    return cause || out_of_time();
  });
  if (cause) specimen = *cause;
  return cause.has_value();
}

}  // namespace clstress
