#include "campaign/listed_cases.hpp"

#include "core/reduce/signature.hpp"

namespace clstress {
namespace {

constexpr double patience_for_listed_hang = 0.1;

bool allows_risky_cases(const Options& options) {
  return options.command == Options::replay ||
         std::ranges::any_of(options.recipe.properties,
                             [](std::size_t property) { return properties()[property].risky; });
}

}  // namespace

std::variant<Incident, bool> run_listed_cases(const Bug& bug, const Context& context,
                                              Runner& runner) {
  bool all_passed = true;
  for (const Variant& variant : bug.variants) {
    PlannedCase planned{variant.minimal, lower(variant.minimal)};
    const bool risky = has_invalid_call(planned.c) || planned.plan.disposable;
    if ((risky && !allows_risky_cases(context.options)) ||
        !lacking(context.device, planned.plan.needs).empty()) {
      all_passed = false;
      continue;
    }
    const double timeout = context.options.timeout;
    const bool hangs = symptom_in(variant.signature)->is_stall();
    const Patience patience = Patience::up_to(hangs ? patience_for_listed_hang : timeout, timeout);
    Verdict verdict = runner.run(planned.c, planned.plan, runs_to_be_fixed, patience);
    const bool failed = verdict.status == Verdict::failed;
    if (planned.plan.disposable || (failed && may_damage_process(planned, verdict.failure)))
      runner.refresh();
    verdict.failure.provisional = verdict.is_hang() && patience.seconds < timeout;
    if (failed) return Incident{std::move(planned), std::move(verdict.failure)};
    all_passed &= verdict.status == Verdict::passed;
  }
  return all_passed;
}

void check_listed_cases(Supervisor& supervisor, const Bugs& bugs) {
  const Context& context = supervisor.context();
  Runner runner(self_launch(context.options));
  for (std::size_t number = 0; number < bugs.size() && !context.winding_down; ++number) {
    const Bug& bug = *bugs[number];
    const KnownList::Entry* entry = context.known.named(bug.name);
    // A pass says nothing about a bug that comes and goes.
    if (entry == nullptr || !entry->always_fails() || bug.flaky || bug.variants.empty() ||
        supervisor.call([&] { return supervisor.store().finding_of(number) != nullptr; })) {
      continue;
    }
    auto outcome = run_listed_cases(bug, context, runner);
    supervisor.call([&] {
      if (Incident* incident = std::get_if<Incident>(&outcome)) {
        supervisor.see({std::make_shared<const Incident>(std::move(*incident))});
      } else if (std::get<bool>(outcome)) {
        supervisor.store().mark_fixed(number);
      }
    });
  }
}

}  // namespace clstress
