#pragma once

#include "core/plan/checks.hpp"

// Calls on programs and kernels that take several steps, and their queries.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== evict_program ==*/

enum { PROGRAMS_KEPT = 32 };
static struct {
  cl_context in;
  char *options, *source;
  cl_program program;
} stock[PROGRAMS_KEPT];

static inline void evict_program(size_t at) {
  if (!stock[at].in) return;
  stock[at].in = NULL;
  free(stock[at].options);
  free(stock[at].source);
  CHECK(clReleaseProgram(stock[at].program));
}
/*== forget_programs ==*/

static inline void forget_programs(cl_context in) {
  for (size_t at = 0; at < PROGRAMS_KEPT; ++at) {
    if (stock[at].in == in) evict_program(at);
  }
}
/*== stock_program ==*/

/* A new reference to a program that is built only the first time. */
static inline cl_program stock_program(cl_context in, const char* options, const char* source,
                                       cl_int* result) {
  static size_t built;
  size_t at = 0;
  while (at < PROGRAMS_KEPT && (stock[at].in != in || strcmp(stock[at].options, options) != 0 ||
                                strcmp(stock[at].source, source) != 0))
    ++at;
  if (at == PROGRAMS_KEPT) {
    cl_program program = clCreateProgramWithSource(in, 1, &source, NULL, result);
    check_status("clCreateProgramWithSource", *result);
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    at = built++ % PROGRAMS_KEPT;
    evict_program(at);
    stock[at].in = in;
    stock[at].options = strdup(options);
    stock[at].source = strdup(source);
    stock[at].program = program;
  }
  CHECK(clRetainProgram(stock[at].program));
  *result = CL_SUCCESS;
  return stock[at].program;
}
/*== program_from_binary ==*/

static inline cl_program program_from_binary(cl_context in, cl_program original, cl_int* result) {
  static unsigned char* binary; /* static, so that a failed check leaks nothing */
  size_t size = 0;
  cl_int loaded = CL_INVALID_BINARY;
  CHECK(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  if (size == 0) skip("the driver has no binary for the program");
  free(binary);
  binary = (unsigned char*)malloc(size);
  if (!binary) skip("out of host memory");
  CHECK(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, (void*)&binary, NULL));
  const unsigned char* given = binary;
  cl_program program = clCreateProgramWithBinary(in, 1, &device, &size, &given, &loaded, result);
  memset(binary, 0xA5, size);
  check_status("clCreateProgramWithBinary", *result);
  check_status("binary_status", loaded);
  *result = CL_SUCCESS;
  return program;
}
/*== unload_compiler ==*/

static inline void unload_compiler(cl_device_id of) {
  cl_platform_id platform = NULL;
  CHECK(clGetDeviceInfo(of, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void*)&platform, NULL));
  CHECK(clUnloadPlatformCompiler(platform));
}
/*== get_build_info ==*/

static inline cl_int get_build_info(cl_program program, cl_uint query, size_t size, void* value,
                                    size_t* size_of_value) {
  return clGetProgramBuildInfo(program, device, query, size, value, size_of_value);
}
/*== on_build ==*/

static inline void CL_CALLBACK on_build(cl_program program, void* record) {
  cl_build_status state = CL_BUILD_NONE;
  get_build_info(program, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
  note_call(record, state);
}
/*== await_build ==*/

static inline void await_build(cl_program program) {
  for (cl_build_status state = CL_BUILD_IN_PROGRESS; state == CL_BUILD_IN_PROGRESS; pause_for(500))
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state,
                                NULL));
}
/*== expect_build_seen ==*/

static inline void expect_build_seen(const callback* record, cl_int expected) {
  const cl_int actual = record->status;
  if (actual != expected) {
    wrong("wrong-status:build-callback-status",
          "CL_PROGRAM_BUILD_STATUS in the callback of a build", argument(2),
          like_argument(2, (cl_uint)actual),
          "clBuildProgram: the state that a build leaves is observable from its callback");
  }
  expect_called_once(record);
}
/*== blank_text ==*/

/* Room for any answer, with poison beyond it. */
typedef struct {
  char letters[1 << 16];
  size_t size;
} text_answer;

