#include "core/worker/crash_trap.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace clstress {
namespace {

Crash* record = nullptr;
pid_t worker = 0;
std::atomic<bool> exit_is_ours = false;

void stop_for_backtrace(int wait_status) {
  // A process that the driver forks inherits the trap, but its end is the driver's own business.
  if (getpid() != worker) return;
  static std::atomic_flag taken;
  if (!taken.test_and_set()) {
    record->wait_status = wait_status;
    record->thread = gettid();
  }
  // This returns only if someone other than the supervisor lets the process continue.
  raise(SIGSTOP);
}

void on_fatal_signal(int number) {
  stop_for_backtrace(W_EXITCODE(0, number));
  std::signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

void trap_crashes(Crash& crash) {
  record = &crash;
  worker = getpid();
  // The handler needs a stack of its own when the main thread's has overflowed.
  static std::array<char, 128 * KiB> spare_stack;
  const stack_t stack{spare_stack.data(), 0, spare_stack.size()};
  sigaltstack(&stack, nullptr);
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, SIGSYS}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    // A sanitizer's handler tells more than ours.
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK;
    sigaction(number, &action, nullptr);
  }
  on_exit(
      [](int status, void*) {
        if (!exit_is_ours) stop_for_backtrace(W_EXITCODE(status & 0xFF, 0));
      },
      nullptr);
}

void exit_in_order() {
  exit_is_ours = true;
  std::exit(0);
}

}  // namespace clstress
