#pragma once

#include <map>

#include "core/exec/binary_store.hpp"
#include "core/exec/device.hpp"
#include "core/exec/pulse.hpp"
#include "core/plan/check_support.hpp"

namespace clstress {

// What outlives a case: a context, its main queue, and the kernels built so far. Throws CallFailed.
class Session {
 public:
  Session(const Device& device, BinaryStore binaries);
  // In a context that a case has made.
  Session(const Device& device, BinaryStore binaries, cl_context context, cl_command_queue queue)
      : device_(device), binaries_(binaries), context_(context, true), queue_(queue, true) {}

  struct Kernel {
    cl::Kernel handle;
    u64 max_group;
  };
  const Kernel& kernel(KernelId id, Pulse& pulse);
  // A new kernel object, which the caller releases. Call kernel() first.
  cl_kernel fresh_kernel(KernelId id);

  [[nodiscard]] cl_context context() const { return context_(); }
  [[nodiscard]] cl_command_queue queue() const { return queue_(); }

 private:
  cl::Program build(const Program& program);
  cl::Program from_source(const std::string& source);
  cl::Program from_binary(const std::string& binary);

  const Device& device_;
  BinaryStore binaries_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::DeviceCommandQueue device_queue_;
  std::map<const Program*, cl::Program> programs_;
  std::map<KernelId, Kernel> kernels_;
};

}  // namespace clstress
