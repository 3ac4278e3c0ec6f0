// A loader layer that makes PoCL another kind of driver, to see where the oracles draw their lines:
// some quirks are allowed by the specification, and others lie just beyond it. Each is switched on
// by an environment variable.
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "tests/small_layer.hpp"

namespace {

std::optional<long> setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? std::nullopt : std::optional(std::stol(value));
}

void log(const std::string& line) {
  if (const char* path = std::getenv("CLSTRESS_LOG"))
    std::ofstream(path, std::ios::app) << line << '\n';
}

// Events that claim to be at least this far on.
std::map<cl_event, cl_int> claimed_status;

void install_identity() {
  table.clGetDeviceInfo = [](auto device, auto query, auto room, auto answer, auto size) {
    const cl_int status = real->clGetDeviceInfo(device, query, room, answer, size);
    if (status != CL_SUCCESS || answer == nullptr) return status;
    if (const auto type = setting("CLSTRESS_TYPE"); type && query == CL_DEVICE_TYPE) {
      *static_cast<cl_device_type*>(answer) = static_cast<cl_device_type>(*type);
    }
    if (const auto bytes = setting("CLSTRESS_MEMORY");
        bytes && query == CL_DEVICE_GLOBAL_MEM_SIZE) {
      *static_cast<cl_ulong*>(answer) = static_cast<cl_ulong>(*bytes);
    }
    if (const char* version = std::getenv("CLSTRESS_OPENCL");
        version != nullptr && query == CL_DEVICE_VERSION) {
      std::memcpy(static_cast<char*>(answer) + std::strlen("OpenCL "), version, std::strlen("1.2"));
    }
    return status;
  };
}

// What becomes of a command that PoCL has refused: another error, or a stand-in that logs whether
// it ever runs, and is given time to.
cl_int after_refusal(cl_int status, cl_command_queue queue, cl_bool blocking, cl_uint count,
                     const cl_event* list) {
  if (status == CL_SUCCESS) return status;
  if (!setting("CLSTRESS_ACCEPT"))
    return static_cast<cl_int>(setting("CLSTRESS_ERROR").value_or(status));
  log("accepted");
  if (status == CL_INVALID_EVENT_WAIT_LIST) {
    count = 0;
    list = nullptr;
  }
  status = real->clEnqueueNativeKernel(
      queue, [](void*) { log("ran"); }, nullptr, 0, 0, nullptr, nullptr, count, list, nullptr);
  real->clFlush(queue);
  if (blocking == CL_TRUE) real->clFinish(queue);
  usleep(30'000);
  return status;
}

void install_validation() {
  table.clEnqueueReadBuffer = [](auto queue, auto buffer, auto blocking, auto offset, auto size,
                                 auto host, auto count, auto list, auto event) {
    log("read in " + std::to_string(getpid()));
    if (setting("CLSTRESS_LEAVE_RESULT") && event != nullptr)
      real->clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
    return after_refusal(
        real->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, count, list, event),
        queue, blocking, count, list);
  };
  table.clEnqueueCopyBuffer = [](auto queue, auto src, auto dst, auto from, auto to, auto size,
                                 auto count, auto list, auto event) {
    if (size == 0) return real->clEnqueueMarkerWithWaitList(queue, count, list, event);
    // PoCL checks the bounds of the parent, and so would let some of these through.
    size_t room = 0;
    real->clGetMemObjectInfo(src, CL_MEM_SIZE, sizeof room, &room, nullptr);
    const cl_int status = from + size > room ? CL_INVALID_VALUE
                                             : real->clEnqueueCopyBuffer(queue, src, dst, from, to,
                                                                         size, count, list, event);
    return after_refusal(status, queue, CL_FALSE, count, list);
  };
  table.clEnqueueWriteBuffer = [](auto queue, auto buffer, auto blocking, auto offset, auto size,
                                  auto host, auto... rest) {
    if (setting("CLSTRESS_TOUCH_SOURCE")) {
      auto* first = const_cast<volatile char*>(static_cast<const char*>(host));
      *first = *first;
    }
    return real->clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, rest...);
  };
  table.clReleaseKernel = [](auto kernel) {
    log("kernel released");
    return real->clReleaseKernel(kernel);
  };
  table.clEnqueueUnmapMemObject = [](auto... arguments) {
    return setting("CLSTRESS_REFUSE_UNMAP") ? CL_INVALID_VALUE
                                            : real->clEnqueueUnmapMemObject(arguments...);
  };
  table.clCreateSubBuffer = [](auto parent, auto flags, auto type, auto region, auto status) {
    cl_mem made = real->clCreateSubBuffer(parent, flags, type, region, status);
    if (made == nullptr) *status = static_cast<cl_int>(setting("CLSTRESS_ERROR").value_or(*status));
    return made == nullptr && setting("CLSTRESS_LEAVE_RESULT") ? parent : made;
  };
  table.clCreateBuffer = [](auto context, auto flags, auto size, auto host, auto status) {
    cl_mem made = real->clCreateBuffer(context, flags, size, host, status);
    if (made != nullptr || !setting("CLSTRESS_ACCEPT")) return made;
    made = real->clCreateBuffer(context, 0, 1, nullptr, status);
    real->clSetMemObjectDestructorCallback(made, [](cl_mem, void*) { log("destroyed"); }, nullptr);
    return made;
  };
}

