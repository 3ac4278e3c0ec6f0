#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "campaign/triage.hpp"

namespace clstress {

// The failures of one lane that wait to be looked into. They are taken one at a time, since each
// may explain those behind it; but one that is slow does not hold up the rest.
class Backlog {
 public:
  using Likeness = std::pair<Symptom, std::optional<Trigger>>;
  using Work = std::packaged_task<void(Triage&)>;

  explicit Backlog(Context& context) : context_(context) {}
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog() { drain(); }

  // Returns once there is room for another.
  void add(const Likeness& likeness, Work work);
  // Waits until all is done, and ends the workers.
  void drain();
  // Throws what any work has thrown.
  void check();

 private:
  struct Item {
    Likeness likeness;
    Work work;
    std::optional<Clock::time_point> started = {};
  };

  [[nodiscard]] std::size_t capacity() const;
  std::list<Item>::iterator next_for(bool deputy);
  void serve(bool deputy);

  Context& context_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Item> items_;
  std::exception_ptr error_;
  bool draining_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace clstress