static inline text_answer* blank_text(void) {
  static text_answer room;
  memset(&room, 0xA5, sizeof room);
  room.letters[sizeof room.letters - 1] = 0;
  return &room;
}
/*== judge_text ==*/

/* For a check whose first arguments are an object and a query. */
static inline void judge_text(const char* function, const text_answer* got, const char* expected) {
  size_t same = 0;
  while (expected[same] && expected[same] == got->letters[same]) ++same;
  if (expected[same] == got->letters[same] && got->size == same + 1) return;
  const char* symptom = text("wrong-status:%s", argument(2));
  const char* subject = text("%s of %s", argument(2), argument(1));
  const char* rule = text("%s, its table of queries", function);
  if (expected[same] != got->letters[same]) {
    wrong(symptom, text("%s, from letter %zu", subject, same), text("'%.40s'", expected + same),
          text("'%.40s'", got->letters + same), rule);
  }
  wrong(symptom, text("the size of %s", subject), text("%zu", same + 1), text("%zu", got->size),
        rule);
}
/*== expect_program_answer ==*/

static inline void expect_program_answer(cl_program program, cl_uint query, size_t size,
                                         cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetProgramInfo(program, query, size, got.words, &got.size));
  judge_answer("clGetProgramInfo", got, size, expected, ignored_bits);
}
/*== expect_program_text ==*/

static inline void expect_program_text(cl_program program, cl_uint query, const char* expected) {
  text_answer* got = blank_text();
  CHECK(clGetProgramInfo(program, query, sizeof got->letters, got->letters, &got->size));
  judge_text("clGetProgramInfo", got, expected);
}
/*== expect_kernel_names ==*/

/* Our kernels' names differ only in their last letter, and may be listed in any order. */
static inline void expect_kernel_names(cl_program program, cl_uint query, const char* ascending) {
  text_answer* got = blank_text();
  const size_t length = strcspn(ascending, ";"), end = strlen(ascending);
  CHECK(clGetProgramInfo(program, query, sizeof got->letters, got->letters, &got->size));
  for (size_t i = length - 1; i < end; i += length + 1) {
    for (size_t j = i; j < end; j += length + 1) {
      if (got->letters[j] != ascending[i]) continue;
      got->letters[j] = got->letters[i];
      got->letters[i] = ascending[i];
    }
  }
  judge_text("clGetProgramInfo", got, ascending);
}
/*== expect_build_answer ==*/

static inline void expect_build_answer(cl_program program, cl_uint query, size_t size,
                                       cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetProgramBuildInfo(program, device, query, size, got.words, &got.size));
  judge_answer("clGetProgramBuildInfo", got, size, size == 4 ? (cl_uint)expected : expected,
               ignored_bits);
}
/*== expect_build_text ==*/

static inline void expect_build_text(cl_program program, cl_uint query, const char* expected) {
  text_answer* got = blank_text();
  CHECK(
      clGetProgramBuildInfo(program, device, query, sizeof got->letters, got->letters, &got->size));
  judge_text("clGetProgramBuildInfo", got, expected);
}
/*== kernel_among_all ==*/

/* Creates every kernel of the program, and keeps the one with this name. */
static inline cl_kernel kernel_among_all(cl_program program, cl_uint count, const char* name,
                                         cl_int* result) {
  const char* rule =
      "clCreateKernelsInProgram: it creates an object for each kernel of the program";
  cl_kernel all[8] = {0}, wanted = NULL;
  cl_uint created = 0;
  CHECK(clCreateKernelsInProgram(program, count, all, &created));
  if (created != count) {
    wrong("wrong-status:kernels-in-program", "the number of kernels created", text("%u", count),
          text("%u", created), rule);
  }
  for (cl_uint i = 0; i < count; ++i) {
    text_answer* got = blank_text();
    CHECK(
        clGetKernelInfo(all[i], CL_KERNEL_FUNCTION_NAME, sizeof got->letters, got->letters, NULL));
    if (!wanted && strcmp(got->letters, name) == 0) {
      wanted = all[i];
    } else {
      CHECK(clReleaseKernel(all[i]));
    }
  }
  if (!wanted)
    wrong("wrong-status:kernels-in-program", "the kernels created", text("one named %.40s", name),
          "none", rule);
  *result = CL_SUCCESS;
  return wanted;
}
/*== expect_kernel_answer ==*/

