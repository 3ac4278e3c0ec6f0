#pragma once

#include <CL/opencl.hpp>
#include <stdexcept>
#include <vector>

#include "core/schema/capability.hpp"

namespace clstress {

// They select the devices of a worker, or of a fuzz target that runs on its own.
inline constexpr std::array device_variables{"CLSTRESS_DEVICE", "CLSTRESS_SECOND_DEVICE"};

struct NoDevice : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Device {
  cl::Device handle;
  DeviceInfo info;
  cl::Device second = {};  // for contexts of two devices, if the user has named one
};

// Loads the drivers, so only a worker may call it. Throws NoDevice if there are none.
std::vector<Device> list_devices();
// Checks and measures work on one device, as a reproducer does.
void direct_checks_at(const Device& device);

// The files of the drivers that the loader has found.
std::vector<std::string> driver_libraries();

// Those that the environment names, by index or by part of the device's or platform's name; the
// first if it names none. Throws InputError unless each name fits exactly one, and the two are
// alike.
Device select_device(const std::vector<Device>& devices);

}  // namespace clstress
