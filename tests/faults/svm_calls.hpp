#pragma once

#include <CL/cl_icd.h>

#include <tuple>

// The arguments of the entry points for shared virtual memory, in the API's order.
namespace clstress::faults {

struct SvmAlloc {
  static constexpr auto entry = &cl_icd_dispatch::clSVMAlloc;
  cl_context context;
  cl_svm_mem_flags flags;
  size_t size;
  cl_uint alignment;
  auto arguments() const { return std::tie(context, flags, size, alignment); }
};

struct SvmFree {
  static constexpr auto entry = &cl_icd_dispatch::clSVMFree;
  cl_context context;
  void* pointer;
  auto arguments() const { return std::tie(context, pointer); }
};

struct SvmEnqueuedFree {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueSVMFree;
  cl_command_queue queue;
  cl_uint count;
  void** pointers;
  void(CL_CALLBACK* callback)(cl_command_queue, cl_uint, void**, void*);
  void* user_data;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, count, pointers, callback, user_data, wait_count, wait_list, event);
  }
};

struct SvmCopy {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueSVMMemcpy;
  cl_command_queue queue;
  cl_bool blocking;
  void* dst;
  const void* src;
  size_t size;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, blocking, dst, src, size, wait_count, wait_list, event);
  }
};

struct SvmFill {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueSVMMemFill;
  cl_command_queue queue;
  void* pointer;
  const void* pattern;
  size_t pattern_size;
  size_t size;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, pointer, pattern, pattern_size, size, wait_count, wait_list, event);
  }
};

struct SvmMap {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueSVMMap;
  cl_command_queue queue;
  cl_bool blocking;
  cl_map_flags flags;
  void* pointer;
  size_t size;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, blocking, flags, pointer, size, wait_count, wait_list, event);
  }
};

struct SetSvmArg {
  static constexpr auto entry = &cl_icd_dispatch::clSetKernelArgSVMPointer;
  cl_kernel kernel;
  cl_uint index;
  const void* pointer;
  auto arguments() const { return std::tie(kernel, index, pointer); }
};

}  // namespace clstress::faults
