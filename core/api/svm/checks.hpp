#pragma once

#include <cstdint>

#include "core/plan/checks.hpp"

// Allocating and freeing shared virtual memory.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== offers_svm ==*/

static inline int offers_svm(cl_ulong kind) {
  return opencl_version >= 20 && (limit(CL_DEVICE_SVM_CAPABILITIES, 0) & kind) == kind;
}
/*== svm_alloc ==*/

/* clSVMAlloc gives no reason, so NULL is taken for a shortage. */
static inline unsigned char* svm_alloc(cl_context in, cl_svm_mem_flags flags, size_t size,
                                       cl_uint alignment, cl_int* result) {
  unsigned char* memory = (unsigned char*)clSVMAlloc(in, flags, size, alignment);
  const cl_uint promised = alignment                                     ? alignment
                           : (uintptr_t)memory % 128 == 0 || has_int64() ? 128
                                                                         : 64;
  if ((uintptr_t)memory % promised != 0) {
    wrong("wrong-data:svm-alignment", "what clSVMAlloc gives", text("a multiple of %u", promised),
          text("%p", (void*)memory),
          "Shared Virtual Memory: it has the alignment asked for, or that of the largest type");
  }
  *result = memory ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
  return memory;
}
/*== expect_svm_refused ==*/

static inline void expect_svm_refused(cl_context in, cl_svm_mem_flags flags, size_t size,
                                      cl_uint alignment, unsigned char** memory) {
  *memory = (unsigned char*)clSVMAlloc(in, flags, size, alignment);
  if (!*memory) return;
  clSVMFree(in, *memory);
  wrong("wrong-status:clSVMAlloc-succeeds", "what clSVMAlloc gives", "NULL", "a pointer",
        "clSVMAlloc, its list of failures");
}
/*== svm_free ==*/

static inline void svm_free(cl_context in, void* memory) { clSVMFree(in, memory); }
/*== mapped_svm ==*/

/* SVM is mapped where it is. */
static inline unsigned char* mapped_svm(unsigned char* pointer, cl_int* result) {
  *result = CL_SUCCESS;
  return pointer;
}
/*== free_from ==*/

/* With no context, the memory is not the driver's, and the callback leaves it alone. */
static inline void free_from(callback* record, cl_context in) { record->object = in; }
/*== on_svm_free ==*/

static inline void CL_CALLBACK on_svm_free(cl_command_queue queue, cl_uint count, void** pointers,
                                           void* data) {
  callback* record = (callback*)data;
  const cl_context in = (cl_context)record->object;
  record->object = queue && count ? pointers[count - 1] : NULL;
  record->result = (int)count;
  for (cl_uint i = 0; in && i < count; ++i) clSVMFree(in, pointers[i]);
  note_call(record, CL_COMPLETE);
}
/*== expect_freed ==*/

static inline void expect_freed(const callback* record, int count, uintptr_t last) {
  expect_called_once(record);
  if (record->result == count && (uintptr_t)record->object == last) return;
  wrong("wrong-status:svm-free-list", "what the callback of clEnqueueSVMFree is given",
        "a queue, and the list of the call", "something else",
        "clEnqueueSVMFree: the callback takes the queue, and the count and list of pointers");
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
