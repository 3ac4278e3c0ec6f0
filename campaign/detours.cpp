#include "campaign/detours.hpp"

#include "core/case/edits.hpp"

namespace clstress {
namespace {

// The share of a search's time that each bug may cost, and all of them together.
double share_per_bug(const Bugs& bugs) {
  return std::min(0.025, 0.25 / static_cast<double>(std::max<std::size_t>(bugs.size(), 1)));
}

// Such a bug damages the process, which then fails in cases that have nothing to do with it.
bool crashes_at_random(const Bug& bug) {
  return bug.flaky && std::ranges::any_of(bug.causes, [](const Bug::Cause& cause) {
           return cause.symptom.kind == FailureKind::crash;
         });
}

// Before any shrinking: calls like the one at which the case stopped. Wrong data and wrong order
// show later than the call that caused them.
std::optional<Trigger> first_guess(const Store::Pending& pending, double now) {
  // A crash may surface in a call that nearly every case has, so a guess must not stand for long.
  const Incident& incident = *pending.incident;
  const Failure& failure = incident.failure;
  const std::vector<Op>& ops = incident.original.c.ops;
  const FailureKind kind = failure.symptom.kind;
  const double seconds = is_at_invalid_call(incident.original.c, failure) ? HUGE_VAL
                         : kind == FailureKind::wrong_status              ? 10
                                                                          : 3;
  if (pending.has_suspect || pending.given_up || now > pending.finding.found_after + seconds ||
      kind == FailureKind::wrong_data || kind == FailureKind::wrong_order ||
      failure.op >= ops.size() || (creates_from_nothing(ops[failure.op]) && seconds != HUGE_VAL)) {
    return std::nullopt;
  }
  return Trigger::of_call(incident.original, failure.op);
}

}  // namespace

void Detours::begin(const Bugs& bugs, double start_up_seconds, double now) {
  // Their own cases show whether they are still there, so the search need not meet them soon: as
  // if each had just cost several workers.
  const double usual_cost = 8 * std::max(0.05, start_up_seconds);
  until_.resize(bugs.size());
  for (std::size_t bug = 0; bug < bugs.size(); ++bug) {
    if (bugs[bug]->skipped) permanent_.append_range(bugs[bug]->triggers());
    // Staggered, so that they do not all come back at once.
    const double stagger = 1 + static_cast<double>(bug) / static_cast<double>(bugs.size());
    until_[bug] = bugs[bug]->skipped ? HUGE_VAL
                  : crashes_at_random(*bugs[bug])
                      ? now
                      : now + stagger * usual_cost / share_per_bug(bugs);
  }
}

void Detours::charge(const Bugs& bugs, std::size_t bug, double cost, double now) {
  // A bug that has been quiet has some credit, so that a rare and cheap one is never steered
  // around.
  constexpr double credit_seconds = 0.5;
  until_.resize(bugs.size(), -HUGE_VAL);
  until_[bug] = std::max(until_[bug], now - credit_seconds) + cost / share_per_bug(bugs);
}

std::vector<Trigger> Detours::active(const Store& store, double now) const {
  std::vector<Trigger> triggers;
  const auto add = [&](const Trigger& trigger) {
    if (!std::ranges::contains(triggers, trigger)) triggers.push_back(trigger);
  };
  // A few cases are enough to show a certain bug that hides behind a rare one, and seldom set the
  // rare one off.
  const bool brief_opening = std::fmod(now, 1.6) < 0.1;
  for (std::size_t bug = 0; bug < until_.size(); ++bug) {
    if (now >= until_[bug] && (brief_opening || !crashes_at_random(*store.bugs()[bug]))) continue;
    for (const Trigger& trigger : store.bugs()[bug]->triggers()) add(trigger);
  }
  for (const auto& [ticket, pending] : store.pending()) {
    if (const std::optional<Trigger> guess = first_guess(pending, now)) add(*guess);
  }
  return triggers;
}

}  // namespace clstress
