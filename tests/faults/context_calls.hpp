#pragma once

#include <CL/cl_icd.h>

#include <tuple>

// The arguments of the entry points for contexts and queue creation, in the API's order.
namespace clstress::faults {

struct CreateContext {
  static constexpr auto entry = &cl_icd_dispatch::clCreateContext;
  const cl_context_properties* properties;
  cl_uint device_count;
  const cl_device_id* devices;
  void(CL_CALLBACK* callback)(const char*, const void*, size_t, void*);
  void* user_data;
  cl_int* status;
  auto arguments() const {
    return std::tie(properties, device_count, devices, callback, user_data, status);
  }
};

struct CreateContextFromType {
  static constexpr auto entry = &cl_icd_dispatch::clCreateContextFromType;
  const cl_context_properties* properties;
  cl_device_type type;
  void(CL_CALLBACK* callback)(const char*, const void*, size_t, void*);
  void* user_data;
  cl_int* status;
  auto arguments() const { return std::tie(properties, type, callback, user_data, status); }
};

struct RetainContext {
  static constexpr auto entry = &cl_icd_dispatch::clRetainContext;
  cl_context context;
  auto arguments() const { return std::tie(context); }
};

struct ReleaseContext {
  static constexpr auto entry = &cl_icd_dispatch::clReleaseContext;
  cl_context context;
  auto arguments() const { return std::tie(context); }
};

struct SetContextDestructor {
  static constexpr auto entry = &cl_icd_dispatch::clSetContextDestructorCallback;
  cl_context context;
  void(CL_CALLBACK* callback)(cl_context, void*);
  void* user_data;
  auto arguments() const { return std::tie(context, callback, user_data); }
};

struct CreateQueue {
  static constexpr auto entry = &cl_icd_dispatch::clCreateCommandQueue;
  cl_context context;
  cl_device_id device;
  cl_command_queue_properties properties;
  cl_int* status;
  auto arguments() const { return std::tie(context, device, properties, status); }
};

struct CreateQueueWithProperties {
  static constexpr auto entry = &cl_icd_dispatch::clCreateCommandQueueWithProperties;
  cl_context context;
  cl_device_id device;
  const cl_queue_properties* properties;
  cl_int* status;
  auto arguments() const { return std::tie(context, device, properties, status); }
};

}  // namespace clstress::faults
