#include "core/exec/device.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <algorithm>
#include <csignal>
#include <format>

#include "core/case/text.hpp"
#include "core/plan/checks.hpp"

namespace clstress {
namespace {

// Some drivers install LLVM's crash handlers as they start. Those can swallow a signal, and keep
// libFuzzer from saving the input.
class KeepSignalHandlers {
 public:
  KeepSignalHandlers() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], nullptr, &before_[i]);
  }
  KeepSignalHandlers(const KeepSignalHandlers&) = delete;
  KeepSignalHandlers& operator=(const KeepSignalHandlers&) = delete;
  ~KeepSignalHandlers() {
    for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &before_[i], nullptr);
  }

 private:
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGABRT, SIGILL,  SIGTRAP, SIGINT,
                                      SIGTERM, SIGHUP, SIGXFSZ, SIGUSR1, SIGUSR2};
  std::array<struct sigaction, signals.size()> before_{};
};

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device) {
  DeviceInfo info;
  info.name = device.getInfo<CL_DEVICE_NAME>();
  info.platform = platform.getInfo<CL_PLATFORM_NAME>();
  info.driver_version = device.getInfo<CL_DRIVER_VERSION>();
  info.version = device.getInfo<CL_DEVICE_VERSION>();
  direct_checks_at({device, info});
  info.measure(false);
  return info;
}

const Device& find_device(const std::vector<Device>& devices, std::string_view wanted) {
  const std::string needle = lower_case(wanted);
  std::vector<const Device*> fits;
  std::string listing;
  for (const Device& device : devices) {
    const DeviceInfo& info = device.info;
    if (std::to_string(info.index) == wanted) return device;
    const std::string text = lower_case(info.name + ' ' + info.platform + ' ' + info.version);
    // A short number is an index, not a stray digit of some version.
    const bool is_index =
        wanted.size() < 3 && wanted.find_first_not_of("0123456789") == wanted.npos;
    if (!is_index && text.contains(needle)) fits.push_back(&device);
    listing += std::format("\n  {}: {} ({})", info.index, printable(info.name, 200),
                           printable(info.platform, 200));
  }
  if (fits.size() == 1) return *fits.front();
  throw InputError(std::format("{} matches '{}'. The devices are:{}",
                               fits.empty() ? "no device" : "more than one device",
                               printable(wanted), listing));
}

}  // namespace

void direct_checks_at(const Device& device) {
  const cl::Platform platform(device.handle.getInfo<CL_DEVICE_PLATFORM>());
  c::device = device.handle();
  c::second_device = device.second();
  c::opencl_version = std::min(c::version_in(device.info.version.c_str()),
                               c::version_in(platform.getInfo<CL_PLATFORM_VERSION>().c_str()));
}

std::vector<Device> list_devices() {
  const KeepSignalHandlers keep;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<Device> devices;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> handles;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
    for (const cl::Device& handle : handles) {
      devices.push_back({handle, describe(platform, handle)});
      devices.back().info.index = static_cast<u32>(devices.size() - 1);
    }
  }
  if (devices.empty()) {
    throw NoDevice(
        "no OpenCL device was found. Install a driver (on Debian: apt-get install "
        "pocl-opencl-icd), or point OCL_ICD_VENDORS at its .icd file");
  }
  return devices;
}

std::vector<std::string> driver_libraries() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<std::string> libraries;
  for (const cl::Platform& platform : platforms) {
    // Every object of an installable driver starts with the address of the driver's own table.
    const auto* table = *reinterpret_cast<const cl_icd_dispatch* const*>(platform());
    Dl_info found{};
    if (dladdr(reinterpret_cast<const void*>(table->clGetPlatformInfo), &found) != 0) {
      libraries.emplace_back(found.dli_fname);
    }
  }
  return libraries;
}

Device select_device(const std::vector<Device>& devices) {
  const auto named_by = [&](const char* variable) {
    const char* wanted = std::getenv(variable);
    return wanted != nullptr && *wanted != '\0' ? &find_device(devices, wanted) : nullptr;
  };
  const Device* first = named_by(device_variables[0]);
  Device chosen = first != nullptr ? *first : devices.front();
  const Device* second = named_by(device_variables[1]);
  if (second == nullptr) return chosen;
  // A case is made for one set of limits.
  if (second->handle == chosen.handle || second->info.name != chosen.info.name ||
      second->handle.getInfo<CL_DEVICE_PLATFORM>() != chosen.handle.getInfo<CL_DEVICE_PLATFORM>()) {
    throw InputError(
        std::format("device {} cannot be the second to device {}: it must be another of the same "
                    "platform and name",
                    second->info.index, chosen.info.index));
  }
  chosen.second = second->handle;
  direct_checks_at(chosen);
  chosen.info.measure(false);
  return chosen;
}

}  // namespace clstress
