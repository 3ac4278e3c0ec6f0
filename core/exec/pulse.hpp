#pragma once

#include <atomic>

#include "core/schema/field.hpp"

namespace clstress {

// Where the executor is, for a supervisor that watches through shared memory.
struct Pulse {
  // Clearing up: after an earlier case that stopped early, before the plan in flight has begun.
  enum Phase : u32 { idle, running, building, awaiting_callback, clearing_up, exiting };

  std::atomic<u64> beats = 0;  // one per execution and per program build
  std::atomic<u32> phase = idle;
  std::atomic<u32> step = 0;
  std::atomic<u64> executions = 0;  // of a repeated case
  // Of the plan in flight.
  std::atomic<u64> work = 0;
  std::atomic<u64> work_items = 0;
  std::atomic<u64> paused = 0;

  void enter(Phase next) {
    phase.store(next, std::memory_order_relaxed);
    beats.store(beats.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
};

}  // namespace clstress
