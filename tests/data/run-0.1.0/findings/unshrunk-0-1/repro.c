/*
 * Found by clstress 0.1.0.
 * signature:    hang:stuck:unshrunk
 * driver:       Portable Computing Language 3.1+debian on pthread-skylake-avx512-AMD EPYC
 * where:        the driver, during clEnqueueFillBuffer
 * expected:     it goes on
 * actual:       nothing happened within the time-out
 * rule:         Execution Model: a command whose prerequisites are met completes
 * 
 *
 * Build: cc repro.c -lOpenCL
 * Run:   ./a.out [device index]
 * Exits 0 on a correct driver, 1 on a faulty one, 77 if the device lacks a feature.
 * The case itself is run_case(), at the end.
 */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static cl_device_id device;
static int major_version;
static cl_context context;
static cl_command_queue main_queue;
static cl_int status;
static unsigned time_limit;

#define END(code, ...) (printf(__VA_ARGS__), puts(""), fflush(stdout), _exit(code))
#define FAIL(...) END(1, "FAIL: " __VA_ARGS__)
#define SKIP(...) END(77, "SKIP: " __VA_ARGS__)

/* Arrays that are passed to a call are overwritten as soon as it returns. */
static _Alignas(128) unsigned char scratch[1 << 16];
static size_t scratch_used;

static void expect_status(const char *call, cl_int got, cl_int wanted, cl_int or_wanted) {
  memset(scratch, 0xA5, scratch_used);
  scratch_used = 0;
  status = 0x5A5A; /* the next call must store its own */
  if (got == wanted || got == or_wanted) return;
  if (got == CL_OUT_OF_RESOURCES || got == CL_OUT_OF_HOST_MEMORY ||
      got == CL_MEM_OBJECT_ALLOCATION_FAILURE)
    SKIP("%s: out of resources (%d)", call, got);
  FAIL("%s: expected status %d, actual %d", call, wanted, got);
}
#define CHECK(call) expect_status(#call, call, CL_SUCCESS, CL_SUCCESS)
#define REFUSED(call, wanted, or_wanted) expect_status(#call, call, wanted, or_wanted)

static void on_signal(int number) {
  const char *text = number == SIGALRM ? "FAIL: expected progress, actual: a hang\n"
                                       : "FAIL: expected the process to live, actual: a crash\n";
  (void)!write(STDOUT_FILENO, text, strlen(text));
  _exit(1);
}

/* Takes device number `wanted`, or else the first on that platform, or else the first of all. */
static void find_device(const char *wanted, const char *platform_name) {
  cl_platform_id platforms[64];
  cl_uint platform_count = 0;
  int number = 0, settled = 0;
  char text[1024];
  if (clGetPlatformIDs(64, platforms, &platform_count) != CL_SUCCESS) platform_count = 0;
  for (cl_uint p = 0; p < platform_count && p < 64; ++p) {
    cl_device_id devices[64];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &count) != CL_SUCCESS) continue;
    CHECK(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof text, text, NULL));
    const int preferred = strcmp(text, platform_name) == 0;
    CHECK(clGetPlatformInfo(platforms[p], CL_PLATFORM_VERSION, sizeof text, text, NULL));
    for (cl_uint d = 0; d < count && d < 64; ++d, ++number) {
      if (wanted ? strtol(wanted, NULL, 10) != number : settled || (device && !preferred)) continue;
      device = devices[d];
      major_version = text[7] - '0';
      settled = preferred;
    }
  }
  if (!device) SKIP("no such OpenCL device");
  CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof text, text, NULL));
  if (text[7] - '0' < major_version) major_version = text[7] - '0';
  CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof text, text, NULL));
  printf("Device: %s\n", text);
  fflush(stdout);
}

static void open_context(void) {
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  CHECK(status);
  main_queue = clCreateCommandQueue(context, device, 0, &status);
  CHECK(status);
  /* Only now, since a driver may install handlers of its own as it starts. */
  const int signals[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGILL};
  for (int i = 0; i < 5; ++i) signal(signals[i], on_signal);
}

/* A numeric property of the device; 0 if it has none such. */
static cl_ulong limit(cl_device_info name, int index) {
  cl_ulong values[16] = {0};
  clGetDeviceInfo(device, name, sizeof values, values, NULL);
  return values[index];
}
#define NEED(condition) ((condition) ? (void)0 : SKIP("the device does not meet: %s", #condition))

static void *in_scratch(const void *values, size_t size) {
  void *copy = scratch + scratch_used;
  scratch_used += (size + 127) / 128 * 128;
  return values ? memcpy(copy, values, size) : copy;
}
#define SIZES(...) in_scratch((size_t[]){__VA_ARGS__}, sizeof((size_t[]){__VA_ARGS__}))
#define HANDLES(...) in_scratch((void *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}))

/* Test data. Each style is a table of DATA_PERIOD bytes, and a seed picks a place in it. The period
   is 8 times a prime, so no shift by a power of two maps the data onto itself. */
