#pragma once

#include "core/model/command.hpp"

// What becomes of the host memory of a read or write once the command is enqueued.
namespace clstress {

struct HostMemory {
  Slot slot;
  u64 size;
};

// An invalid call may name any size; it is given room for what a careless driver might touch.
inline HostMemory host_memory(Model& m, const Buffer& buffer, u64 size, u64 skew) {
  const u64 room = m.flawless() ? size : std::min({size, buffer.size + 4 * KiB, 64 * MiB});
  return {m.allocate(room, skew), room};
}

// A blocking write hands its source back at once, but is not taken as proof of completion: older
// revisions promise only that the source was captured.
inline void after_write(Model& m, const Command& command, HostMemory host, bool blocking) {
  if (blocking) {
    m.emit(step::Free{host.slot});
  } else {
    m.defer({command.stamp(), {}, host.slot, host.size});
  }
}

inline void after_read(Model& m, const Command& command, HostMemory host, bool blocking,
                       const step::Expect& expect) {
  m.defer({command.stamp(), expect, host.slot, host.size});
  if (blocking) m.observe(command.past());
}

}  // namespace clstress
