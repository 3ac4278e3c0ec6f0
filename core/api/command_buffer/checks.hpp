#pragma once

#include <CL/cl_ext.h>

#include "core/plan/checks.hpp"

// The calls of cl_khr_command_buffer as version 1.0 has them. Each passes its arguments on in the
// form that the driver's version takes.
// NOLINTBEGIN(modernize-*, bugprone-macro-parentheses)
namespace clstress::c {
/*== extension_revision ==*/

/* 96 for version 0.9.6 and 100 for 1.0. It is 0 if the device lacks the extension, or has a version
   whose calls we do not know. */
static inline int extension_revision(const char* name) {
  static cl_name_version all[512];
  size_t size = 0;
  if (opencl_version < 30 || clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof all,
                                             all, &size) != CL_SUCCESS)
    return 0;
  for (size_t i = 0; i < size / sizeof *all; ++i) {
    const cl_version version = all[i].version;
    if (strcmp(all[i].name, name) != 0) continue;
    if (version >= CL_MAKE_VERSION(0, 9, 0) && version <= CL_MAKE_VERSION(0, 9, 8))
      return 90 + (int)CL_VERSION_PATCH(version);
    return CL_VERSION_MAJOR(version) == 1 && CL_VERSION_MINOR(version) == 0 ? 100 : 0;
  }
  return 0;
}
/*== command_buffer_revision ==*/

#ifndef cl_khr_command_buffer
#define CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR 0x12A9
#define CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR 0x12AA
#define CL_COMMAND_BUFFER_FLAGS_KHR 0x1293
#define CL_COMMAND_BUFFER_QUEUES_KHR 0x1294
#define CL_COMMAND_BUFFER_STATE_KHR 0x1297
#define CL_COMMAND_COMMAND_BUFFER_KHR 0x12A8
#define CL_INVALID_COMMAND_BUFFER_KHR (-1138)
#define CL_INVALID_SYNC_POINT_WAIT_LIST_KHR (-1139)
#endif

static inline int command_buffer_revision(void) {
  static cl_device_id asked;
  static int revision;
  if (asked != device) revision = extension_revision("cl_khr_command_buffer");
  asked = device;
  return revision;
}
/*== has_command_buffers ==*/

/* On queues that need no particular property. */
static inline int has_command_buffers(void) {
  return command_buffer_revision() &&
         !limit(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, 0);
}
/*== records_out_of_order ==*/

static inline int records_out_of_order(void) {
  enum { SUPPORTED_QUEUE_PROPERTIES = 0x129A, OLD_OUT_OF_ORDER_CAPABILITY = 8 };
  if (!command_buffer_revision()) return 0;
  return (command_buffer_revision() >= 96
              ? limit(SUPPORTED_QUEUE_PROPERTIES, 0) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
              : limit(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, 0) &
                    OLD_OUT_OF_ORDER_CAPABILITY) != 0;
}
/*== enqueues_while_pending ==*/

/* From 0.9.8 every device does, as long as the runs are ordered. */
static inline int enqueues_while_pending(void) {
  enum { SIMULTANEOUS_USE_CAPABILITY = 4 };
  return command_buffer_revision() >= 98 ||
         (command_buffer_revision() &&
          limit(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, 0) & SIMULTANEOUS_USE_CAPABILITY);
}
/*== can_update ==*/

enum { GLOBAL_SIZE_FIELD = 2, ARGUMENTS_FIELD = 8 };

/* Before 0.9.2 the call that updates had other parameters. */
static inline int can_update(cl_ulong field) {
  enum { MUTABLE_DISPATCH_CAPABILITIES = 0x12B0 };
  return extension_revision("cl_khr_command_buffer_mutable_dispatch") >= 92 &&
         limit(MUTABLE_DISPATCH_CAPABILITIES, 0) & field;
}
/*== ENTRY_POINT ==*/