enum { DATA_PERIOD = 8 * 32749, POISON_BYTE = 0xA5 };
enum { NOISE, FINITE, RUNS, ZEROS, ONES, POISON };

static inline uint64_t data_mix(uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 29)) * 0xD6E8FEB86659FD93U;
  return x ^ (x >> 32);
}

/* Bytes 8 * index to 8 * index + 7 of a table, lowest first. */
static inline uint64_t data_word(int style, uint64_t index) {
  const uint64_t each_byte = 0x0101010101010101U;
  const uint64_t noise = data_mix(index);
  if (style == NOISE) return noise;
  if (style == ZEROS) return 0;
  if (style == ONES) return ~(uint64_t)0;
  if (style == POISON) return POISON_BYTE * each_byte;
  if (style == FINITE) {
    /* As half, float or double: zeros of both signs, and normal numbers. Bit 6 of each byte is the
       opposite of bit 5, so no exponent is all zeros or all ones. */
    if (noise % 16 == 0) return noise & (uint64_t)1 << 63;
    return (noise & ~(0x40 * each_byte)) | (~noise & 0x20 * each_byte) << 1;
  }
  /* RUNS: stretches of 8 to 4096 bytes that are noise, zeros, ones, or one repeated value. */
  const uint64_t run = data_mix(~(index >> data_mix(index / 512) % 10));
  switch (run % 8) {
    case 0:
    case 1:
      return 0;
    case 2:
      return ~(uint64_t)0;
    case 3:
      return (run >> 56) * each_byte;
    case 4:
      return (run >> 32) * 0x100000001U;
    case 5:
      return run;
    case 6:
      return noise << 32;
    default:
      return noise;
  }
}

/* Byte i is at start + (phase + i) % period in the style's table. */
typedef struct {
  int style;
  size_t start, period, phase;
} content;
#define data(style, phase) ((content){style, 0, DATA_PERIOD, phase})

static unsigned char byte_of(content c, size_t i) {
  const size_t at = (c.start + (c.phase + i) % c.period) % DATA_PERIOD;
  return (unsigned char)(data_word(c.style, at / 8) >> at % 8 * 8);
}
/* Like data(), but repeating sooner. */
#define pattern(style, start, period, phase) ((content){style, start, period, phase})

static void *store(void *memory, size_t offset, size_t size, content c) {
  for (size_t i = 0; i < size; ++i) ((unsigned char *)memory)[offset + i] = byte_of(c, i);
  return memory;
}
#define BYTES(size, c) store(in_scratch(NULL, size), 0, size, c)

static void expect(const char *what, const void *memory, size_t offset, size_t size, content c) {
  for (size_t i = 0; i < size; ++i) {
    const unsigned char actual = ((const unsigned char *)memory)[offset + i];
    if (actual != byte_of(c, i))
      FAIL("%s, byte %zu: expected 0x%02x, actual 0x%02x", what, offset + i, byte_of(c, i), actual);
  }
}

/* Poisoned memory between guard bytes, `skew` bytes past a page boundary. */
static unsigned char *host_array(size_t size, size_t skew) {
  const size_t whole = (4096 + skew + size + 128 + 4095) / 4096 * 4096;
  unsigned char *base = aligned_alloc(4096, whole);
  if (!base) SKIP("out of host memory");
  return (unsigned char *)memset(base, 0xA5, whole) + 4096 + skew;
}

static void check_guards(const unsigned char *array, size_t size) {
  expect("the guard before a host array", array - 128, 0, 128, data(POISON, 0));
  expect("the guard after a host array", array + size, 0, 128, data(POISON, 0));
}

/* The driver has no more business with this memory. */
static void discard(unsigned char *array, size_t size) {
  check_guards(array, size);
  for (volatile unsigned char *byte = array; byte < array + size; ++byte) *byte = 0xA5;
  if (size > 1 << 16) free(array - (uintptr_t)array % 4096 - 4096);
}