static inline void expect_kernel_answer(cl_kernel kernel, cl_uint query, size_t size,
                                        cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetKernelInfo(kernel, query, size, got.words, &got.size));
  judge_answer("clGetKernelInfo", got, size, expected, ignored_bits);
}
/*== expect_kernel_text ==*/

static inline void expect_kernel_text(cl_kernel kernel, cl_uint query, const char* expected) {
  text_answer* got = blank_text();
  CHECK(clGetKernelInfo(kernel, query, sizeof got->letters, got->letters, &got->size));
  judge_text("clGetKernelInfo", got, expected);
}
/*== expect_required_size ==*/

static inline void expect_required_size(cl_kernel kernel, size_t expected) {
  const size_t rest = expected ? 1 : 0;
  size_t got[3] = {9, 9, 9};
  CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof got, got,
                                 NULL));
  if (got[0] == expected && got[1] == rest && got[2] == rest) return;
  wrong("wrong-status:CL_KERNEL_COMPILE_WORK_GROUP_SIZE",
        text("the required size of %s", argument(1)), text("%zu, %zu, %zu", expected, rest, rest),
        text("%zu, %zu, %zu", got[0], got[1], got[2]),
        "clGetKernelWorkGroupInfo, its table of queries");
}
/*== expect_local_memory ==*/

static inline void expect_local_memory(cl_kernel kernel, cl_ulong of_arguments) {
  cl_ulong got = 0;
  CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof got, &got, NULL));
  if (got >= of_arguments) return;
  wrong("wrong-status:CL_KERNEL_LOCAL_MEM_SIZE", text("the local memory of %s", argument(1)),
        text("%s or more", argument(2)), text("%llu", (unsigned long long)got),
        "clGetKernelWorkGroupInfo: it includes what clSetKernelArg has asked for");
}
/*== require_group ==*/

static inline void require_group(cl_kernel kernel, size_t work_items) {
  size_t most = 0;
  CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                                 NULL));
  if (work_items > most) skip("a work-group is past the kernel's own limit");
}
/*== expect_argument_answer ==*/

static inline void expect_argument_answer(cl_kernel kernel, cl_uint query, size_t size,
                                          cl_ulong expected, cl_uint index) {
  answer got = no_answer;
  CHECK(clGetKernelArgInfo(kernel, index, query, size, got.words, &got.size));
  judge_answer("clGetKernelArgInfo", got, size, expected, 0);
}
/*== expect_argument_text ==*/

static inline void expect_argument_text(cl_kernel kernel, cl_uint query, cl_uint index,
                                        const char* expected) {
  text_answer* got = blank_text();
  CHECK(clGetKernelArgInfo(kernel, index, query, sizeof got->letters, got->letters, &got->size));
  judge_text("clGetKernelArgInfo", got, expected);
}
/*== enqueue_native_kernel ==*/

typedef struct {
  void *to, *from; /* buffers, which the driver replaces with their memory */
  size_t to_offset, from_offset, size;
} native_copy;

static inline void CL_CALLBACK copy_natively(void* block) {
  const native_copy* copy = (const native_copy*)block;
  memcpy((char*)copy->to + copy->to_offset, (const char*)copy->from + copy->from_offset,
         copy->size);
}

static inline cl_int enqueue_native_kernel(cl_command_queue queue, cl_mem from, cl_mem to,
                                           size_t from_offset, size_t to_offset, size_t size,
                                           cl_uint count, const cl_event* waits, cl_event* event) {
  /* Static, so that the compiler keeps the stores that overwrite it. */
  static native_copy block;
  const native_copy copy = {to, from, to_offset, from_offset, size};
  const cl_mem buffers[] = {to, from};
  const void* places[] = {(const void*)&block.to, (const void*)&block.from};
  block = copy;
  const cl_int result = clEnqueueNativeKernel(queue, copy_natively, &block, sizeof block, 2,
                                              buffers, places, count, waits, event);
  memset(&block, 0xA5, sizeof block);
  return result;
}
/*== end ==*/

}  // namespace clstress::c
// NOLINTEND(modernize-*)
