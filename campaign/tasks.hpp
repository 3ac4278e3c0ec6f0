#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <thread>

#include "core/worker/watchdog.hpp"

namespace clstress {

// The threads of a run, and their way to the one thread that owns its state. That thread starts
// tasks and serves them, and must do so until none is left.
class Tasks {
 public:
  // `on_error` is given what a task throws, on the owner's thread.
  explicit Tasks(std::function<void(const std::exception_ptr&)> on_error)
      : on_error_(std::move(on_error)) {}

  // Runs `work` on a thread of its own, and then `at_end` on the owner's, however the work ended.
  void start(std::function<void()> work, std::function<void()> at_end);
  // Does the calls that have come, or that come first within this long.
  void serve(Clock::duration longest);
  [[nodiscard]] bool any() const { return !threads_.empty(); }

  // For a task: has the owner do this, and waits for the result. What it throws is thrown here.
  template <typename Work>
  auto call(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    post(std::packaged_task<void()>(std::move(task)));
    return result.get();
  }

 private:
  void post(std::packaged_task<void()> call);

  std::function<void(const std::exception_ptr&)> on_error_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::packaged_task<void()>> calls_;
  std::list<std::jthread> threads_;
};

}  // namespace clstress
