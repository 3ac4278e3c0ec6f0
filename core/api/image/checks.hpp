#pragma once

#include "core/plan/checks.hpp"

// Formats, queries and mapped pitches of images.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== lists_format ==*/

static inline int lists_format(cl_mem_object_type type, cl_mem_flags usage, cl_channel_order order,
                               cl_channel_type channel) {
  /* One list is usually asked about many times running. */
  static cl_image_format listed[1024];
  static cl_uint count;
  static cl_ulong list;
  if (list != (usage << 32 | type)) {
    list = usage << 32 | type;
    if (!limit(CL_DEVICE_IMAGE_SUPPORT, 0) ||
        (usage == CL_MEM_KERNEL_READ_AND_WRITE && opencl_version < 20) ||
        clGetSupportedImageFormats(context, usage, type, 1024, listed, &count) != CL_SUCCESS)
      count = 0;
  }
  for (cl_uint i = 0; i < count && i < 1024; ++i) {
    if (listed[i].image_channel_order == order && listed[i].image_channel_data_type == channel)
      return 1;
  }
  return 0;
}
/*== alignment_in_pixels ==*/

static inline cl_ulong alignment_in_pixels(cl_device_info name) {
  return limit(name, 0) ? limit(name, 0) : 1;
}
/*== expect_image_answer ==*/

static inline void expect_image_answer(cl_mem image, cl_image_info query, size_t size,
                                       cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetImageInfo(image, query, size, got.words, &got.size));
  judge_answer("clGetImageInfo", got, size, expected, ignored_bits);
}
/*== expect_sampler_answer ==*/

static inline void expect_sampler_answer(cl_sampler sampler, cl_sampler_info query, size_t size,
                                         cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetSamplerInfo(sampler, query, size, got.words, &got.size));
  judge_answer("clGetSamplerInfo", got, size, expected, ignored_bits);
}
/*== expect_row_pitch ==*/

/* No true pitch is as large as the variable is before the call. */
static inline void expect_row_pitch(size_t pitch, size_t least) {
  const int stored = pitch >> 48 == 0;
  if (stored && pitch >= least) return;
  wrong("wrong-status:map-row-pitch", "the row pitch of a mapping", text("%zu or more", least),
        stored ? text("%zu", pitch) : "nothing was stored",
        "Mapping Image Objects: the call returns the row pitch of the mapped region");
}
/*== expect_slice_pitch ==*/

/* `rows` is how many a slice has; 0 if the image has no slices. */
static inline void expect_slice_pitch(size_t pitch, size_t row_pitch, size_t width, size_t rows) {
  const int stored = pitch >> 48 == 0;
  const size_t least = rows > 1 ? rows * row_pitch : rows * width;
  if (stored && (rows ? pitch >= least : pitch == 0)) return;
  wrong("wrong-status:map-slice-pitch", "the slice pitch of a mapping",
        rows ? text("%zu or more", least) : "0", stored ? text("%zu", pitch) : "nothing was stored",
        "Mapping Image Objects: the call returns the slice pitch of the mapped region, "
        "which is zero for a 1D or 2D image");
}
/*== expect_described ==*/

/* `answers` are those of the kernel `describe`. An expected answer of 0 is not checked. */
static inline void expect_described(const void* answers, const size_t* expected) {
  const char* functions[] = {
      "get_image_width",      "get_image_height",        "get_image_depth",
      "get_image_array_size", "get_image_channel_order", "get_image_channel_data_type",
      "get_image_dim",        "get_image_dim",           "get_image_dim"};
  for (int i = 0; i < 9; ++i) {
    const cl_uint actual = ((const cl_uint*)answers)[i];
    if (expected[i] == 0 || actual == expected[i]) continue;
    wrong(text("wrong-data:%s", functions[i]), text("%s in a kernel", functions[i]),
          text("%zu", expected[i]), text("%u", actual), "OpenCL C, Built-in Image Query Functions");
  }
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
