#pragma once

#include <CL/cl_icd.h>

#include <tuple>

// The arguments of the entry points that image and sampler faults hook, in the API's order.
namespace clstress::faults {

struct CreateImage {
  static constexpr auto entry = &cl_icd_dispatch::clCreateImage;
  cl_context context;
  cl_mem_flags flags;
  const cl_image_format* format;
  const cl_image_desc* desc;
  void* host;
  cl_int* status;
  auto arguments() const { return std::tie(context, flags, format, desc, host, status); }
};

struct GetImageInfo {
  static constexpr auto entry = &cl_icd_dispatch::clGetImageInfo;
  cl_mem image;
  cl_uint name;
  size_t capacity;
  void* value;
  size_t* size_ret;
  auto arguments() const { return std::tie(image, name, capacity, value, size_ret); }
};

struct ReadImage {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueReadImage;
  cl_command_queue queue;
  cl_mem image;
  cl_bool blocking;
  const size_t* origin;
  const size_t* region;
  size_t row_pitch;
  size_t slice_pitch;
  void* host;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, image, blocking, origin, region, row_pitch, slice_pitch, host,
                    wait_count, wait_list, event);
  }
};

struct WriteImage {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueWriteImage;
  cl_command_queue queue;
  cl_mem image;
  cl_bool blocking;
  const size_t* origin;
  const size_t* region;
  size_t row_pitch;
  size_t slice_pitch;
  const void* host;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, image, blocking, origin, region, row_pitch, slice_pitch, host,
                    wait_count, wait_list, event);
  }
};

struct FillImage {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueFillImage;
  cl_command_queue queue;
  cl_mem image;
  const void* color;
  const size_t* origin;
  const size_t* region;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, image, color, origin, region, wait_count, wait_list, event);
  }
};

struct CopyImage {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueCopyImage;
  cl_command_queue queue;
  cl_mem src;
  cl_mem dst;
  const size_t* src_origin;
  const size_t* dst_origin;
  const size_t* region;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, src, dst, src_origin, dst_origin, region, wait_count, wait_list, event);
  }
};

struct CopyImageToBuffer {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueCopyImageToBuffer;
  cl_command_queue queue;
  cl_mem image;
  cl_mem buffer;
  const size_t* origin;
  const size_t* region;
  size_t offset;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, image, buffer, origin, region, offset, wait_count, wait_list, event);
  }
};

struct CopyBufferToImage {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueCopyBufferToImage;
  cl_command_queue queue;
  cl_mem buffer;
  cl_mem image;
  size_t offset;
  const size_t* origin;
  const size_t* region;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  auto arguments() const {
    return std::tie(queue, buffer, image, offset, origin, region, wait_count, wait_list, event);
  }
};

struct MapImage {
  static constexpr auto entry = &cl_icd_dispatch::clEnqueueMapImage;
  cl_command_queue queue;
  cl_mem image;
  cl_bool blocking;
  cl_map_flags flags;
  const size_t* origin;
  const size_t* region;
  size_t* row_pitch;
  size_t* slice_pitch;
  cl_uint wait_count = 0;
  const cl_event* wait_list = nullptr;
  cl_event* event = nullptr;
  cl_int* status = nullptr;
  auto arguments() const {
    return std::tie(queue, image, blocking, flags, origin, region, row_pitch, slice_pitch,
                    wait_count, wait_list, event, status);
  }
};

struct CreateSampler {
  static constexpr auto entry = &cl_icd_dispatch::clCreateSampler;
  cl_context context;
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
  cl_int* status;
  auto arguments() const { return std::tie(context, normalized, addressing, filter, status); }
};

struct CreateSamplerWithProperties {
  static constexpr auto entry = &cl_icd_dispatch::clCreateSamplerWithProperties;
  cl_context context;
  const cl_sampler_properties* properties;
  cl_int* status;
  auto arguments() const { return std::tie(context, properties, status); }
};

struct ReleaseSampler {
  static constexpr auto entry = &cl_icd_dispatch::clReleaseSampler;
  cl_sampler sampler;
  auto arguments() const { return std::tie(sampler); }
};

struct ReleaseKernel {
  static constexpr auto entry = &cl_icd_dispatch::clReleaseKernel;
  cl_kernel kernel;
  auto arguments() const { return std::tie(kernel); }
};

}  // namespace clstress::faults
