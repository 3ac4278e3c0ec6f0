#pragma once

#include <string>

#include "core/schema/capability.hpp"

namespace clstress {

// Kernels that a worker builds together, once, since most drivers charge far more per build than
// per kernel. Programs are compared by address.
struct Program {
  u32 kernels;
  std::string (*name)(u32 kernel);
  // Of one kernel. Those of one program can be concatenated.
  std::string (*source)(u32 kernel);
  // Whether the device can build that kernel. Null: every one.
  bool (*suits)(const DeviceInfo& device, u32 kernel) = nullptr;
  bool opencl_c_2 = false;  // or later
  bool needs_device_queue = false;
};

struct KernelId {
  const Program* program = nullptr;
  u32 index = 0;

  auto operator<=>(const KernelId&) const = default;
  [[nodiscard]] std::string name() const { return program->name(index); }
  [[nodiscard]] std::string source() const { return program->source(index); }
};

}  // namespace clstress