static inline void* entry_point(const char* name) {
  void* found =
      clGetExtensionFunctionAddressForPlatform((cl_platform_id)limit(CL_DEVICE_PLATFORM, 0), name);
  if (!found) {
    wrong(text("wrong-status:%s-is-missing", name), text("the address of %s", name), "a function",
          "NULL",
          "Getting OpenCL API Extension Function Pointers: a listed extension has its functions");
  }
  return found;
}
#define ENTRY_POINT(result, name, ...) ((result(CL_API_CALL*)(__VA_ARGS__))entry_point(#name))
/*== create_command_buffer ==*/

static inline void* create_command_buffer(cl_command_queue queue, int simultaneous, int updatable,
                                          cl_int* result) {
  enum { SIMULTANEOUS_USE = 1, MUTABLE = 2 };
  cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, 0, 0};
  if (simultaneous && command_buffer_revision() < 98) properties[1] |= SIMULTANEOUS_USE;
  if (updatable) properties[1] |= MUTABLE;
  return ENTRY_POINT(void*, clCreateCommandBufferKHR, cl_uint, const cl_command_queue*,
                     const cl_properties*,
                     cl_int*)(1, &queue, properties[1] ? properties : NULL, result);
}
/*== clFinalizeCommandBufferKHR ==*/

static inline cl_int clFinalizeCommandBufferKHR(void* buffer) {
  return ENTRY_POINT(cl_int, clFinalizeCommandBufferKHR, void*)(buffer);
}
/*== clRetainCommandBufferKHR ==*/

static inline cl_int clRetainCommandBufferKHR(void* buffer) {
  return ENTRY_POINT(cl_int, clRetainCommandBufferKHR, void*)(buffer);
}
/*== clReleaseCommandBufferKHR ==*/

static inline cl_int clReleaseCommandBufferKHR(void* buffer) {
  return ENTRY_POINT(cl_int, clReleaseCommandBufferKHR, void*)(buffer);
}
/*== clGetCommandBufferInfoKHR ==*/

static inline cl_int clGetCommandBufferInfoKHR(void* buffer, cl_uint query, size_t room,
                                               void* value, size_t* size) {
  return ENTRY_POINT(cl_int, clGetCommandBufferInfoKHR, void*, cl_uint, size_t, void*, size_t*)(
      buffer, query, room, value, size);
}
/*== expect_command_buffer_answer ==*/

static inline void expect_command_buffer_answer(void* buffer, cl_uint query, size_t size,
                                                cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetCommandBufferInfoKHR(buffer, query, size, got.words, &got.size));
  judge_answer("clGetCommandBufferInfoKHR", got, size, expected, ignored_bits);
}
/*== enqueue_command_buffer ==*/

/* If the queue is not listed, it is the one that the buffer was created with. */
static inline cl_int enqueue_command_buffer(cl_command_queue queue, cl_uint listed, void* buffer,
                                            cl_uint count, const cl_event* waits, cl_event* event) {
  return ENTRY_POINT(cl_int, clEnqueueCommandBufferKHR, cl_uint, cl_command_queue*, void*, cl_uint,
                     const cl_event*,
                     cl_event*)(listed, listed ? &queue : NULL, buffer, count, waits, event);
}
/*== update_launch ==*/

/* Gives the fourth argument a new value, the launch a new global size, or both. */
static inline cl_int update_launch(void* buffer, void* launch, size_t size, const void* value,
                                   const size_t* global) {
  const struct {
    cl_uint index;
    size_t size;
    const void* value;
  } changed = {3, size, value};
  const struct {
    void* command;
    cl_uint arguments, svm_arguments, exec_infos, dimensions;
    const void *argument_list, *svm_list, *exec_info_list, *offset, *global, *local;
  } config = {launch, value ? 1U : 0U, 0,   0, 1, value ? &changed : NULL, NULL, NULL,
              NULL,   global,          NULL};
  const cl_uint type = 0;
  const void* configs[] = {&config};
  return ENTRY_POINT(cl_int, clUpdateMutableCommandsKHR, void*, cl_uint, const cl_uint*,
                     const void**)(buffer, 1, &type, configs);
}
/*== RECORDING_CALL ==*/

