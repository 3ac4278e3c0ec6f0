#pragma once

#include <CL/cl_icd.h>

#include <tuple>

// The arguments of the entry points for programs and kernels, in the API's order.
namespace clstress::faults {

struct CreateSourceProgram {
  static constexpr auto entry = &cl_icd_dispatch::clCreateProgramWithSource;
  cl_context context;
  cl_uint count;
  const char** strings;
  const size_t* lengths;
  cl_int* status;
  auto arguments() const { return std::tie(context, count, strings, lengths, status); }
};

struct CreateBinaryProgram {
  static constexpr auto entry = &cl_icd_dispatch::clCreateProgramWithBinary;
  cl_context context;
  cl_uint device_count;
  const cl_device_id* devices;
  const size_t* lengths;
  const unsigned char** binaries;
  cl_int* binary_status;
  cl_int* status;
  auto arguments() const {
    return std::tie(context, device_count, devices, lengths, binaries, binary_status, status);
  }
};

struct BuildProgram {
  static constexpr auto entry = &cl_icd_dispatch::clBuildProgram;
  cl_program program;
  cl_uint device_count;
  const cl_device_id* devices;
  const char* options;
  void(CL_CALLBACK* callback)(cl_program, void*);
  void* user_data;
  auto arguments() const {
    return std::tie(program, device_count, devices, options, callback, user_data);
  }
};

struct LinkProgram {
  static constexpr auto entry = &cl_icd_dispatch::clLinkProgram;
  cl_context context;
  cl_uint device_count;
  const cl_device_id* devices;
  const char* options;
  cl_uint input_count;
  const cl_program* inputs;
  void(CL_CALLBACK* callback)(cl_program, void*);
  void* user_data;
  cl_int* status;
  auto arguments() const {
    return std::tie(context, device_count, devices, options, input_count, inputs, callback,
                    user_data, status);
  }
};

struct GetProgramInfo {
  static constexpr auto entry = &cl_icd_dispatch::clGetProgramInfo;
  cl_program program;
  cl_uint name;
  size_t capacity;
  void* value;
  size_t* size_ret;
  auto arguments() const { return std::tie(program, name, capacity, value, size_ret); }
};

struct CreateKernel {
  static constexpr auto entry = &cl_icd_dispatch::clCreateKernel;
  cl_program program;
  const char* name;
  cl_int* status;
  auto arguments() const { return std::tie(program, name, status); }
};

struct CreateAllKernels {
  static constexpr auto entry = &cl_icd_dispatch::clCreateKernelsInProgram;
  cl_program program;
  cl_uint capacity;
  cl_kernel* kernels;
  cl_uint* count_ret;
  auto arguments() const { return std::tie(program, capacity, kernels, count_ret); }
};

struct CloneKernel {
  static constexpr auto entry = &cl_icd_dispatch::clCloneKernel;
  cl_kernel kernel;
  cl_int* status;
  auto arguments() const { return std::tie(kernel, status); }
};

struct GetWorkGroupInfo {
  static constexpr auto entry = &cl_icd_dispatch::clGetKernelWorkGroupInfo;
  cl_kernel kernel;
  cl_device_id device;
  cl_uint name;
  size_t capacity;
  void* value;
  size_t* size_ret;
  auto arguments() const { return std::tie(kernel, device, name, capacity, value, size_ret); }
};

}  // namespace clstress::faults
