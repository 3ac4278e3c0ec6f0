#pragma once

#include <CL/opencl.hpp>
#include <stdexcept>
#include <vector>

#include "core/schema/capability.hpp"

namespace clstress {

struct NoDevice : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Device {
  cl::Device handle;
  DeviceInfo info;
};

// Loads the drivers, so only a worker may call it. Throws NoDevice if there are none.
std::vector<Device> list_devices();
// Checks and measures work on one device, as a reproducer does.
void direct_checks_at(const Device& device);

// The files of the drivers that the loader has found.
std::vector<std::string> driver_libraries();

// By index, or by part of the device's or platform's name; the first if `wanted` is empty.
// Throws InputError unless exactly one fits.
Device select_device(const std::vector<Device>& devices, std::string_view wanted);

}  // namespace clstress
