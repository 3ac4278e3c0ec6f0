#pragma once

#include <CL/cl_icd.h>

#include <tuple>

// The arguments of each enqueue entry point, in the API's order, as a value that a fault can edit.
namespace clstress::faults {

struct Read {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueReadBuffer;
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  size_t offset;
  size_t size;
  void* host;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer, blocking, offset, size, host, wait_count, wait_list, event);
  }
};

struct Write {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueWriteBuffer;
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  size_t offset;
  size_t size;
  const void* host;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer, blocking, offset, size, host, wait_count, wait_list, event);
  }
};

struct Copy {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueCopyBuffer;
  cl_command_queue queue;
  cl_mem src;
  cl_mem dst;
  size_t src_offset;
  size_t dst_offset;
  size_t size;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, src, dst, src_offset, dst_offset, size, wait_count, wait_list, event);
  }
};

struct Fill {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueFillBuffer;
  cl_command_queue queue;
  cl_mem buffer;
  const void* pattern;
  size_t pattern_size;
  size_t offset;
  size_t size;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer, pattern, pattern_size, offset, size, wait_count, wait_list,
                    event);
  }
};

struct ReadRect {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueReadBufferRect;
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  const size_t* buffer_origin;
  const size_t* host_origin;
  const size_t* region;
  size_t buffer_row_pitch;
  size_t buffer_slice_pitch;
  size_t host_row_pitch;
  size_t host_slice_pitch;
  void* host;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer, blocking, buffer_origin, host_origin, region, buffer_row_pitch,
                    buffer_slice_pitch, host_row_pitch, host_slice_pitch, host, wait_count,
                    wait_list, event);
  }
};

struct WriteRect {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueWriteBufferRect;
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  const size_t* buffer_origin;
  const size_t* host_origin;
  const size_t* region;
  size_t buffer_row_pitch;
  size_t buffer_slice_pitch;
  size_t host_row_pitch;
  size_t host_slice_pitch;
  const void* host;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer, blocking, buffer_origin, host_origin, region, buffer_row_pitch,
                    buffer_slice_pitch, host_row_pitch, host_slice_pitch, host, wait_count,
                    wait_list, event);
  }
};

struct CopyRect {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueCopyBufferRect;
  cl_command_queue queue;
  cl_mem src;
  cl_mem dst;
  const size_t* src_origin;
  const size_t* dst_origin;
  const size_t* region;
  size_t src_row_pitch;
  size_t src_slice_pitch;
  size_t dst_row_pitch;
  size_t dst_slice_pitch;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, src, dst, src_origin, dst_origin, region, src_row_pitch, src_slice_pitch,
                    dst_row_pitch, dst_slice_pitch, wait_count, wait_list, event);
  }
};

struct Map {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueMapBuffer;
  cl_command_queue queue;
  cl_mem buffer;
  cl_bool blocking;
  cl_map_flags flags;
  size_t offset;
  size_t size;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  cl_int* status = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer, blocking, flags, offset, size, wait_count, wait_list, event,
                    status);
  }
};

struct Unmap {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueUnmapMemObject;
  cl_command_queue queue;
  cl_mem buffer;
  void* host;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const { return std::tie(queue, buffer, host, wait_count, wait_list, event); }
};

struct Migrate {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueMigrateMemObjects;
  cl_command_queue queue;
  cl_uint buffer_count;
  const cl_mem* buffers;
  cl_mem_migration_flags flags;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer_count, buffers, flags, wait_count, wait_list, event);
  }
};

struct Launch {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueNDRangeKernel;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, kernel, dimensions, offset, global, local, wait_count, wait_list, event);
  }
};

struct Task {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueTask;
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const { return std::tie(queue, kernel, wait_count, wait_list, event); }
};

struct NativeKernel {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueNativeKernel;
  cl_command_queue queue;
  void(CL_CALLBACK* function)(void*);
  void* block;
  size_t block_size;
  cl_uint buffer_count;
  const cl_mem* buffers;
  const void** buffer_slots;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, function, block, block_size, buffer_count, buffers, buffer_slots,
                    wait_count, wait_list, event);
  }
};

struct Marker {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueMarkerWithWaitList;
  cl_command_queue queue;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const { return std::tie(queue, wait_count, wait_list, event); }
};

struct Barrier {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueBarrierWithWaitList;
  cl_command_queue queue;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const { return std::tie(queue, wait_count, wait_list, event); }
};

}  // namespace clstress::faults
