#include "campaign/replay.hpp"

#include <fmt/format.h>

#include <set>

#include "core/reduce/signature.hpp"

namespace clstress {
namespace {

// Stored cases belong to no property.
constexpr std::size_t no_property = max_properties - 1;

}  // namespace

Replay::Replay(Context& context, Ledger& ledger, std::vector<Input> inputs)
    : context_(context), ledger_(ledger) {
  const Shard shard = context.options.shard;
  for (std::size_t i = shard.index; i < inputs.size(); i += shard.count)
    inputs_.push_back(std::move(inputs[i]));
  results_.resize(inputs_.size());
  for (const KnownList::Entry& entry : context.known.entries()) {
    const std::optional<Symptom> symptom = symptom_in(entry.name);
    if (symptom && std::ranges::count(listed_symptoms_, *symptom) == 0)
      listed_symptoms_.push_back(*symptom);
  }
}

Verdict Replay::run(const PlannedCase& planned, Runner& runner) {
  // A case that repeats may depend on how much the process has done before.
  if (planned.c.repeat > 1) runner.refresh();
  for (bool retried = false;; retried = true) {
    const bool fresh = runner.is_fresh();
    const Response response = runner.ask(
        Runner::case_request(planned.c, planned.c.repeat, no_property), context_.full_patience());
    Worker& worker = runner.worker();
    Verdict verdict = worker.verdict(response, planned.plan);
    // A failure must be this case's own, not the after-effect of an earlier one.
    const bool doubtful = verdict.status == Verdict::failed ? runner.spoiled && !fresh
                                                            : response.kind == Response::died;
    if (doubtful && !retried) worker.page().tally = {};
    ledger_.collect(worker.page().tally);
    runner.spoiled |= verdict.status == Verdict::failed || planned.plan.disposable;
    if (verdict.retire || doubtful) runner.retire();
    if (!doubtful || retried) return verdict;
  }
}

CaseResult Replay::replay(const Input& input, Runner& runner, Inquiry& inquiry) {
  const KnownList& known = context_.known;
  Incident incident{input.load(context_.device), {}, input.stored ? "" : input.source};
  const PlannedCase& planned = incident.original;
  const KnownList::Entry* entry = known.find_case(input.name);
  // A minimal case is also listed by the signature that it would have if it failed.
  for (auto symptom = listed_symptoms_.begin();
       entry == nullptr && symptom != listed_symptoms_.end(); ++symptom) {
    const KnownList::Entry* listed = known.find(signature(*symptom, planned));
    if (listed != nullptr && listed->name.find('*') == std::string::npos) entry = listed;
  }
  if (entry != nullptr && entry->status == KnownList::skip) {
    return {input.name, CaseResult::skipped, 0, "the known-bug list says to skip it"};
  }
  if (const std::string_view why = lacking(context_.device, planned.plan.needs); !why.empty()) {
    return {input.name, CaseResult::skipped, 0, fmt::format("the device cannot run it: {}", why)};
  }

  const Clock::time_point start = Clock::now();
  const Verdict verdict = run(planned, runner);
  const double seconds = seconds_since(start);
  if (verdict.status == Verdict::inconclusive) {
    ledger_.count_inconclusive(verdict.reason);
    return {input.name, CaseResult::skipped, seconds, "inconclusive: " + verdict.reason};
  }
  if (verdict.status == Verdict::passed) {
    const bool fixed = entry != nullptr && entry->status == KnownList::fail;
    return {input.name, fixed ? CaseResult::fixed : CaseResult::passed, seconds,
            fixed ? entry->name : ""};
  }

  incident.failure = verdict.failure;
  std::string name = signature(verdict.failure.symptom, planned);
  bool is_known = known.find_case(input.name) != nullptr || known.find(name) != nullptr;
  // Shrinking is worth its time if the result is kept, or may turn out to be listed.
  const bool shrinks = !is_known && (ledger_.folder() || known.may_cover(verdict.failure.symptom));
  const std::optional<std::string> shrunk = shrinks ? inquiry.handle(incident) : std::nullopt;
  if (shrunk) {
    name = *shrunk;
    is_known = known.find(name) != nullptr;
    if (!is_known) ledger_.mark_new(name);
  } else {
    inquiry.record_unshrunk(incident, name, is_known);
  }
  return {input.name, is_known ? CaseResult::known : CaseResult::failed, seconds, name};
}

void Replay::work(std::size_t thread, Inquiry& inquiry, std::unique_ptr<Worker> first) {
  Lane lane(context_, ledger_, inquiry, self_launch(context_.options.device), thread + 1);
  lane.runner.adopt(std::move(first));
  while (!context_.should_stop()) {
    const std::size_t index = next_++;
    if (index >= inputs_.size()) break;
    const CaseResult& result =
        results_[index].emplace(replay(inputs_[index], lane.runner, inquiry));
    if (result.outcome == CaseResult::failed)
      context_.console.say(fmt::format("FAILED {}", inputs_[index].source));
    if (result.outcome == CaseResult::skipped)
      context_.console.say(fmt::format("skip   {}: {}", result.name, result.note));
    lane.check_growth();
  }
}

void Replay::conclude() {
  // A listed signature is not fixed while some other case still fails with it.
  std::set<const KnownList::Entry*> still_failing;
  for (const std::optional<CaseResult>& result : results_) {
    if (result && result->outcome == CaseResult::known)
      still_failing.insert(context_.known.find(result->note));
  }
  still_failing.erase(nullptr);
  ledger_.with_summary([&](Summary& summary) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      CaseResult result = results_[i].value_or(
          CaseResult{inputs_[i].name, CaseResult::skipped, 0, "the run ended first"});
      if (result.outcome == CaseResult::fixed &&
          still_failing.contains(context_.known.find(result.note))) {
        result = {result.name, CaseResult::passed, result.seconds, ""};
      }
      if (result.outcome == CaseResult::fixed) {
        context_.console.say(fmt::format("FIXED  {} passes now, but is listed as a known bug: {}",
                                         result.name, result.note));
      }
      summary.results.push_back(std::move(result));
    }
  });
}

}  // namespace clstress
