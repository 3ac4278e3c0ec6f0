#pragma once

#include <string_view>
#include <vector>

#include "tests/faults/command_buffer_calls.hpp"
#include "tests/faults/helpers.hpp"

// Hooks on the functions of cl_khr_command_buffer, which an application looks up by name.
namespace clstress::faults {

inline std::vector<cl_name_version> extensions_of(cl_device_id device) {
  size_t size = 0;
  driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, nullptr, &size);
  std::vector<cl_name_version> extensions(size / sizeof(cl_name_version));
  driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION,
                         extensions.size() * sizeof(cl_name_version), extensions.data(), nullptr);
  return extensions;
}

// The extension is provisional, and its signatures differ between versions.
inline bool has_known_command_buffers(cl_platform_id platform) {
  cl_uint count = 0;
  if (driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) {
    return false;
  }
  std::vector<cl_device_id> devices(count);
  driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  bool found = false;
  for (cl_device_id device : devices) {
    for (const cl_name_version& extension : extensions_of(device)) {
      if (std::string_view(extension.name) != CL_KHR_COMMAND_BUFFER_EXTENSION_NAME) continue;
      if (extension.version != CL_MAKE_VERSION(0, 9, 0)) return false;
      found = true;
    }
  }
  return found;
}

// A chain ends in one driver, so only the first driver to offer the function is wrapped.
template <class Call>
void* wrap_lookup(GetExtensionFunction lookup, Next<GetExtensionFunction> next) {
  if (!lookup.name || lookup.name != Call::function) return next(lookup);
  void* address = call_driver(lookup);
  if (!address || !has_known_command_buffers(lookup.platform)) return address;
  using Function = decltype(Call::driver_function.load());
  const auto offered = reinterpret_cast<Function>(address);
  Function first = nullptr;
  if (!Call::driver_function.compare_exchange_strong(first, offered) && first != offered) {
    return address;
  }
  const Function wrapper = enter_chain<Call>;
  return reinterpret_cast<void*>(wrapper);
}

// The counterpart of on_each() for the calls in command_buffer_calls.hpp.
template <class... Calls, class Hook>
Installer on_command_buffer(const Hook& hook) {
  return [hook](cl_icd_dispatch& table) {
    (chain<Calls>.prepend(hook), ...);
    (on_each<GetExtensionFunction>(&wrap_lookup<Calls>)(table), ...);
  };
}

}  // namespace clstress::faults
