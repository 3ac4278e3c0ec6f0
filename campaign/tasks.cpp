#include "campaign/tasks.hpp"

#include <utility>

namespace clstress {

void Tasks::start(std::function<void()> work, std::function<void()> at_end) {
  const auto thread = threads_.emplace(threads_.end());
  *thread =
      std::jthread([this, thread, work = std::move(work), at_end = std::move(at_end)]() mutable {
        std::exception_ptr error;
        try {
          std::exchange(work, {})();
        } catch (...) {
          error = std::current_exception();
        }
        post(std::packaged_task<void()>(
            [this, thread, error = std::move(error), at_end = std::move(at_end)] {
              threads_.erase(thread);
              if (error) on_error_(error);
              at_end();
            }));
      });
}

void Tasks::post(std::packaged_task<void()> call) {
  const std::lock_guard lock(mutex_);
  calls_.push_back(std::move(call));
  arrived_.notify_one();
}

void Tasks::serve(Clock::duration longest) {
  std::unique_lock lock(mutex_);
  arrived_.wait_for(lock, longest, [&] { return !calls_.empty(); });
  auto calls = std::exchange(calls_, {});
  lock.unlock();
  for (auto& call : calls) call();
}

}  // namespace clstress
