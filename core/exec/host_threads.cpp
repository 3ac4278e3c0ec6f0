// Runs the steps of a case's host threads side by side.
#include <map>
#include <thread>

#include "core/exec/executor.hpp"

namespace clstress {

void Executor::run_thread(std::span<const u32> steps) {
  try {
    for (; !steps.empty(); steps = steps.subspan(1)) take_step(steps.front());
  } catch (...) {
    // Other threads may be waiting for these.
    for (const u32 index : steps.subspan(1)) {
      const Step& step = plan_->steps[index];
      if (!step.sets_user_event()) continue;
      const Slot event = plan_->args_of(std::get<step::Call>(step.action)).front().index;
      clSetUserEventStatus(value<cl_event>(event), CL_COMPLETE);
      variables_[event].unset = false;
    }
    throw;
  }
}

void Executor::perform(const step::Join& join) {
  struct Thread {
    std::vector<u32> steps;
    std::exception_ptr error;
    Cursor stopped_at;
  };
  std::map<u8, Thread> threads;
  const std::span steps = plan_->steps_of(join);
  for (u32 index = join.first; const Step& step : steps) {
    threads[step.thread].steps.push_back(index++);
    // The session is not safe to add to from a thread.
    if (const auto* get = std::get_if<step::GetKernel>(&step.action))
      session_->kernel(get->kernel, pulse_);
  }

  if (std::ranges::any_of(steps, &Step::builds)) pulse_.enter(Pulse::building);
  // They spin, since a thread that is woken from sleep comes too late to overlap a short call.
  std::atomic<std::size_t> not_ready = threads.size();
  const auto body = [&](const std::stop_token& stop, Thread& thread) {
    cursor_.op = 0;  // builds its scratch space before the start
    for (--not_ready; not_ready > 0; std::this_thread::yield()) {
      if (stop.stop_requested()) return;
    }
    try {
      run_thread(thread.steps);
    } catch (...) {
      thread.error = std::current_exception();
      thread.stopped_at = std::move(cursor_);
    }
  };
  try {
    std::vector<std::jthread> running;
    running.reserve(threads.size());
    for (auto& [number, thread] : threads) running.emplace_back(body, std::ref(thread));
    for (std::jthread& thread : running) thread.join();
  } catch (const std::system_error&) {
    throw Stop{Verdict::undecided("the host could not start a thread")};
  }
  pulse_.enter(Pulse::running);

  for (auto& [number, thread] : threads) {
    if (!thread.error) continue;
    excuse_late_shortage(thread.stopped_at.saw_termination);
    cursor_ = std::move(thread.stopped_at);
    pulse_.step.store(static_cast<u32>(cursor_.step - plan_->steps.data()));
    std::rethrow_exception(thread.error);
  }
}

}  // namespace clstress
