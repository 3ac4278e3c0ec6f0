#pragma once

#include "core/plan/checks.hpp"

// What our own kernels leave for the host, and what they print.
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
/*== check_children ==*/

/* The layout of the report of the kernel `graph`, in 32-bit words. */
enum { ANY_REFUSED, RAN_EARLY, LOCAL_DAMAGE, SPINS, TIMES, VALUES = TIMES + 4 };
enum { MOST_CHILDREN = 8, VALUE_OF_FIRST = 0x5EED00 };

static inline void check_children(const void* memory, size_t children, int timed) {
  const cl_uint* report = (const cl_uint*)memory;
  const cl_ulong* times = (const cl_ulong*)(report + TIMES);
  if (report[ANY_REFUSED]) skip("the device refused an enqueue_kernel, a marker or an event");
  if (report[RAN_EARLY]) {
    wrong("wrong-data:child-ran-early", "what the children in a wait list have stored", "all of it",
          "not yet", "Device-Side Enqueue: a kernel is complete once its children are");
  }
  if (report[LOCAL_DAMAGE]) {
    wrong("wrong-data:block-local-memory", "the local arguments of a block",
          "what its group stored", "other bytes",
          "OpenCL C, Enqueuing Kernels: each has local memory of the size given");
  }
  for (size_t i = 0; i < children; ++i) {
    if (report[VALUES + i] == VALUE_OF_FIRST + i) continue;
    wrong(
        "wrong-data:child-value", text("the value that child %zu added", i),
        text("%zu", VALUE_OF_FIRST + i), text("%u", report[VALUES + i]),
        "OpenCL C, Enqueuing Kernels: a child runs once, with the values that its block captured");
  }
  if (timed && times[0] > times[1]) {
    wrong("wrong-time:captured-times", "the times that capture_event_profiling_info stores",
          "END - START <= COMPLETE - START",
          text("%llu and %llu", (unsigned long long)times[0], (unsigned long long)times[1]),
          "OpenCL C, Enqueuing Kernels: both are stored once the child is complete");
  }
}
/*== capture_output ==*/

static FILE* captured;

static inline void capture_output(void) {
  fflush(stdout);
  if (!captured) {
    captured = tmpfile();
    if (!captured) skip("there is no temporary file to capture the output in");
    own_output = dup(STDOUT_FILENO);
  }
  if (ftruncate(fileno(captured), 0) != 0 || lseek(fileno(captured), 0, SEEK_SET) != 0 ||
      dup2(fileno(captured), STDOUT_FILENO) < 0)
    skip("the output cannot be captured");
}
/*== expect_output ==*/

/* The output of several work-items may be mixed in any way, so then only the bytes are counted. */
static inline int is_output(const char* got, const char* expected, int in_order) {
  long counts[256] = {0};
  if (in_order) return strcmp(got, expected) == 0;
  for (; *got; ++got) ++counts[(unsigned char)*got];
  for (; *expected; ++expected) --counts[(unsigned char)*expected];
  for (int i = 0; i < 256; ++i) {
    if (counts[i] != 0) return 0;
  }
  return 1;
}

static inline void expect_output(const char* expected, int in_order) {
  static char got[1 << 18];
  fflush(stdout);
  dup2(own_output, STDOUT_FILENO);
  const ssize_t size = pread(fileno(captured), got, sizeof got - 1, 0);
  if (size < 0) skip("the output cannot be captured");
  got[size] = 0;
  if (is_output(got, expected, in_order)) return;
  /* The driver may have lines of its own in between. Ours all have a bar. */
  size_t kept = 0;
  for (const char* line = got; *line;) {
    const size_t length = strcspn(line, "\n") + (strchr(line, '\n') ? 1 : 0);
    if (memchr(line, '|', length)) {
      memmove(got + kept, line, length);
      kept += length;
    }
    line += length;
  }
  got[kept] = 0;
  if (is_output(got, expected, in_order)) return;
  if (kept == 0) {
    wrong("advisory:no-output", "the standard output", "what the kernel printed", "nothing",
          "OpenCL C, printf: the output goes to an implementation-defined stream");
  }
  size_t line = 0;
  for (size_t i = 0; got[i] == expected[i]; ++i) line = got[i] == '\n' ? i + 1 : line;
  wrong("wrong-data:printf", "the first line of output that differs",
        text("%.*s", (int)strcspn(expected + line, "\n"), expected + line),
        text("%.*s", (int)strcspn(got + line, "\n"), got + line),
        "OpenCL C, printf: all output is flushed once the kernel is complete");
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