#define EXPECT_EQUAL(actual, expected)                                            \
  do {                                                                            \
    const long long got = (long long)(actual), wanted = (long long)(expected);    \
    if (got != wanted) FAIL("%s: expected %lld, actual %lld", #actual, wanted, got); \
  } while (0)

static cl_int state_of(cl_event event) {
  cl_int state = CL_QUEUED;
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  return state;
}

typedef struct {
  const char *name;
  int modern; /* OpenCL C 2.0 or later */
  const char *source;
  cl_context built_for;
  cl_program program;
  cl_kernel shared;
} kernel_source;

static cl_kernel get_kernel(kernel_source *k, int fresh, size_t group) {
  if (k->built_for != context) {
    const char *options = !k->modern ? "" : major_version == 2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
    alarm(0);
    k->built_for = context;
    k->program = clCreateProgramWithSource(context, 1, &k->source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(k->program, 1, &device, options, NULL, NULL));
    k->shared = clCreateKernel(k->program, k->name, &status);
    CHECK(status);
    alarm(time_limit);
  }
  size_t most = 0;
  CHECK(clGetKernelWorkGroupInfo(k->shared, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL));
  NEED(group <= most);
  if (!fresh) return k->shared;
  cl_kernel kernel = clCreateKernel(k->program, k->name, &status);
  CHECK(status);
  return kernel;
}

static kernel_source source0 = {.name = "copy_uint3", .modern = 0, .source =
  "kernel void copy_uint3(global uint *dst, ulong to, ulong count, global const uint *src, ulong from) {\n"
  "  size_t i = get_global_id(0);\n"
  "  if (i < count) vstore3(vload3(from + i, src), to + i, dst);\n"
  "}\n"};

static void run_case(void) {
  cl_mem b0 = NULL;
  unsigned char *host0 = NULL;
  cl_mem b1 = NULL;
  unsigned char *host1 = NULL;
  cl_event e0 = NULL;
  cl_kernel kernel0 = NULL;
  unsigned char *host2 = NULL;
  cl_event e1 = NULL;
  unsigned char *host3 = NULL;

  /* buffer id=b0 size=4096 alloc=none access=read-write */
  CHECK((b0 = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, &status), status));

  /* write buffer=b0 size=4096 seed=214396 */
  host0 = host_array(4096, 0);
  store(host0, 0, 4096, data(NOISE, 191448));
  CHECK(clEnqueueWriteBuffer(main_queue, b0, CL_FALSE, 0, 4096, host0, 0, NULL, NULL));

  /* buffer id=b1 size=1686 alloc=alloc-copy skew=512 seed=958687 */
  host1 = host_array(1686, 512);
  store(host1, 0, 1686, data(NOISE, 213928));
  CHECK((b1 = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR, 1686, host1, &status), status));
  discard(host1, 1686);

  /* fill buffer=b1 offset=256 size=1328 pattern=16 seed=341584 event=e0 */
  CHECK(clEnqueueFillBuffer(main_queue, b1, BYTES(16, pattern(NOISE, 164952, 16, 0)), 16, 256, 1328, 0, NULL, &e0));

  /* wait events=e0 */
  CHECK(clWaitForEvents(1, HANDLES(e0)));
  EXPECT_EQUAL(state_of(e0), CL_COMPLETE);
  discard(host0, 4096);

  /* kernel-copy src=b1 dst=b0 dst-offset=144 size=1680 type=uint3 local-x=32 */
  kernel0 = get_kernel(&source0, 0, 32);
  CHECK(clSetKernelArg(kernel0, 0, 8, HANDLES(b0)));
  CHECK(clSetKernelArg(kernel0, 1, 8, SIZES(12)));
  CHECK(clSetKernelArg(kernel0, 2, 8, SIZES(140)));
  CHECK(clSetKernelArg(kernel0, 3, 8, HANDLES(b1)));
  CHECK(clSetKernelArg(kernel0, 4, 8, SIZES(0)));
  CHECK(clEnqueueNDRangeKernel(main_queue, kernel0, 1, NULL, SIZES(160), SIZES(32), 0, NULL, NULL));

  /* read buffer=b0 size=4096 skew=7 event=e1 */
  host2 = host_array(4096, 7);
  CHECK(clEnqueueReadBuffer(main_queue, b0, CL_FALSE, 0, 4096, host2, 0, NULL, &e1));

  /* wait events=e1 */
  CHECK(clWaitForEvents(1, HANDLES(e1)));
  EXPECT_EQUAL(state_of(e1), CL_COMPLETE);
  expect("b0", host2, 0, 144, data(NOISE, 191448));
  expect("b0", host2, 144, 256, data(NOISE, 213928));
  expect("b0", host2, 400, 1328, pattern(NOISE, 164952, 16, 0));
  expect("b0", host2, 1728, 96, data(NOISE, 215512));
  expect("b0", host2, 1824, 2272, data(NOISE, 193272));
  discard(host2, 4096);

  /* Finish, compare every buffer, and release. */
  host3 = host_array(1686, 0);
  CHECK(clEnqueueReadBuffer(main_queue, b1, CL_TRUE, 0, 1686, host3, 0, NULL, NULL));
  expect("b1", host3, 0, 256, data(NOISE, 213928));
  expect("b1", host3, 256, 1328, pattern(NOISE, 164952, 16, 0));
  expect("b1", host3, 1584, 102, data(NOISE, 215512));
  discard(host3, 1686);
  CHECK(clReleaseEvent(e0));
  CHECK(clReleaseEvent(e1));
  CHECK(clReleaseMemObject(b0));
  CHECK(clReleaseMemObject(b1));
}

int main(int argc, char **argv) {
  find_device(argc > 1 ? argv[1] : NULL, "Portable Computing Language");
  NEED(limit(CL_DEVICE_COMPILER_AVAILABLE, 0));
  NEED(limit(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0) >= 32u);
  NEED(limit(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0) >= 32u);
  time_limit = 10;
  for (long run = 0; run < 1; ++run) {
    if (run == 0) open_context();
    alarm(time_limit);
    run_case();
  }
  END(0, "PASS");
}
