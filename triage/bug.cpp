#include "triage/bug.hpp"

#include "core/case/text.hpp"
#include "core/reduce/signature.hpp"

namespace clstress {
namespace {

constexpr std::size_t most_causes = 64;

// A known-bug list may be in any letter case.
bool same_text(std::string_view a, std::string_view b) {
  return a.size() == b.size() && lower_case(a) == lower_case(b);
}

// Which signal ends a process that has damaged its memory is chance.
bool fits(const Symptom& a, const Symptom& b) {
  return a.kind == b.kind && (a.kind == FailureKind::crash || same_text(a.detail, b.detail));
}

template <typename Test>
std::optional<std::size_t> first_bug(const Bugs& bugs, Test test) {
  const auto found = std::ranges::find_if(bugs, [&](const auto& bug) { return test(*bug); });
  return found == bugs.end() ? std::nullopt : std::optional<std::size_t>(found - bugs.begin());
}

template <typename Test>
std::optional<std::size_t> first_with_cause(const Bugs& bugs, Test test) {
  return first_bug(bugs, [&](const Bug& bug) { return std::ranges::any_of(bug.causes, test); });
}

std::optional<std::size_t> bug_with_signature(const Bugs& bugs, const std::string& signature) {
  // Cases that are too long to describe share one name, which must not excuse them all.
  const bool vague = has_shape(signature, long_shape);
  return first_bug(
      bugs, [&](const Bug& bug) { return !(vague && bug.listed) && bug.has_variant(signature); });
}

const Trigger* matching_trigger(const Bug& bug, const PlannedCase& planned,
                                const Symptom& symptom) {
  bool has_symptom = false;
  for (const Bug::Cause& cause : bug.causes) {
    if (!fits(cause.symptom, symptom)) continue;
    if (cause.trigger.matches(planned.c, planned.plan)) return &cause.trigger;
    has_symptom = true;
  }
  for (const Trigger& trigger : bug.avoided) {
    if (bug.flaky && has_symptom && trigger.matches(planned.c, planned.plan)) return &trigger;
  }
  return nullptr;
}

// Many different faults give these, so they say little about which bug it is.
bool is_common(const Symptom& symptom) {
  return symptom.kind == FailureKind::crash ||
         symptom == Symptom{FailureKind::wrong_data, "contents"};
}

// Shrinking a rare failure stops early, and leaves whichever flags it had not come to. That is too
// little evidence to give it to a listed bug.
bool differs_only_in_fields(const Bug& bug, const Specimen& minimal) {
  const Symptom& symptom = minimal.failure.symptom;
  if (bug.listed || minimal.attempts == 1 || is_common(symptom)) return false;
  return std::ranges::any_of(bug.variants, [&](const Variant& variant) {
    return variant.minimal.repeat > 1 && symptom_in(variant.signature) == symptom &&
           std::ranges::equal(variant.minimal.ops, minimal.planned.c.ops, {}, &Op::kind, &Op::kind);
  });
}

}  // namespace

void Bug::add_variant(const std::string& signature, const PlannedCase& minimal) {
  flaky |= minimal.c.repeat > 1;
  if (!has_variant(signature)) variants.push_back({signature, minimal.c});
  const std::optional<Symptom> symptom = symptom_in(signature);
  if (!symptom) return;
  Trigger trigger = Trigger::of(minimal);
  add_cause({*symptom, trigger});
  if ((symptom->kind != FailureKind::crash && !symptom->is_stall()) || minimal.c.repeat == 1)
    return;
  // A race needs some command to be in flight, and shrinking has only picked the simplest.
  const std::size_t left_out = std::erase_if(trigger.parts, [](const Trigger::Part& part) {
    return part.conditions.empty() && Op(*op_kinds()[part.kind]).has(field::size) &&
           is_command(*op_kinds()[part.kind]);
  });
  if (left_out > 0 && trigger.demands() >= fewest_demands) add_cause({*symptom, trigger});
}

void Bug::add_cause(Cause cause) {
  if (cause.trigger.parts.empty() || std::ranges::contains(causes, cause)) return;
  if (causes.size() >= most_causes + variants.size()) causes.pop_back();
  causes.push_back(std::move(cause));
}

void Bug::add_site(const std::string& site) {
  if (!site.empty() && !has_site(site)) sites.push_back(site);
}

std::vector<Trigger> Bug::triggers() const {
  std::vector<Trigger> all = avoided;
  for (const Cause& cause : causes) all.push_back(cause.trigger);
  return all;
}

void Bug::avoid(const PlannedCase& repeat) {
  std::optional<std::pair<Trigger, Trigger>> best;
  const auto loss = [](const auto& pair) { return pair.first.demands() - pair.second.demands(); };
  for (const Trigger& trigger : triggers()) {
    const std::pair pair(trigger, trigger.widened_to(repeat));
    if (pair.second.demands() < fewest_demands || trigger.is_invalid_call()) continue;
    if (!best || loss(pair) < loss(*best)) best = pair;
  }
  if (!best || loss(*best) == 0) return;
  std::erase(avoided, best->first);
  avoided.push_back(best->second);
}

bool Bug::has_variant(std::string_view signature) const {
  return std::ranges::any_of(variants,
                             [&](auto& own) { return same_text(own.signature, signature); });
}

bool Bug::has_site(std::string_view site) const {
  return std::ranges::any_of(sites, [&](const std::string& own) { return same_text(own, site); });
}

std::vector<Suspect> suspects(const Bugs& bugs, const PlannedCase& planned,
                              const Symptom& symptom) {
  std::vector<Suspect> found;
  for (std::size_t bug = 0; bug < bugs.size(); ++bug) {
    if (const Trigger* trigger = matching_trigger(*bugs[bug], planned, symptom))
      found.push_back({bug, trigger});
  }
  // The more particular a trigger, the less likely that it matches by chance.
  std::ranges::sort(found, std::greater(),
                    [](const Suspect& suspect) { return suspect.trigger->demands(); });
  return found;
}

std::optional<std::size_t> bug_at_site(const Bugs& bugs, std::string_view site) {
  return first_bug(bugs, [&](const Bug& bug) { return bug.has_site(site); });
}

std::optional<std::size_t> recognise(const Bugs& bugs, const PlannedCase& planned,
                                     const Failure& failure) {
  if (const auto bug = bug_at_site(bugs, failure.site)) return bug;
  if (is_at_invalid_call(planned.c, failure)) {
    const auto bug = first_with_cause(bugs, [&](const Bug::Cause& cause) {
      return fits(cause.symptom, failure.symptom) && cause.trigger.is_invalid_call() &&
             cause.trigger.parts.front().matches(planned.c.ops[failure.op],
                                                 planned.plan.facts[failure.op]);
    });
    if (bug) return bug;
  }
  // A bug's own case can crash at a new site because of another bug that strikes first.
  if (!failure.site.empty()) return std::nullopt;
  const std::string name = signature(failure.symptom, planned);
  return has_shape(name, long_shape) ? std::nullopt : bug_with_signature(bugs, name);
}

std::optional<std::size_t> identify(const Bugs& bugs, const Specimen& minimal) {
  const PlannedCase& planned = minimal.planned;
  const Symptom& symptom = minimal.failure.symptom;
  if (const auto bug = bug_at_site(bugs, minimal.failure.site)) return bug;
  const std::string name = signature(symptom, planned);
  if (const auto bug = bug_with_signature(bugs, name)) {
    // A crash that is certain, at a site of its own, is no race under the same name.
    const bool certain_crash = !minimal.failure.site.empty() && minimal.attempts == 1;
    const auto is_certain = [&](const Variant& variant) {
      return same_text(variant.signature, name) && variant.minimal.repeat == 1;
    };
    if (!certain_crash || std::ranges::any_of(bugs[*bug]->variants, is_certain)) return bug;
  }
  // One mistake that goes unchecked has many outcomes.
  const auto same_mistake = first_with_cause(bugs, [&](const Bug::Cause& cause) {
    return cause.trigger.is_invalid_call() && cause.trigger.matches(planned.c, planned.plan);
  });
  if (same_mistake) return same_mistake;
  // Nothing can be cut out of a minimal case without its passing, a trigger least of all. But a
  // common symptom needs more: a race shrinks to whatever chance leaves of it, and a certain
  // failure does not. Nor is a certain failure that of a bug whose every case comes and goes.
  return first_bug(bugs, [&](const Bug& bug) {
    const bool has_certain_case = std::ranges::any_of(
        bug.variants, [](const Variant& variant) { return variant.minimal.repeat == 1; });
    const bool plausible = minimal.attempts > 1 ? bug.flaky || !is_common(symptom)
                                                : has_certain_case && !is_common(symptom);
    return (plausible && matching_trigger(bug, planned, symptom) != nullptr) ||
           differs_only_in_fields(bug, minimal);
  });
}

}  // namespace clstress