void(CL_CALLBACK* notify_context)(const char*, const void*, size_t, void*) = nullptr;
void* context_data = nullptr;

void install_events() {
  table.clCreateContext = [](auto properties, auto count, auto devices, auto notify, auto data,
                             auto status) {
    notify_context = notify;
    context_data = data;
    return real->clCreateContext(properties, count, devices, notify, data, status);
  };
  // The fill is enqueued, and is later terminated without having done anything.
  table.clEnqueueFillBuffer = [](auto queue, auto buffer, auto pattern, auto period, auto offset,
                                 auto size, auto count, auto list, auto event) {
    const auto end = setting("CLSTRESS_FILL_STATUS");
    if (!end)
      return real->clEnqueueFillBuffer(queue, buffer, pattern, period, offset, size, count, list,
                                       event);
    log("fill in " + std::to_string(getpid()));
    const cl_int status = real->clEnqueueMarkerWithWaitList(queue, count, list, event);
    if (event != nullptr) claimed_status[*event] = static_cast<cl_int>(*end);
    if (const char* text = std::getenv("CLSTRESS_NOTIFY");
        text != nullptr && notify_context != nullptr) {
      notify_context(text, nullptr, 0, context_data);
    }
    return status;
  };
  table.clEnqueueMarkerWithWaitList = [](auto queue, auto count, auto list, auto event) {
    const cl_int status = real->clEnqueueMarkerWithWaitList(queue, count, list, event);
    if (const auto claimed = setting("CLSTRESS_MARKER_STATUS"); claimed && event != nullptr) {
      claimed_status[*event] = static_cast<cl_int>(*claimed);
    }
    return status;
  };
  table.clGetEventInfo = [](auto event, auto query, auto room, auto answer, auto size) {
    const cl_int status = real->clGetEventInfo(event, query, room, answer, size);
    if (query == CL_EVENT_COMMAND_EXECUTION_STATUS && claimed_status.contains(event)) {
      auto& state = *static_cast<cl_int*>(answer);
      state = std::min(state, claimed_status[event]);
    }
    return status;
  };
  table.clReleaseEvent = [](auto event) {
    claimed_status.erase(event);
    return real->clReleaseEvent(event);
  };
  table.clWaitForEvents = [](auto count, auto list) {
    const cl_int status = real->clWaitForEvents(count, list);
    cl_command_type type = 0;
    real->clGetEventInfo(list[0], CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
    const bool user = type == CL_COMMAND_USER;
    if (setting(user ? "CLSTRESS_USER_WAIT_HANGS" : "CLSTRESS_WAIT_HANGS")) pause();
    if (!user && setting("CLSTRESS_WAIT_CRASHES")) std::abort();
    return static_cast<cl_int>(
        setting(user ? "CLSTRESS_USER_WAIT_RETURNS" : "CLSTRESS_WAIT_RETURNS").value_or(status));
  };
}

}  // namespace

void install_calls() {
  install_identity();
  install_validation();
  install_events();
}
