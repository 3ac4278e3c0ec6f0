#include "campaign/backlog.hpp"

namespace clstress {
namespace {

constexpr std::ptrdiff_t most_alike = 4;
constexpr double slow_seconds = 1;
constexpr double idle_seconds = 10;
constexpr std::chrono::milliseconds poll_interval{100};

}  // namespace

// No more than can be worked off by the end of the run.
std::size_t Backlog::capacity() const {
  constexpr double most = 40;
  constexpr double seconds_each = 0.4;
  const double time = context_.options.time;
  const double left = time == 0 ? HUGE_VAL : time + shrink_allowance - context_.elapsed();
  return static_cast<std::size_t>(std::clamp(left / seconds_each, 1.0, most));
}

void Backlog::add(const Likeness& likeness, Work work) {
  std::unique_lock lock(mutex_);
  items_.push_back({likeness, std::move(work)});
  while (threads_.size() < 2) threads_.emplace_back(&Backlog::serve, this, !threads_.empty());
  changed_.notify_all();
  changed_.wait(lock, [&] {
    return items_.size() < capacity() &&
           std::ranges::count(items_, likeness, &Item::likeness) < most_alike;
  });
}

// The deputy works only beside an item that is slow.
std::list<Backlog::Item>::iterator Backlog::next_for(bool deputy) {
  const auto first = items_.begin();
  if (first == items_.end() || !first->started) return deputy ? items_.end() : first;
  return seconds_since(*first->started) > slow_seconds ? std::next(first) : items_.end();
}

void Backlog::serve(bool deputy) {
  Triage triage(context_);
  Clock::time_point last_used = Clock::now();
  std::unique_lock lock(mutex_);
  while (!draining_ || !items_.empty()) {
    const auto item = next_for(deputy);
    if (item == items_.end()) {
      if (seconds_since(last_used) > idle_seconds) triage.rest();
      changed_.wait_for(lock, poll_interval);
      continue;
    }
    item->started = Clock::now();
    std::future<void> result = item->work.get_future();
    lock.unlock();
    item->work(triage);
    last_used = Clock::now();
    lock.lock();
    try {
      result.get();
    } catch (...) {
      if (!error_) error_ = std::current_exception();
    }
    items_.erase(item);
    changed_.notify_all();
  }
}

void Backlog::drain() {
  {
    const std::lock_guard lock(mutex_);
    draining_ = true;
  }
  changed_.notify_all();
  threads_.clear();
  draining_ = false;
}

void Backlog::check() {
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

}  // namespace clstress
