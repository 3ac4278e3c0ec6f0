#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "core/schema/field.hpp"

namespace clstress {

inline constexpr u64 guard_bytes = 128;

// Host memory for one transfer. All of it but `size` bytes at data() is poison.
struct HostBlock {
  struct Unmap {
    u64 capacity;
    void operator()(u8* start) const;
  };
  std::unique_ptr<u8, Unmap> base;
  u64 poisoned = 0;  // pages past this are untouched, and cost nothing
  u64 offset = 0;
  u64 size = 0;
  // Cleared by the destructor callback of the buffer that uses this memory.
  std::atomic<bool> lent = false;
  bool read_only = false;

  void protect(bool on);
  [[nodiscard]] u8* data() const { return base.get() + offset; }
  [[nodiscard]] u64 capacity() const { return base.get_deleter().capacity; }
};

// Reuses host memory between cases. Idle blocks hold nothing but poison, so one pass both
// overwrites what the driver has handed back and prepares guards and gaps for the next use.
class HostPool {
 public:
  // Throws std::bad_alloc.
  std::unique_ptr<HostBlock> take(u64 size, u64 skew);
  // The guards must be intact.
  void give_back(std::unique_ptr<HostBlock> block);

 private:
  std::array<std::vector<std::unique_ptr<HostBlock>>, 64> idle_;  // by log2 of the capacity
  std::deque<std::unique_ptr<HostBlock>> lent_;
  u64 idle_bytes_ = 0;
};

}  // namespace clstress
