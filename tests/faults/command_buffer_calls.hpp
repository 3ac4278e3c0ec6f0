#pragma once

#include <CL/cl_ext.h>

#include <atomic>
#include <string_view>
#include <tuple>

// The arguments of the functions of cl_khr_command_buffer 0.9.0, in the API's order.
namespace clstress::faults {

struct CreateCommandBuffer {
  static constexpr std::string_view function = "clCreateCommandBufferKHR";
  static inline std::atomic<clCreateCommandBufferKHR_fn> driver_function;
  cl_uint queue_count;
  const cl_command_queue* queues;
  const cl_command_buffer_properties_khr* properties;
  cl_int* status;
  auto arguments() const { return std::tie(queue_count, queues, properties, status); }
};

struct RetainCommandBuffer {
  static constexpr std::string_view function = "clRetainCommandBufferKHR";
  static inline std::atomic<clRetainCommandBufferKHR_fn> driver_function;
  cl_command_buffer_khr commands;
  auto arguments() const { return std::tie(commands); }
};

struct ReleaseCommandBuffer {
  static constexpr std::string_view function = "clReleaseCommandBufferKHR";
  static inline std::atomic<clReleaseCommandBufferKHR_fn> driver_function;
  cl_command_buffer_khr commands;
  auto arguments() const { return std::tie(commands); }
};

struct EnqueueCommandBuffer {
  static constexpr std::string_view function = "clEnqueueCommandBufferKHR";
  static inline std::atomic<clEnqueueCommandBufferKHR_fn> driver_function;
  cl_uint queue_count;
  cl_command_queue* queues;
  cl_command_buffer_khr commands;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue_count, queues, commands, wait_count, wait_list, event);
  }
};

struct RecordCopy {
  static constexpr std::string_view function = "clCommandCopyBufferKHR";
  static inline std::atomic<clCommandCopyBufferKHR_fn> driver_function;
  cl_command_buffer_khr commands;
  cl_command_queue queue;
  cl_mem src;
  cl_mem dst;
  size_t src_offset;
  size_t dst_offset;
  size_t size;
  cl_uint sync_count;
  const cl_sync_point_khr* sync_list;
  cl_sync_point_khr* sync_point;
  cl_mutable_command_khr* handle;
  auto arguments() const {
    return std::tie(commands, queue, src, dst, src_offset, dst_offset, size, sync_count, sync_list,
                    sync_point, handle);
  }
};

struct RecordCopyRect {
  static constexpr std::string_view function = "clCommandCopyBufferRectKHR";
  static inline std::atomic<clCommandCopyBufferRectKHR_fn> driver_function;
  cl_command_buffer_khr commands;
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
  cl_uint sync_count;
  const cl_sync_point_khr* sync_list;
  cl_sync_point_khr* sync_point;
  cl_mutable_command_khr* handle;
  auto arguments() const {
    return std::tie(commands, queue, src, dst, src_origin, dst_origin, region, src_row_pitch,
                    src_slice_pitch, dst_row_pitch, dst_slice_pitch, sync_count, sync_list,
                    sync_point, handle);
  }
};

struct RecordFill {
  static constexpr std::string_view function = "clCommandFillBufferKHR";
  static inline std::atomic<clCommandFillBufferKHR_fn> driver_function;
  cl_command_buffer_khr commands;
  cl_command_queue queue;
  cl_mem buffer;
  const void* pattern;
  size_t pattern_size;
  size_t offset;
  size_t size;
  cl_uint sync_count;
  const cl_sync_point_khr* sync_list;
  cl_sync_point_khr* sync_point;
  cl_mutable_command_khr* handle;
  auto arguments() const {
    return std::tie(commands, queue, buffer, pattern, pattern_size, offset, size, sync_count,
                    sync_list, sync_point, handle);
  }
};

}  // namespace clstress::faults
