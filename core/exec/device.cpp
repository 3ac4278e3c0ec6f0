#include "core/exec/device.hpp"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "core/case/text.hpp"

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

// The numbers in "OpenCL 3.0 and more".
std::pair<u32, u32> version_of(const std::string& text) {
  if (text.size() < 10) return {1, 0};
  return {static_cast<u32>(text[7] - '0'), static_cast<u32>(text[9] - '0')};
}

template <typename T>
T ask(const cl::Device& device, cl_device_info name) {
  T value{};
  device.getInfo(name, &value);
  return value;
}

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device) {
  DeviceInfo info;
  info.name = device.getInfo<CL_DEVICE_NAME>();
  info.platform = platform.getInfo<CL_PLATFORM_NAME>();
  info.driver_version = device.getInfo<CL_DRIVER_VERSION>();
  info.version = device.getInfo<CL_DEVICE_VERSION>();
  std::tie(info.major_version, info.minor_version) =
      std::min(version_of(info.version), version_of(platform.getInfo<CL_PLATFORM_VERSION>()));
  info.address_bits = device.getInfo<CL_DEVICE_ADDRESS_BITS>();
  info.max_allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.global_memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.base_alignment = std::max<u64>(device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, 1);
  info.max_group = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  auto local = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  local.resize(3, 1);
  std::ranges::copy(local, info.max_local.begin());
  info.timer_resolution = device.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>();
  info.cpu = (device.getInfo<CL_DEVICE_TYPE>() & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}) ==
             CL_DEVICE_TYPE_CPU;
  info.simulator = info.blocking_flush = info.platform == "Oclgrind";
  info.recompiles = info.platform == "Portable Computing Language";

  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  const auto has = [&](std::string_view name) {
    return extensions.find(name) != std::string::npos;
  };
  const bool full = device.getInfo<CL_DEVICE_PROFILE>() == "FULL_PROFILE";
  info.kernels = device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 &&
                 device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != 0 && (full || has("cles_khr_int64"));
  info.doubles = has("cl_khr_fp64");
  info.out_of_order = (ask<cl_command_queue_properties>(device, CL_DEVICE_QUEUE_PROPERTIES) &
                       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  info.non_uniform = info.device_enqueue = info.major_version == 2;
  if (info.major_version >= 3) {
    info.non_uniform = ask<cl_bool>(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0;
    info.device_enqueue = ask<cl_bitfield>(device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES) != 0;
  }
  return info;
}

}  // namespace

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

Device select_device(const std::vector<Device>& devices, std::string_view wanted) {
  if (wanted.empty()) return devices.front();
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
    if (!is_index && text.find(needle) != std::string::npos) fits.push_back(&device);
    listing += fmt::format("\n  {}: {} ({})", info.index, printable(info.name, 200),
                           printable(info.platform, 200));
  }
  if (fits.size() == 1) return *fits.front();
  throw InputError(fmt::format("{} matches '{}'. The devices are:{}",
                               fits.empty() ? "no device" : "more than one device",
                               printable(wanted), listing));
}

}  // namespace clstress
