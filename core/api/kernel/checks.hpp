#pragma once

#include "core/plan/checks.hpp"

// What the probe kernel leaves for the host.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== max_local_size ==*/

/* A device with fewer dimensions has a limit of 1 in the others. */
static inline cl_ulong max_local_size(int dimension) {
  const cl_ulong most = limit(CL_DEVICE_MAX_WORK_ITEM_SIZES, dimension);
  return most ? most : 1;
}
/*== check_report ==*/

/* The functions that the probe checks, and the layout of its report in 32-bit words. */
static const char* const probed[] = {
    "get_work_dim",   "get_global_size",      "get_global_offset",   "get_enqueued_local_size",
    "get_local_size", "get_num_groups",       "get_group_id",        "get_local_id",
    "get_global_id",  "get_global_linear_id", "get_local_linear_id", "enqueue_kernel"};
enum {
  PROBED = sizeof probed / sizeof *probed,
  FAILED = 0,   /* one bit per function */
  LAUNCHES = 1, /* children that were accepted by enqueue_kernel */
  CHOSEN = 2,   /* the local size that the driver picked, per dimension */
  DETAILS = 8,  /* per function: the dimension, then expected and actual as two words each */
  DETAIL_WORDS = 5,
  COUNTS = DETAILS + PROBED * DETAIL_WORDS /* how often each work-item ran */
};

static inline void check_report(const void* memory, size_t items, int from_device) {
  const cl_uint* report = (const cl_uint*)memory;
  for (int i = 0; i < PROBED; ++i) {
    const cl_uint* detail = report + DETAILS + i * DETAIL_WORDS;
    if (!(report[FAILED] >> i & 1)) continue;
    wrong(text("wrong-data:%s", probed[i]), text("%s(%u) in a work-item", probed[i], detail[0]),
          text("%llu", (unsigned long long)detail[2] << 32 | detail[1]),
          text("%llu", (unsigned long long)detail[4] << 32 | detail[3]),
          "OpenCL C, Work-Item Functions; Mapping Work-items Onto an ND-range");
  }
  const cl_uint runs = from_device ? report[LAUNCHES] : 1;
  for (size_t i = 0; i < items; ++i) {
    if (report[COUNTS + i] == runs) continue;
    wrong("wrong-data:work-item-runs", text("how often work-item %zu of %zu ran", i, items),
          text("%u", runs), text("%u", report[COUNTS + i]),
          "Executing Kernels: a launch runs each work-item of its range exactly once");
  }
  if (runs == 0) skip("the device refused every enqueue_kernel");
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
