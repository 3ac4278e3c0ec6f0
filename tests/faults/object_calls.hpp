#pragma once

#include <CL/cl_icd.h>

#include <tuple>

// The arguments of the entry points that enqueue nothing, in the API's order.
namespace clstress::faults {

struct CreateBuffer {
  static constexpr auto entry = &cl_icd_dispatch::clCreateBuffer;
  cl_context context;
  cl_mem_flags flags;
  size_t size;
  void* host;
  cl_int* status;
  auto arguments() const { return std::tie(context, flags, size, host, status); }
};

struct CreateSubBuffer {
  static constexpr auto entry = &cl_icd_dispatch::clCreateSubBuffer;
  cl_mem parent;
  cl_mem_flags flags;
  cl_buffer_create_type type;
  const void* info;
  cl_int* status;
  auto arguments() const { return std::tie(parent, flags, type, info, status); }
};

struct RetainBuffer {
  static constexpr auto entry = &cl_icd_dispatch::clRetainMemObject;
  cl_mem buffer;
  auto arguments() const { return std::tie(buffer); }
};

struct ReleaseBuffer {
  static constexpr auto entry = &cl_icd_dispatch::clReleaseMemObject;
  cl_mem buffer;
  auto arguments() const { return std::tie(buffer); }
};

struct GetBufferInfo {
  static constexpr auto entry = &cl_icd_dispatch::clGetMemObjectInfo;
  cl_mem buffer;
  cl_uint name;
  size_t capacity;
  void* value;
  size_t* size_ret;
  auto arguments() const { return std::tie(buffer, name, capacity, value, size_ret); }
};

struct SetDestructor {
  static constexpr auto entry = &cl_icd_dispatch::clSetMemObjectDestructorCallback;
  cl_mem buffer;
  void(CL_CALLBACK* callback)(cl_mem, void*);
  void* user_data;
  auto arguments() const { return std::tie(buffer, callback, user_data); }
};

struct SetArg {
  static constexpr auto entry = &cl_icd_dispatch::clSetKernelArg;
  cl_kernel kernel;
  cl_uint index;
  size_t size;
  const void* value;
  auto arguments() const { return std::tie(kernel, index, size, value); }
};

struct ReleaseQueue {
  static constexpr auto entry = &cl_icd_dispatch::clReleaseCommandQueue;
  cl_command_queue queue;
  auto arguments() const { return std::tie(queue); }
};

struct Flush {
  static constexpr auto entry = &cl_icd_dispatch::clFlush;
  cl_command_queue queue;
  auto arguments() const { return std::tie(queue); }
};

struct Finish {
  static constexpr auto entry = &cl_icd_dispatch::clFinish;
  cl_command_queue queue;
  auto arguments() const { return std::tie(queue); }
};

struct Wait {
  static constexpr auto entry = &cl_icd_dispatch::clWaitForEvents;
  cl_uint wait_count;
  const cl_event* wait_list;
  auto arguments() const { return std::tie(wait_count, wait_list); }
};

struct SetUserEvent {
  static constexpr auto entry = &cl_icd_dispatch::clSetUserEventStatus;
  cl_event event;
  cl_int status;
  auto arguments() const { return std::tie(event, status); }
};

struct SetEventCallback {
  static constexpr auto entry = &cl_icd_dispatch::clSetEventCallback;
  cl_event event;
  cl_int status;
  void(CL_CALLBACK* callback)(cl_event, cl_int, void*);
  void* user_data;
  auto arguments() const { return std::tie(event, status, callback, user_data); }
};

struct ReleaseEvent {
  static constexpr auto entry = &cl_icd_dispatch::clReleaseEvent;
  cl_event event;
  auto arguments() const { return std::tie(event); }
};

struct GetEventInfo {
  static constexpr auto entry = &cl_icd_dispatch::clGetEventInfo;
  cl_event event;
  cl_uint name;
  size_t capacity;
  void* value;
  size_t* size_ret;
  auto arguments() const { return std::tie(event, name, capacity, value, size_ret); }
};

struct GetProfilingInfo {
  static constexpr auto entry = &cl_icd_dispatch::clGetEventProfilingInfo;
  cl_event event;
  cl_uint name;
  size_t capacity;
  void* value;
  size_t* size_ret;
  auto arguments() const { return std::tie(event, name, capacity, value, size_ret); }
};

struct GetExtensionFunction {
  static constexpr auto entry = &cl_icd_dispatch::clGetExtensionFunctionAddressForPlatform;
  cl_platform_id platform;
  const char* name;
  auto arguments() const { return std::tie(platform, name); }
};

}  // namespace clstress::faults
