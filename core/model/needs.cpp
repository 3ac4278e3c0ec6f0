#include "core/model/needs.hpp"

namespace clstress {

std::string_view lacking(const DeviceInfo& device, const Needs& needs) {
  if (device.opencl_version() < 12) return "it is older than OpenCL 1.2";
  if (needs.kernels && !device.kernels) {
    return "it lacks a compiler, 64-bit integers or little-endian byte order";
  }
  if (needs.device_enqueue && !device.device_enqueue) return "it has no device-side enqueue";
  if (needs.doubles && !device.doubles) return "it has no double precision";
  if (needs.out_of_order && !device.out_of_order) return "it has no out-of-order queues";
  if (needs.version_2 && device.major_version < 2) return "it is older than OpenCL 2.0";
  if (needs.non_uniform && !device.non_uniform) return "it has no non-uniform work-groups";
  if (needs.flush_while_held && device.blocking_flush)
    return "its clFlush would wait for a user event";
  if (needs.empty_command && !device.cpu && device.opencl_version() < 21) {
    return "a command of no bytes is invalid before OpenCL 2.1, and may run only on a CPU";
  }
  if (needs.allocation > device.max_allocation) return "a buffer is past its allocation limit";
  if (needs.memory > device.global_memory) return "the buffers are past its global memory";
  if (needs.origins % device.base_alignment != 0) return "a sub-buffer origin is off its alignment";
  if (device.address_bits < 64 && needs.global_end >> device.address_bits != 0) {
    return "a global id is past its address width";
  }
  bool fits = needs.group <= device.max_group;
  for (std::size_t d = 0; d < 3; ++d) fits = fits && needs.local[d] <= device.max_local[d];
  if (!fits) return "a work-group is past its limit";
  if (needs.timer_resolution != 0 && device.timer_resolution > needs.timer_resolution) {
    return "its profiling timer is too coarse for the pause";
  }
  if ((needs.refused_origin != 0 && needs.refused_origin % device.base_alignment == 0) ||
      (needs.refused_allocation != 0 && needs.refused_allocation <= device.max_allocation) ||
      (needs.refused_group != 0 && needs.refused_group <= device.max_group)) {
    return "a value that is meant to be invalid is within its limits";
  }
  return {};
}

}  // namespace clstress
