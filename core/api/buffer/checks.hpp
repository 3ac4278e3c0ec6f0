#pragma once

#include "core/plan/checks.hpp"

// Queries, mapped pointers and destructors of memory objects.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== origin_alignment ==*/

/* In bytes. */
static inline cl_ulong origin_alignment(void) {
  const cl_ulong bits = limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 0);
  return bits < 8 ? 1 : bits / 8;
}
/*== expect_memory_answer ==*/

static inline void expect_memory_answer(cl_mem memory, cl_mem_info query, size_t size,
                                        cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetMemObjectInfo(memory, query, size, got.words, &got.size));
  judge_answer("clGetMemObjectInfo", got, size, expected, ignored_bits);
}
/*== expect_mapped_at ==*/

static inline void expect_mapped_at(const unsigned char* pointer, const unsigned char* host,
                                    size_t offset) {
  if (pointer == host + offset) return;
  wrong(
      "wrong-data:map-pointer", text("the pointer %s", argument(1)), text("host_ptr + %zu", offset),
      text("host_ptr + %td", pointer - host),
      "Mapping Buffer Objects: with CL_MEM_USE_HOST_PTR the mapped pointer derives from host_ptr");
}
/*== on_destroy ==*/

static inline void CL_CALLBACK on_destroy(cl_mem memory, void* record) {
  (void)memory;
  note_call(record, CL_COMPLETE);
}
/*== expect_destructor_ran ==*/

/* `newer` is the one that was registered next, if any. */
static inline void expect_destructor_ran(const callback* record, const callback* newer) {
  expect_called_once(record);
  if (!newer || newer->turn < record->turn) return;
  wrong("wrong-order:destructor-order", "the destructor callbacks of a buffer", "newest first",
        "oldest first", callback_rule());
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
