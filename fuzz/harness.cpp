#include "fuzz/harness.hpp"

#include <fmt/format.h>

#include "core/case/text.hpp"
#include "fuzz/feedback.hpp"
#include "props/properties.hpp"
#include "reports/prose.hpp"

namespace clstress {
namespace {

constexpr double turn_seconds = 0.1;

// libFuzzer reads this section along with any compiler-made coverage, a driver's included.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] std::array<u8, feature_count> counters;

}  // namespace

Harness::Harness(bool supervised) : property_(property_index(fuzzed_property)) {
  if (supervised) {
    link_.emplace();
  } else {
    const char* wanted = std::getenv(device_variable);
    executor_.emplace(select_device(list_devices(), wanted != nullptr ? wanted : ""), pulse_);
  }
  const bool risky = properties()[property_].risky;
  mutator_.emplace(supervised ? link_->device() : executor_->device(), risky, risky && supervised);
  if (supervised) skipping_ = take_turn().at("restarted");
}

Json Harness::take_turn() {
  Json request = link_->next_request();
  if (request.contains("detours")) request.at("detours").get_to(detours_);
  allowed_ = request.at("most");
  feedback_ = request.at("feedback");
  mutator_->shard_index = request.at("shard").at(0);
  mutator_->shard_count = request.at("shard").at(1);
  turn_start_ = Clock::now();
  return request;
}

// An input that is not a legal case counts as an empty one.
const Case& Harness::parsed(std::string_view input) {
  if (last_ && input == last_text_) return last_->c;
  try {
    scratch_ = parse_case(input, "input");
  } catch (const InputError&) {
    scratch_ = {};
  }
  return scratch_;
}

bool Harness::run_alone(const PlannedCase& planned) {
  const Verdict verdict = executor_->run(planned.plan, 1, quick_hold);
  if (verdict.status != Verdict::failed) return verdict.status == Verdict::passed;
  const Symptom& symptom = verdict.failure.symptom;
  fmt::print(stderr, "clstress: {}:{}\n{}{}", name_of(symptom.kind), symptom.detail,
             fact_lines(failure_facts(verdict.failure)), format_case(planned.c));
  std::abort();
}

bool Harness::run_supervised(std::string_view input, const PlannedCase& planned) {
  Verdict verdict;
  const bool steered = is_steered_away(detours_, planned.c, planned.plan, ++tested_);
  if (steered) {
    ++link_->tally().steered;
  } else {
    link_->announce(input, tested_);
    verdict = link_->run(planned.c, planned.plan, property_);
    --allowed_;
  }
  const bool passed = verdict.status == Verdict::passed;
  if (!passed || verdict.retire || allowed_ == 0 || seconds_since(turn_start_) > turn_seconds) {
    link_->reply(verdict);
    take_turn();
  }
  return passed && !steered && !planned.plan.disposable;
}

bool Harness::test(std::string_view input) {
  // libFuzzer gives up unless its first, empty input has some coverage.
  counters[0] = 1;
  if (!last_ || input != last_text_) {
    Case c = parsed(input);
    std::optional<Plan> plan = try_lower(c);
    if (c.ops.empty() || !plan || !mutator_->admits(c, *plan)) return input.size() <= 1;
    // As the supervisor will read it back, whatever comments or marks the file had.
    last_text_ = format_case(c);
    last_ = {std::move(c), std::move(*plan)};
    if (last_text_.size() >= sizeof(InFlight)) return false;
  }
  if (!skipping_ && !(link_ ? run_supervised(last_text_, *last_) : run_alone(*last_))) return false;
  if (feedback_) mark_features(last_->c, last_->plan, counters);
  return true;
}

std::size_t Harness::emit(PlannedCase made, std::span<u8> room) {
  skipping_ = false;
  std::string text = format_case(made.c);
  // Dropping the last operations always leaves a legal case.
  while (text.size() > std::min(room.size(), sizeof(InFlight) - 1)) {
    if (made.c.ops.size() <= 1) return 0;
    made.c.ops.erase(made.c.ops.begin() + made.c.ops.size() / 2, made.c.ops.end());
    made.plan = lower(made.c);
    text = format_case(made.c);
  }
  std::ranges::copy(text, room.begin());
  last_ = std::move(made);
  last_text_ = std::move(text);
  return last_text_.size();
}

std::size_t Harness::mutate(std::span<u8> room, std::size_t size, u64 seed) {
  return emit(mutator_->mutate(parsed({reinterpret_cast<const char*>(room.data()), size}), seed),
              room);
}

std::size_t Harness::cross(std::string_view first, std::string_view second, std::span<u8> room,
                           u64 seed) {
  const Case head = parsed(first);
  return emit(mutator_->cross(head, parsed(second), seed), room);
}

}  // namespace clstress
