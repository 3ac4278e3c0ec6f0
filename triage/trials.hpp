#pragma once

#include <cmath>

#include "core/api/event/simpler.hpp"
#include "core/reduce/causes.hpp"
#include "core/worker/case_runner.hpp"
#include "triage/incident.hpp"

namespace clstress {

// All that triage takes from outside, so that a test can script it.
struct TriageSetting {
  CaseRunner& runner;
  DeviceInfo device;
  double timeout;
  std::function<double()> now;  // in seconds
  std::function<bool()> must_stop;
  // Called when nothing is left to do but wait out a hang.
  std::function<void()> on_waiting = [] {};
};

// Runs cases for the triage of one failure, within its time, and counts the runs.
class Trials {
 public:
  explicit Trials(TriageSetting setting) : setting_(std::move(setting)), started_(setting_.now()) {}

  // Repeats the case until it fails, or the count or the time is up. `executions` in the verdict is
  // the total. A stall is a provisional failure.
  Verdict run(const Case& c, const Plan& plan, u64 repeat, double seconds = HUGE_VAL);
  Verdict run(const PlannedCase& planned, u64 repeat, double seconds = HUGE_VAL) {
    return run(planned.c, planned.plan, repeat, seconds);
  }
  // In a fresh worker, with the whole time-out.
  Verdict run_patiently(const PlannedCase& planned, u64 repeat);
  // Replaces the specimen with the first rewrite that bears the theory out.
  bool test(Theory theory, Specimen& specimen, u64 attempts = 1);

  void refresh() const { setting_.runner.refresh(); }
  [[nodiscard]] bool is_spoiled() const { return setting_.runner.is_spoiled(); }
  [[nodiscard]] const TriageSetting& setting() const { return setting_; }
  [[nodiscard]] double seconds() const { return setting_.now() - started_; }
  [[nodiscard]] bool out_of_time() const;

  // A hang is met in run after run, so each gets little patience.
  bool expects_hang = false;
  // Multiplies the patience, once a case has been taken for stuck that was only slow.
  double slowness = 1;
  // The latest valid case that gave wrong data.
  std::optional<PlannedCase> wrong_data;
  u64 requests = 0;
  u64 executions = 0;

 private:
  Verdict ask(const Case& c, const Plan& plan, u64 repeat, Patience patience);

  TriageSetting setting_;
  double started_;
  bool cancelled_ = false;
};

}  // namespace clstress
