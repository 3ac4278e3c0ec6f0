#include "campaign/replay.hpp"

#include <format>

#include "campaign/listed_cases.hpp"
#include "core/reduce/signature.hpp"

namespace clstress {

Replay::Replay(Context& context, std::vector<Input> inputs) : context_(context) {
  const Shard shard = context.options.shard;
  for (std::size_t i = shard.index; i < inputs.size(); i += shard.count)
    inputs_.push_back(std::move(inputs[i]));
  for (const KnownList::Entry& entry : context.known.entries()) {
    const std::optional<Symptom> symptom = symptom_in(entry.bug.name);
    if (symptom && !std::ranges::contains(listed_symptoms_, *symptom))
      listed_symptoms_.push_back(*symptom);
  }
}

void Replay::begin(Store& store) {
  for (const Input& input : inputs_)
    store.counts().results.push_back({input.name, CaseResult::skipped, 0, "the run ended first"});
}

// A minimal case is also listed by the signature that it would have if it failed.
const KnownList::Entry* Replay::entry_for(const Input& input, const PlannedCase& planned) const {
  const KnownList::Entry* entry = context_.known.find_case(input.name);
  for (auto symptom = listed_symptoms_.begin();
       entry == nullptr && symptom != listed_symptoms_.end(); ++symptom)
    entry = context_.known.named(signature(*symptom, planned));
  return entry;
}

bool Replay::passes_all_cases(const KnownList::Entry& entry, Supervisor& supervisor) const {
  Runner runner(self_launch(context_.options));
  auto outcome = run_listed_cases(entry.bug, context_, runner);
  Incident* incident = std::get_if<Incident>(&outcome);
  if (incident == nullptr) return std::get<bool>(outcome);
  supervisor.call(
      [&] { supervisor.see({std::make_shared<const Incident>(std::move(*incident))}); });
  return false;
}

void Replay::report(std::size_t index, Incident incident, Supervisor& supervisor) const {
  Store& store = supervisor.store();
  const KnownList& known = context_.known;
  const std::string name = signature(incident.failure.symptom, incident.original);
  const bool excused =
      known.find_case(inputs_[index].name) != nullptr || known.excusing(name) != nullptr;
  // Shrinking is worth its time if the result is kept, or may turn out to be listed.
  if (!excused && (store.folder() || !known.entries().empty())) {
    supervisor.see({std::make_shared<const Incident>(std::move(incident)), 0, index});
    return;
  }
  CaseResult& result = store.counts().results[index];
  const bool tolerated =
      incident.failure.symptom.kind == FailureKind::advisory && !store.counts().strict;
  result.outcome = excused     ? CaseResult::known
                   : tolerated ? CaseResult::advisory
                               : CaseResult::failed;
  result.note = name;
  store.record_unshrunk(incident, name, excused);
}

void Replay::replay(std::size_t index, Lane& lane) {
  const Input& input = inputs_[index];
  PlannedCase planned = input.load(context_.device);
  const KnownList::Entry* entry = entry_for(input, planned);
  CaseResult result{input.name, CaseResult::skipped, 0, ""};
  std::optional<Incident> incident;
  if (entry != nullptr && entry->bug.skipped) {
    result.note = "the known-bug list says to skip it";
  } else if (const std::string_view why = lacking(context_.device, planned.plan.needs);
             !why.empty()) {
    result.note = std::format("the device cannot run it: {}", why);
  } else {
    const Clock::time_point start = Clock::now();
    const bool should_fail = entry != nullptr && entry->always_fails();
    std::variant<Incident, Verdict> outcome =
        lane.run(std::move(planned), should_fail ? runs_to_be_fixed : 1);
    result.seconds = seconds_since(start);
    const Verdict* verdict = std::get_if<Verdict>(&outcome);
    if (verdict == nullptr) {
      incident = std::get<Incident>(std::move(outcome));
      if (!input.stored) incident->token = input.source;
    } else if (verdict->status == Verdict::inconclusive) {
      result.note = "inconclusive: " + verdict->reason;
    } else if (should_fail && passes_all_cases(*entry, lane.supervisor)) {
      result = {input.name, CaseResult::fixed, result.seconds, entry->bug.name};
    } else {
      result.outcome = CaseResult::passed;
    }
  }
  if (!result.note.empty() && result.outcome == CaseResult::skipped)
    context_.console.say(std::format("skip   {}: {}", result.name, result.note));
  const std::optional<Failure> failure = incident ? std::optional(incident->failure) : std::nullopt;
  lane.supervisor.call([&] {
    lane.supervisor.store().counts().results[index] = result;
    if (incident) report(index, std::move(*incident), lane.supervisor);
  });
  if (failure) lane.keep_pace(*failure);
}

void Replay::feed(Lane& lane) {
  for (std::size_t index = next_++; index < inputs_.size() && !context_.should_stop();
       index = next_++)
    replay(index, lane);
}

}  // namespace clstress
