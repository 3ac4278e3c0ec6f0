#pragma once

#include "core/plan/check_support.hpp"

// The checks that no one family owns. A reproducer gets each part whose name it uses, and a part
// may use those above it.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== text ==*/

/* Like sprintf. The result lasts until the failure has been reported. */
__attribute__((format(printf, 1, 2))) static inline const char* text(const char* format, ...) {
  static char ring[32][256];
  static atomic_int next;
  char* out = ring[next++ & 31];
  va_list values;
  va_start(values, format);
  vsnprintf(out, sizeof ring[0], format, values);
  va_end(values);
  return out;
}
/*== shortage_named ==*/

/* A driver may always say that it has run out of resources. NULL for any other status. */
static inline const char* shortage_named(cl_int status) {
  return status == CL_OUT_OF_RESOURCES                ? "CL_OUT_OF_RESOURCES"
         : status == CL_OUT_OF_HOST_MEMORY            ? "CL_OUT_OF_HOST_MEMORY"
         : status == CL_MEM_OBJECT_ALLOCATION_FAILURE ? "CL_MEM_OBJECT_ALLOCATION_FAILURE"
         : status == CL_DEVICE_NOT_AVAILABLE          ? "CL_DEVICE_NOT_AVAILABLE"
                                                      : NULL;
}
/*== note_shortage ==*/

/* The context's error callback: a driver's only way to tell of a command that has no event. */
static inline void CL_CALLBACK note_shortage(const char* message, const void* details, size_t size,
                                             void* data) {
  (void)details, (void)size, (void)data;
  for (cl_int status = CL_OUT_OF_HOST_MEMORY; status <= CL_MEM_OBJECT_ALLOCATION_FAILURE;
       ++status) {
    if (message && strstr(message, shortage_named(status))) context_ran_short = 1;
  }
}
/*== late_shortage ==*/

/* A shortage can show late, by terminating a command, and every call on that context is then
   implementation-defined. Returns why that may have happened, or NULL. `events` are those of the
   commands so far, with NULL for any that we do not hold. */
static inline const char* late_shortage(const cl_event* events, size_t commands,
                                        int any_terminated) {
  int unseen = 0;
  for (size_t i = 0; i < commands; ++i) {
    cl_int state = CL_QUEUED;
    if (events[i])
      clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (shortage_named(state)) return text("a command ended with %s", shortage_named(state));
    any_terminated |= state < 0;
    unseen |= !events[i];
  }
  if (commands && context_ran_short) return "the context reported a shortage";
  /* Only the first command to be terminated need say why. */
  if (any_terminated && unseen)
    return "a command was terminated, perhaps after one with no event ran short";
  return NULL;
}
/*== meaning_of ==*/

enum meaning { WRONG, RIGHT, ADVISORY, SHORTAGE };
enum { ANY_ERROR = 1 }; /* wanted where revisions of the specification differ on the code */

/* `tolerated` is what this call in particular makes of the status. */
static inline int meaning_of(cl_int status, cl_int wanted, cl_int or_wanted, int tolerated) {
  if (status == wanted || status == or_wanted || tolerated == RIGHT) return RIGHT;
  if (shortage_named(status)) return SHORTAGE;
  return wanted == ANY_ERROR && status < 0 ? RIGHT : tolerated;
}
/*== expect_result ==*/

static inline void expect_result(const char* function, cl_int status, const void* result) {
  if (status == CL_SUCCESS && !result) {
    wrong(text("wrong-status:%s-gives-NULL", function), text("what %s gives", function),
          "an object", "NULL", text("%s: a successful call returns a valid object", function));
  }
  if (status != CL_SUCCESS && result) {
    wrong(text("wrong-status:%s-fails-with-an-object", function), text("what %s gives", function),
          "NULL", "an object",
          text("%s: a call that fails returns NULL, and creates no event", function));
  }
}
/*== version_in ==*/

/* 30 for "OpenCL 3.0 and more". */
static inline int version_in(const char* version) {
  return strlen(version) < 10 ? 10 : (version[7] - '0') * 10 + version[9] - '0';
}
/*== limit ==*/

/* A numeric property of the device; 0 if it has none such. */
static inline cl_ulong limit(cl_device_info name, int index) {
  cl_ulong values[16] = {0};
  clGetDeviceInfo(device, name, sizeof values, values, NULL);
  return values[index];
}
/*== device_says ==*/

static inline int device_says(cl_device_info name, const char* words) {
  static char answer[1 << 16];
  return clGetDeviceInfo(device, name, sizeof answer, answer, NULL) == CL_SUCCESS &&
         strstr(answer, words) != NULL;
}
/*== on_cpu ==*/

