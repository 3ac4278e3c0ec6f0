#pragma once

#include <map>

#include "core/exec/device.hpp"
#include "core/exec/pulse.hpp"
#include "core/kernels/kernels.hpp"

namespace clstress {

// A call of our own failed while setting up, or while building a kernel.
struct SetupError {
  std::string_view function;
  cl_int status;
  std::string log = {};
};

// What outlives a case: a context, its main queue, and the kernels built so far. Throws SetupError.
class Session {
 public:
  explicit Session(const Device& device);

  struct Kernel {
    cl::Kernel handle;
    u64 max_group;
  };
  const Kernel& kernel(KernelId id, Pulse& pulse);
  // A new kernel object, which the caller releases. Call kernel() first.
  cl_kernel fresh_kernel(KernelId id);

  [[nodiscard]] cl_context context() const { return context_(); }
  [[nodiscard]] cl_command_queue queue() const { return queue_(); }
  // Whether the context's error callback has told of a shortage since the last call.
  bool take_shortage() { return shortage_.exchange(false); }

 private:
  cl::Program build(Family family);

  const Device& device_;
  std::atomic<bool> shortage_ = false;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::DeviceCommandQueue device_queue_;
  std::array<cl::Program, family_count> programs_;
  std::map<KernelId, Kernel> kernels_;
};

}  // namespace clstress
