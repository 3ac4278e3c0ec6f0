#pragma once

#include <string>

#include "core/case/field.hpp"

namespace clstress {

// What we know of a device. It travels from the worker as plain data.
struct DeviceInfo {
  u32 index = 0;
  std::string name;
  std::string platform;
  std::string driver_version;
  std::string version;
  u32 major_version = 1;  // the lower of the platform's and the device's
  u32 minor_version = 2;
  u32 address_bits = 64;
  u64 max_allocation = 128 * MiB;
  u64 global_memory = max_u64;
  u64 base_alignment = 128;  // in bytes
  u64 max_group = 256;
  std::array<u64, 3> max_local{256, 256, 256};
  u64 timer_resolution = 1;
  bool cpu = true;              // and no other type of device as well
  bool simulator = false;       // thousands of times slower at kernels, so they are kept small
  bool kernels = true;          // has a compiler, 64-bit integers and the host's byte order
  bool recompiles = false;      // builds and stores a kernel anew for each local size
  bool blocking_flush = false;  // clFlush waits for the queue, which the specification allows
  bool doubles = true;
  bool out_of_order = true;
  bool non_uniform = false;
  bool device_enqueue = false;

  // As in 21 for OpenCL 2.1.
  [[nodiscard]] u32 opencl_version() const { return major_version * 10 + minor_version; }
};

// What a case asks of a device. The model works it out without one.
struct Needs {
  bool kernels = false;
  bool doubles = false;
  bool out_of_order = false;
  bool version_2 = false;
  bool non_uniform = false;
  bool device_enqueue = false;
  bool flush_while_held = false;
  bool empty_command = false;
  u64 allocation = 0;
  u64 memory = 0;   // the most that its buffers hold at once
  u64 origins = 0;  // every sub-buffer origin, or-ed together
  u64 global_end = 0;
  u64 group = 0;
  std::array<u64, 3> local{};
  u64 timer_resolution = 0;  // at most this many nanoseconds; 0: any
  // Values that are meant to be invalid, and are so only on some devices. 0: none.
  u64 refused_origin = 0;
  u64 refused_allocation = 0;
  u64 refused_group = 0;
};

// Why the device cannot run such a case, or nothing if it can.
std::string_view lacking(const DeviceInfo& device, const Needs& needs);

}  // namespace clstress
