#pragma once

#include "core/plan/checks.hpp"

// The devices, properties and queries of contexts, and the growth of the heap.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== is_sole_device ==*/

static inline int is_sole_device(void) {
  cl_uint count = 0;
  clGetDeviceIDs((cl_platform_id)limit(CL_DEVICE_PLATFORM, 0), CL_DEVICE_TYPE_ALL, 0, NULL, &count);
  return count == 1 && !(limit(CL_DEVICE_TYPE, 0) & CL_DEVICE_TYPE_CUSTOM);
}
/*== find_twin ==*/

/* Another device of the same platform and name, or NULL. Only a CPU is taken unasked. */
static inline cl_device_id find_twin(void) {
  cl_device_id all[64];
  cl_uint count = 0;
  char own[1024] = "", name[1024] = "";
  if (second_device) return second_device;
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof own, own, NULL);
  clGetDeviceIDs((cl_platform_id)limit(CL_DEVICE_PLATFORM, 0), CL_DEVICE_TYPE_CPU, 64, all, &count);
  for (cl_uint i = 0; on_cpu() && i < count && i < 64; ++i) {
    clGetDeviceInfo(all[i], CL_DEVICE_NAME, sizeof name, name, NULL);
    if (all[i] != device && strcmp(name, own) == 0) return all[i];
  }
  return NULL;
}
/*== take_twins ==*/

static inline void take_twins(cl_device_id* first, cl_device_id* second) {
  *first = device;
  *second = find_twin();
}
/*== partitions ==*/

/* Whether the device can be split in two or more in this way. */
static inline int partitions(cl_ulong scheme) {
  const cl_ulong units = limit(CL_DEVICE_MAX_COMPUTE_UNITS, 0);
  if (units < 2 || limit(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0) < units / (units / 2)) return 0;
  for (int i = 0; i < 16; ++i) {
    if (limit(CL_DEVICE_PARTITION_PROPERTIES, i) == scheme) return 1;
  }
  return 0;
}
/*== expect_device_answer ==*/

static inline void expect_device_answer(cl_device_id asked, cl_device_info query, const char* name,
                                        cl_ulong expected) {
  cl_ulong words[16] = {0};
  CHECK(clGetDeviceInfo(asked, query, sizeof words, words, NULL));
  if (words[0] == expected) return;
  wrong(text("wrong-status:%s", name), text("%s of a sub-device", name),
        text("%#llx", (unsigned long long)expected), text("%#llx", (unsigned long long)words[0]),
        "Partitioning a Device: a sub-device has the units that were asked for, and knows its "
        "parent");
}
/*== split_device ==*/

/* Into halves, or by counts into one compute unit and the rest. */
static inline void split_device(int by_counts, cl_device_id* first, cl_device_id* second) {
  const cl_device_partition_property units =
      (cl_device_partition_property)limit(CL_DEVICE_MAX_COMPUTE_UNITS, 0);
  const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, units / 2, 0};
  const cl_device_partition_property counted[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, units - 1,
                                                  CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  const cl_device_partition_property* scheme = by_counts ? counted : equally;
  const cl_uint wanted = by_counts ? 2 : (cl_uint)(units / (units / 2));
  cl_device_id parts[3];
  cl_uint count = 0;
  const cl_int result = clCreateSubDevices(device, scheme, wanted, parts, &count);
  if (result == CL_DEVICE_PARTITION_FAILED) skip("the device could not be partitioned");
  check_status("clCreateSubDevices", result);
  if (count != wanted) {
    wrong("wrong-status:sub-device-count", "the number of sub-devices", text("%u", wanted),
          text("%u", count), "Partitioning a Device: as many are made as the scheme says");
  }
  for (cl_uint i = 0; i < count; ++i) {
    expect_device_answer(parts[i], CL_DEVICE_PARENT_DEVICE, "CL_DEVICE_PARENT_DEVICE",
                         (uintptr_t)device);
    expect_device_answer(parts[i], CL_DEVICE_PARTITION_TYPE, "CL_DEVICE_PARTITION_TYPE",
                         (cl_ulong)scheme[0]);
    expect_device_answer(parts[i], CL_DEVICE_MAX_COMPUTE_UNITS, "CL_DEVICE_MAX_COMPUTE_UNITS",
                         (cl_ulong)scheme[by_counts ? 1 + i : 1]);
  }
  if (count > 2) CHECK(clReleaseDevice(parts[2]));
  *first = parts[0];
  *second = parts[1];
}
/*== ask_device ==*/

/* The queries of a platform are numbered below those of a device. */
static inline cl_int ask_device(cl_uint query, size_t room, void* value, size_t* size) {
  if (query >= CL_DEVICE_TYPE) return clGetDeviceInfo(device, query, room, value, size);
  return clGetPlatformInfo((cl_platform_id)limit(CL_DEVICE_PLATFORM, 0), query, room, value, size);
}
/*== expect_device_form ==*/

enum device_form { NUMBER, BOOLEAN, STRING, ARRAY };

/* `unit` is the size of a number, or of one element. */
static inline void expect_device_form(cl_uint query, int form, size_t unit) {
  enum { POISON = 0xA5, MARGIN = 16 };
  static unsigned char value[1 << 18];
  size_t size = POISON, written = POISON;
  cl_uint flag = 0;
  const cl_int result = ask_device(query, 0, NULL, &size);
  if (shortage_named(result)) check_status("clGetDeviceInfo", result);
  if (result == CL_SUCCESS && size > sizeof value - MARGIN) skip("an answer is too long to check");
  const char* fault = result != CL_SUCCESS ? text("status %d", result)
                      : (form <= BOOLEAN ? size != unit : size % unit != 0)
                          ? text("%zu bytes", size)
                          : NULL;
  if (!fault && size > 0) {
    memset(value, POISON, size + MARGIN);
    check_status("clGetDeviceInfo", ask_device(query, size, value, &written));
    memcpy(&flag, value, sizeof flag);
    if (written != size) fault = text("%zu bytes and then %zu", size, written);
    if (form == BOOLEAN && flag > CL_TRUE) fault = text("%u", flag);
    for (int i = 0; i < MARGIN; ++i) {
      if (value[size + i] != POISON) fault = "more bytes than it has room for";
    }
  }
  if (!fault && form == STRING && !memchr(value, 0, size)) fault = "no terminator";
  if (!fault) return;
  wrong(text("wrong-status:%s", argument(1)), argument(1),
        form == NUMBER    ? text("a number of %zu bytes", unit)
        : form == BOOLEAN ? "CL_TRUE or CL_FALSE"
        : form == STRING  ? "a string with its terminator"
                          : text("an array, of %zu bytes an element", unit),
        fault,
        "clGetPlatformInfo, clGetDeviceInfo, their tables of queries: the type of each answer");
}
/*== expect_context_devices ==*/

static inline void expect_context_devices(cl_context asked, const cl_device_id* pair) {
  const cl_device_id first = pair[0], second = pair[1];
  cl_device_id got[16] = {NULL};
  size_t size = 0;
  CHECK(clGetContextInfo(asked, CL_CONTEXT_DEVICES, sizeof got, (void*)got, &size));
  if (size == 2 * sizeof(void*) &&
      ((got[0] == first && got[1] == second) || (got[0] == second && got[1] == first)))
    return;
  wrong("wrong-status:CL_CONTEXT_DEVICES", "the devices of a context",
        "the two that it was made with", text("a list of %zu that differs", size / sizeof(void*)),
        "clGetContextInfo, its table of queries: the devices and sub-devices in the context");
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
