#pragma once

#include "core/plan/checks.hpp"

// The properties and queries of contexts, and the growth of the heap.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== is_sole_device ==*/

static inline int is_sole_device(void) {
  cl_uint count = 0;
  clGetDeviceIDs((cl_platform_id)limit(CL_DEVICE_PLATFORM, 0), CL_DEVICE_TYPE_ALL, 0, NULL, &count);
  return count == 1 && !(limit(CL_DEVICE_TYPE, 0) & CL_DEVICE_TYPE_CUSTOM);
}
/*== write_properties ==*/

/* The platform, after one more property unless `name` is 0. Returns the number of words, which is
   at most five. */
static inline int write_properties(void* list, cl_context_properties name) {
  const cl_context_properties platform = (cl_context_properties)limit(CL_DEVICE_PLATFORM, 0);
  const cl_context_properties all[] = {name, name == CL_CONTEXT_PLATFORM ? platform : CL_TRUE,
                                       CL_CONTEXT_PLATFORM, platform, 0};
  const int count = name ? 5 : 3;
  memcpy(list, all + 5 - count, count * sizeof *all);
  return count;
}
/*== expect_context_properties ==*/

static inline void expect_context_properties(cl_context asked, int has_list,
                                             cl_context_properties name) {
  cl_ulong given[5];
  list_answer got = {{1}, 1};
  const size_t count = has_list ? write_properties(given, name) : 0;
  CHECK(clGetContextInfo(asked, CL_CONTEXT_PROPERTIES, sizeof got.words, got.words, &got.size));
  /* Older revisions allow an empty list in place of none. */
  if (count == 0 && got.size == sizeof *got.words && got.words[0] == 0) return;
  judge_list("CL_CONTEXT_PROPERTIES", &got, given, count);
}
/*== expect_context_answer ==*/

static inline void expect_context_answer(cl_context asked, cl_context_info query, size_t size,
                                         cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetContextInfo(asked, query, size, got.words, &got.size));
  judge_answer("clGetContextInfo", got, size, expected, ignored_bits);
}
/*== on_context_destroy ==*/

static inline void CL_CALLBACK on_context_destroy(cl_context gone, void* record) {
  (void)gone;
  note_call(record, CL_COMPLETE);
}
/*== heap_in_use ==*/

#include <malloc.h>

static inline size_t heap_in_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}
/*== keeps_growing ==*/

/* Whether to run the case once more, after `runs` runs. The heap is weighed after 4, 8, 16 and so
   on, and a pool or cache fills up at some point, while a leak grows between every two weighings.
   Each takes the least of four runs, since the driver may still be freeing what the last one used.
 */
static inline int keeps_growing(size_t runs) {
  enum { SAMPLES = 4, LAST_MARK = 2048, SMALLEST_BLOCK = 16, TOO_MUCH = 128 << 20 };
  static size_t mark, least, earlier;
  if (runs == 1) mark = SAMPLES;
  if (runs < mark) return 1;
  const size_t now = heap_in_use();
  if (runs == mark || now < least) least = now;
  if (runs < mark + SAMPLES - 1) return 1;
  const size_t apart = mark / 2;
  const size_t growth = least > earlier ? least - earlier : 0;
  if (mark > SAMPLES && growth < SMALLEST_BLOCK * apart) return 0;
  if (mark == LAST_MARK || (mark >= 64 && growth >= TOO_MUCH)) {
    /* Thousands of quick runs can fit between two rounds of a thread that frees late. */
    pause_for(200000);
    if (heap_in_use() < earlier + SMALLEST_BLOCK * apart) return 0;
    wrong("advisory:leak", "the heap, as the case is repeated", "it stops growing",
          text("it grows by %zu bytes a repeat", growth / apart),
          "Glossary, Reference Count: an object is deleted once it is released and idle");
  }
  earlier = least;
  mark *= 2;
  return 1;
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
