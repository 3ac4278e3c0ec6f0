#include "fuzz/harness.hpp"

#include <print>

#include "core/case/text.hpp"

#include "props/properties.hpp"

#include "reports/prose.hpp"

namespace clstress {
namespace {

constexpr u64 short_lived_workers = 16;
constexpr u64 launch_delay = 200;

// libFuzzer reads this section along with any compiler-made coverage, a driver's included.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] std::array<u8, feature_count> counters;

}  // namespace

Harness::Harness(bool supervised) : property_(property_index(fuzzed_property)) {
  if (supervised) {
    link_.emplace();
  } else {
    executor_.emplace(select_device(list_devices()), pulse_);
  }
  settings_.invalid_calls = properties()[property_].risky;
  if (supervised) {
    const Json request = take_turn();
    settings_.failed_events = settings_.invalid_calls;
    settings_.feedback = request.at("feedback");
    settings_.shard_index = request.at("shard").at(0);
    settings_.shard_count = request.at("shard").at(1);
    restarts_ = request.at("restarts");
    skipping_ = restarts_ > 0;
    // The first workers soon meet the driver's commonest crashes, and each would build its kernels.
    if (restarts_ < short_lived_workers) settings_.launch_delay = launch_delay;
  }
  mutator_.emplace(new_mutator());
}

const DeviceInfo& Harness::device() const { return link_ ? link_->device() : executor_->device(); }

Mutator Harness::new_mutator() const {
  Mutator mutator(device(), settings_);
  mutator.avoid(detours_);
  return mutator;
}

Json Harness::take_turn() {
  Json request = link_->next_request();
  if (request.contains("detours")) {
    request.at("detours").get_to(detours_);
    if (mutator_) mutator_->avoid(detours_);
    if (scout_) scout_->avoid(detours_);
  }
  allowed_ = request.at("most");
  turn_start_ = Clock::now();
  return request;
}

// An input that is not a case counts as an empty one.
Case Harness::parsed(std::string_view input) {
  if (last_ && input == last_->text) return last_->planned.c;
  try {
    return parse_case(input, "input");
  } catch (const InputError&) {
    return {};
  }
}

bool Harness::run_alone(const PlannedCase& planned) {
  const Verdict verdict = executor_->run(planned.plan, 1, quick_hold);
  if (verdict.status != Verdict::failed) return verdict.status == Verdict::passed;
  const Symptom& symptom = verdict.failure.symptom;
  std::print(stderr, "clstress: {}:{}\n{}{}", name_of(symptom.kind), symptom.detail,
             fact_lines(failure_facts(verdict.failure)), format_case(planned.c));
  std::abort();
}

bool Harness::run_supervised(const Mutant& mutant) {
  const PlannedCase& planned = mutant.planned;
  Verdict verdict;
  // It may come from the corpus, or be older than a detour.
  const bool steered = sets_off(detours_, planned);
  if (steered || mutant.steered) ++link_->tally().steered;
  if (!steered) {
    // After a terminated command no later verdict could be trusted.
    if (planned.plan.disposable) {
      link_->hand_over(mutant.text, property_, inputs_);
      take_turn();
      return false;
    }
    verdict = link_->search(planned, mutant.text, property_, inputs_);
    --allowed_;
  }
  const bool passed = verdict.status == Verdict::passed;
  if (!passed || verdict.retire || allowed_ == 0 || link_->is_halted() ||
      seconds_since(turn_start_) > turn_seconds) {
    link_->reply(verdict);
    take_turn();
  }
  return passed && !steered;
}

bool Harness::test(std::string_view input) {
  // libFuzzer gives up unless its first, empty input has some coverage.
  counters[0] = 1;
  ++inputs_;
  const bool made_here = last_ && input == last_->text;
  if (!made_here) {
    Case c = parsed(input);
    std::optional<Plan> plan = try_lower(c);
    if (c.ops.empty() || !plan || !mutator_->admits(c, *plan)) return input.size() <= 1;
    // Its text is as the supervisor will read it back, whatever comments or marks the file had.
    last_.emplace(PlannedCase{std::move(c), std::move(*plan)});
    if (last_->text.size() >= sizeof(InFlight)) return false;
  }
  if (!skipping_ && !(link_ ? run_supervised(*last_) : run_alone(last_->planned))) return false;
  // At first nearly every case has a new feature, and a corpus of them all would take longer to
  // write and to reload than they take to run.
  constexpr u64 inputs_per_admission = 64;
  const bool rationed = link_ && made_here;
  if (!settings_.feedback || (rationed && admitted_ > inputs_ / inputs_per_admission)) return true;
  if (report_features(last_->planned.c) && rationed) ++admitted_;
  return true;
}

bool Harness::report_features(const Case& c) {
  bool any_new = false;
  for (const Feature feature : features_of(c)) {
    // libFuzzer's work grows with the counters that are set. Only its merge needs the old ones.
    if (!link_ || !reported_[feature]) counters[feature] = 1;
    any_new |= !reported_[feature];
    reported_[feature] = true;
  }
  return any_new;
}

// A mutant mostly repeats its parent, which pays only when new cases have stopped finding much.
Mutant Harness::next_mutant(std::string_view parent, std::optional<std::string_view> other,
                            u64 seed) {
  constexpr u64 inputs_per_percent = 500;
  const u64 mutants_percent = std::clamp<u64>(inputs_ / inputs_per_percent, 3, 50);
  if (seed % 100 < mutants_percent) {
    return other ? mutator_->cross(parsed(parent), parsed(*other), seed)
                 : mutator_->mutate(parsed(parent), seed);
  }
  if (!scout_) scout_.emplace(new_mutator(), seed);
  return scout_->next();
}

std::size_t Harness::mutate(std::string_view parent, std::optional<std::string_view> other,
                            std::span<u8> room, u64 seed) {
  skipping_ = false;
  // libFuzzer starts with the same seed after a crash, and would make the same mutations again.
  Mutant made = next_mutant(parent, other, restarts_ << 32 | seed);
  // Dropping the last operations always leaves a legal case.
  while (made.text.size() > std::min(room.size(), sizeof(InFlight) - 1)) {
    Case c = std::move(made.planned.c);
    if (c.ops.size() <= 1) return 0;
    c.ops.erase(c.ops.begin() + c.ops.size() / 2, c.ops.end());
    made = Mutant({c, lower(c)});
  }
  std::ranges::copy(made.text, room.begin());
  last_ = std::move(made);
  return last_->text.size();
}

}  // namespace clstress