static inline int on_cpu(void) {
  return (limit(CL_DEVICE_TYPE, 0) & ~(cl_ulong)CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU;
}
/*== on_platform ==*/

static inline int on_platform(const char* wanted) {
  char name[1024] = "";
  clGetPlatformInfo((cl_platform_id)limit(CL_DEVICE_PLATFORM, 0), CL_PLATFORM_NAME, sizeof name,
                    name, NULL);
  return strcmp(name, wanted) == 0;
}
/*== flush_blocks ==*/

/* Oclgrind runs the whole queue in clFlush, and so would wait for an unset user event. */
static inline int flush_blocks(void) { return on_platform("Oclgrind"); }
/*== has_int64 ==*/

static inline int has_int64(void) {
  return device_says(CL_DEVICE_PROFILE, "FULL_PROFILE") ||
         device_says(CL_DEVICE_EXTENSIONS, "cles_khr_int64");
}
/*== runs_our_kernels ==*/

static inline int runs_our_kernels(void) {
  return limit(CL_DEVICE_COMPILER_AVAILABLE, 0) && limit(CL_DEVICE_ENDIAN_LITTLE, 0) && has_int64();
}
/*== offers_from_2 ==*/

/* For a feature that OpenCL 2 demands and OpenCL 3 leaves to the device. */
static inline int offers_from_2(cl_device_info name) {
  return opencl_version / 10 == 2 || (opencl_version >= 30 && limit(name, 0));
}
/*== build_options ==*/

static inline const char* build_options(int opencl_c_2) {
  return !opencl_c_2 ? "" : opencl_version < 30 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
}
/*== create_device_queue ==*/

static inline cl_command_queue create_device_queue(cl_context in) {
  const cl_ulong wanted = 16 << 20, most = limit(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 0);
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES,
                                            CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT |
                                                CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                                CL_QUEUE_PROFILING_ENABLE,
                                            CL_QUEUE_SIZE, wanted < most ? wanted : most, 0};
  cl_int result = CL_SUCCESS;
  cl_command_queue queue = clCreateCommandQueueWithProperties(in, device, properties, &result);
  check_status("clCreateCommandQueueWithProperties", result);
  return queue;
}
/*== pause_for ==*/

static inline void pause_for(long microseconds) {
  struct timespec left = {microseconds / 1000000, microseconds % 1000000 * 1000};
  while (nanosleep(&left, &left) != 0) continue;
}
/*== pitched ==*/

/* Where a byte lies, whose place would be `packed` if the rows lay end to end. */
static inline size_t pitched(size_t packed, size_t width, size_t height, size_t row_pitch,
                             size_t slice_pitch) {
  const size_t row = packed / width;
  return row / height * slice_pitch + row % height * row_pitch + packed % width;
}
/*== judge_answer ==*/

typedef struct {
  cl_ulong words[2];
  size_t size;
} answer;

/* Poison beyond an answer shows a driver that writes too much; inside it, too little. */
static const answer no_answer = {{0xA5A5A5A5A5A5A5A5, 0xA5A5A5A5A5A5A5A5}, 0};

/* For a check whose arguments are an object, a query, and the last three of these. */
static inline void judge_answer(const char* function, answer got, size_t size, cl_ulong expected,
                                cl_ulong ignored_bits) {
  const cl_ulong actual = size == 8 ? got.words[0] : (cl_uint)got.words[0];
  const int overran = memcmp((char*)got.words + size, no_answer.words, sizeof got.words - size);
  const int differs = ((actual ^ expected) & ~ignored_bits) != 0;
  if (!differs && got.size == size && !overran) return;
  const char* symptom = text("wrong-status:%s", argument(2));
  const char* subject = text("%s of %s", argument(2), argument(1));
  const char* rule = text("%s, its table of queries", function);
  if (differs) wrong(symptom, subject, like_argument(4, expected), like_argument(4, actual), rule);
  if (got.size != size)
    wrong(symptom, text("the size of %s", subject), argument(3), text("%zu", got.size), rule);
  wrong(symptom, text("the bytes after %s", subject), "untouched", "overwritten", rule);
}
/*== judge_list ==*/

typedef struct {
  cl_ulong words[16];
  size_t size;
} list_answer;

/* For a query that gives back the list of properties which an object was created with. */
static inline void judge_list(const char* query, const list_answer* got, const void* given,
                              size_t count) {
  const char* rule = "the tables of queries: the list is returned as it was given, or is empty";
  const size_t size = count * sizeof *got->words;
  if (got->size != size) {
    wrong(text("wrong-status:%s", query), text("the size of %s", query), text("%zu", size),
          text("%zu", got->size), rule);
  }
  if (memcmp(got->words, given, size) != 0)
    wrong(text("wrong-status:%s", query), query, "the list that was given", "another", rule);
}
/*== callback ==*/

/* What a callback leaves behind. */
typedef struct {
  atomic_int calls, status, turn;
  atomic_int result; /* of the call that it makes, if any */
  void* object;      /* for that call */
} callback;
/*== note_call ==*/

static inline void note_call(void* data, cl_int state) {
  static atomic_int turns;
  callback* record = (callback*)data;
  record->status = state;
  record->turn = ++turns;
  ++record->calls;
  wake(&record->calls);
}
/*== callback_rule ==*/

static inline const char* callback_rule(void) {
  return "clSetEventCallback, clSetMemObjectDestructorCallback: a callback runs once, when its "
         "event reaches the status or its buffer is deleted; destructors run newest first";
}
/*== expect_called_once ==*/

static inline void expect_called_once(const callback* record) {
  const int calls = record->calls;
  if (calls != 1) {
    wrong("wrong-status:callback-repeated", "how often a callback ran", "1", text("%d", calls),
          callback_rule());
  }
}
/*== expect_not_called ==*/

static inline void expect_not_called(const callback* record) {
  if (record->calls == 0) return;
  wrong("wrong-order:callback-early",
        "a callback of a command that is held back, or of a buffer that is still in use",
        "not called yet", "called", callback_rule());
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