/* Before revision `since` the call has no `properties`. */
#define LIST(...) __VA_ARGS__
#define RECORDING_CALL(name, since, parameters, values)                                            \
  static inline cl_int name(void* buffer, cl_command_queue queue, const cl_properties* properties, \
                            LIST parameters cl_uint count, const cl_uint* waits, cl_uint* point,   \
                            void** handle) {                                                       \
    if (command_buffer_revision() < since) {                                                       \
      return ENTRY_POINT(cl_int, name, void*, cl_command_queue, LIST parameters cl_uint,           \
                         const cl_uint*, cl_uint*,                                                 \
                         void**)(buffer, queue, LIST values count, waits, point, handle);          \
    }                                                                                              \
    return ENTRY_POINT(cl_int, name, void*, cl_command_queue, const cl_properties*,                \
                       LIST parameters cl_uint, const cl_uint*, cl_uint*, void**)(                 \
        buffer, queue, properties, LIST values count, waits, point, handle);                       \
  }
/*== clCommandBarrierWithWaitListKHR ==*/

RECORDING_CALL(clCommandBarrierWithWaitListKHR, 95, (), ())
/*== clCommandCopyBufferKHR ==*/

RECORDING_CALL(clCommandCopyBufferKHR, 95,
               (cl_mem src, cl_mem dst, size_t from, size_t to, size_t size, ),
               (src, dst, from, to, size, ))
/*== clCommandCopyBufferRectKHR ==*/

RECORDING_CALL(clCommandCopyBufferRectKHR, 95,
               (cl_mem src, cl_mem dst, const size_t* from, const size_t* to, const size_t* region,
                size_t src_row, size_t src_slice, size_t dst_row, size_t dst_slice, ),
               (src, dst, from, to, region, src_row, src_slice, dst_row, dst_slice, ))
/*== clCommandCopyBufferToImageKHR ==*/

RECORDING_CALL(clCommandCopyBufferToImageKHR, 95,
               (cl_mem src, cl_mem dst, size_t from, const size_t* to, const size_t* region, ),
               (src, dst, from, to, region, ))
/*== clCommandCopyImageKHR ==*/

RECORDING_CALL(clCommandCopyImageKHR, 95,
               (cl_mem src, cl_mem dst, const size_t* from, const size_t* to,
                const size_t* region, ),
               (src, dst, from, to, region, ))
/*== clCommandCopyImageToBufferKHR ==*/

RECORDING_CALL(clCommandCopyImageToBufferKHR, 95,
               (cl_mem src, cl_mem dst, const size_t* from, const size_t* region, size_t to, ),
               (src, dst, from, region, to, ))
/*== clCommandFillBufferKHR ==*/

RECORDING_CALL(clCommandFillBufferKHR, 95,
               (cl_mem dst, const void* pattern, size_t period, size_t to, size_t size, ),
               (dst, pattern, period, to, size, ))
/*== clCommandFillImageKHR ==*/

RECORDING_CALL(clCommandFillImageKHR, 95,
               (cl_mem dst, const void* colour, const size_t* to, const size_t* region, ),
               (dst, colour, to, region, ))
/*== clCommandNDRangeKernelKHR ==*/

RECORDING_CALL(clCommandNDRangeKernelKHR, 90,
               (cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
                const size_t* local, ),
               (kernel, dimensions, offset, global, local, ))
/*== clCommandSVMMemcpyKHR ==*/

RECORDING_CALL(clCommandSVMMemcpyKHR, 95, (void* dst, const void* src, size_t size, ),
               (dst, src, size, ))
/*== clCommandSVMMemFillKHR ==*/

RECORDING_CALL(clCommandSVMMemFillKHR, 95,
               (void* dst, const void* pattern, size_t period, size_t size, ),
               (dst, pattern, period, size, ))
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*, bugprone-macro-parentheses)
