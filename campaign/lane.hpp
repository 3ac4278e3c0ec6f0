#pragma once

#include <set>

#include "campaign/supervisor.hpp"

namespace clstress {

// One thread's series of workers. They run cases on their own, and stop to report each that does
// not pass.
class Lane {
 public:
  using Advance = std::function<void(std::optional<u64>)>;

  Lane(Supervisor& supervisor, Launch launch, std::size_t lane_number);

  // Asks for a turn of searching, and reports it. `advance` runs on the store's thread along with
  // that, so that a checkpoint never passes a failure that is not on disk. It is given the position
  // to go on from, unless the turn started no case.
  void search(Json request, const Advance& advance);
  // Runs one case with the whole time-out, and counts it. A failure comes back unreported.
  std::variant<Incident, Verdict> run(PlannedCase planned, u64 least_runs = 1);
  // Waits while triage is far behind.
  void keep_pace(const Failure& latest);

  Supervisor& supervisor;
  const std::size_t number;
  Runner runner;

 private:
  // The case that the worker started last, with those before it.
  Incident latest_case(u64 journal_length);
  std::function<std::vector<Case>(std::size_t)> history(std::vector<std::string> entries) const;
  Verdict run_alone(const PlannedCase& planned);
  void run_apart(const std::string& entry, std::size_t property, const Advance& advance);
  void watch(Incident& incident, u64 journal_length);
  // On the store's thread.
  void count(const Tally& tally, const Verdict& verdict);
  // Replaces a worker that has grown too much, or that gives no verdicts.
  void check_health(const Verdict& verdict);

  Context& context_;
  // For the cases that a worker hands over.
  std::unique_ptr<Lane> for_single_cases_;
  std::unique_ptr<Lane> for_kernels_;
  bool started_ = false;
  std::vector<Trigger> detours_;       // to send with the next request
  std::vector<Trigger> sent_detours_;  // that the worker has
  // Entries of the journal that failed or were handed over, and would end a joined case early.
  std::set<std::string> not_history_;
  double restart_cost_ = 0;
  // Grows when a case that looked stuck turns out to have been slow. Its watcher outlives the lane.
  std::shared_ptr<std::atomic<double>> slowness_ = std::make_shared<std::atomic<double>>(1);
  u64 baseline_bytes_ = 0;
  Clock::time_point last_measured_;
  u64 inconclusive_in_a_row_ = 0;
  u64 workers_killed_ = 0;
};

}  // namespace clstress
