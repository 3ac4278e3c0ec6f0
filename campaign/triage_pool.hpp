#pragma once

#include <list>

#include "campaign/context.hpp"
#include "campaign/store.hpp"
#include "campaign/tasks.hpp"

namespace clstress {

// Failures that one bug is likely to explain together.
bool are_alike(const Failure& a, const Failure& b);

// Triages the store's pending failures beside the search, on a bounded number of workers and most
// serious first. All but its jobs run on the store's thread.
class TriagePool {
 public:
  TriagePool(const Context& context, Store& store, Tasks& tasks);

  // Starts whatever can start.
  void schedule();
  // Offers a repeat that the bug's triggers do not account for. Shrinking it teaches steering, and
  // changes no verdict, so it is done only while the search goes on.
  void offer_audit(std::size_t bug, std::shared_ptr<const Incident> incident);
  // No audit starts or goes on after this.
  void end_audits();
  // Jobs give up, and keep what they have.
  void stop() { stopping_ = true; }

 private:
  struct Job {
    Store::Ticket ticket;  // 0 for an audit
    std::shared_ptr<const Incident> incident;
    double started;
    bool waiting = false;  // it is only waiting out a hang, which takes no processor
  };

  [[nodiscard]] bool can_start(const Incident& incident, double now) const;
  void start(Store::Ticket ticket, std::shared_ptr<const Incident> incident, bool audit);

  const Context& context_;
  Store& store_;
  Tasks& tasks_;
  std::size_t slots_;
  std::list<Job> jobs_;
  std::deque<std::shared_ptr<const Incident>> audits_;
  std::map<std::size_t, u64> audits_offered_;  // by bug
  std::map<std::string, u64> started_;         // by symptom
  // Kept between jobs, since their workers are warm.
  std::vector<std::shared_ptr<Runner>> idle_runners_;
  double last_busy_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> auditing_ = true;
};

}  // namespace clstress
