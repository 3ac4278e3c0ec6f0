#pragma once

#include "core/api/event/event.hpp"

namespace clstress {

inline Op wait_for(Id event) {
  Op wait(op::wait);
  wait.events = {event};
  return wait;
}

// A pause in which the profiling timer is sure to tick.
inline Op timer_pause(const DeviceInfo& device) {
  const u64 milliseconds = device[capability::timer_resolution] / 250'000 + 1;
  return Op(op::pause, {{field::milliseconds, std::min(milliseconds, field::milliseconds.max)}});
}

}  // namespace clstress
