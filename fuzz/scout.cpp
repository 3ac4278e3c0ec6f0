#include "fuzz/scout.hpp"

namespace clstress {
namespace {

constexpr std::size_t lead = 32;

}  // namespace

Scout::Scout(Mutator mutator, u64 seed)
    : mutator_(std::move(mutator)),
      thread_([this, seed](const std::stop_token& stop) { work(stop, seed); }) {}

void Scout::work(const std::stop_token& stop, u64 seed) {
  while (!stop.stop_requested()) {
    Mutant made = mutator_.mutate({}, seed);
    std::unique_lock lock(mutex_);
    ready_.push_back(std::move(made));
    changed_.notify_all();
    // Waking for every case would cost a good part of what it saves.
    if (ready_.size() == lead) changed_.wait(lock, stop, [&] { return ready_.size() <= lead / 2; });
    if (new_detours_) mutator_.avoid(*std::exchange(new_detours_, std::nullopt));
  }
}

void Scout::avoid(std::vector<Trigger> detours) {
  const std::lock_guard lock(mutex_);
  new_detours_ = std::move(detours);
}

Mutant Scout::next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !ready_.empty(); });
  Mutant made = std::move(ready_.front());
  ready_.pop_front();
  if (ready_.size() == lead / 2) changed_.notify_all();
  return made;
}

}  // namespace clstress
