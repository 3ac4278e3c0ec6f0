// A second loader layer, for what can befall a driver apart from a bug that a case
// sets off. Each mishap is switched on by an environment variable.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tests/small_layer.hpp"

namespace {

size_t number(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 0 : std::stoul(value);
}

bool is_lost(cl_int* status) {
  const char* path = std::getenv("CLSTRESS_LOST_IF_EXISTS");
  if (path == nullptr || access(path, F_OK) != 0) return false;
  if (status != nullptr) *status = CL_DEVICE_NOT_AVAILABLE;
  return true;
}

bool is(const char* variable, std::string_view wanted) {
  const char* value = std::getenv(variable);
  return value != nullptr && value == wanted;
}

[[noreturn]] void sleep_for_ever() {
  for (;;) pause();
}

// For the first process to find the file, which then takes it away.
bool is_once(std::string_view mishap) {
  const char* path = std::getenv("CLSTRESS_ONCE_IF_EXISTS");
  return path != nullptr && is("CLSTRESS_ONCE", mishap) && unlink(path) == 0;
}

void say_last_words() {
  std::puts("the driver's last words");
  std::fflush(stdout);
}

[[gnu::noinline]] void end_by_segfault() {
  say_last_words();
  std::raise(SIGSEGV);
  std::abort();
}

[[gnu::noinline]] void end_by_exit() {
  say_last_words();
  std::exit(0);
}

// A thread of the driver's wakes now and then to free what has piled up.
void free_late(void* block, size_t milliseconds) {
  static std::atomic<void*> newest;
  [[maybe_unused]] static const bool started =
      (std::thread([milliseconds] {
         for (;;) {
           usleep(static_cast<useconds_t>(1000 * milliseconds));
           for (void* next = newest.exchange(nullptr); next != nullptr;)
             std::free(std::exchange(next, *static_cast<void**>(next)));
         }
       }).detach(),
       true);
  void*& older = *static_cast<void**>(block) = newest;
  while (!newest.compare_exchange_weak(older, block)) {
  }
}

}  // namespace

void install_calls() {
  table.clGetDeviceIDs = [](auto... arguments) {
    if (is("CLSTRESS_START_UP", "hang")) sleep_for_ever();
    return real->clGetDeviceIDs(arguments...);
  };
  table.clEnqueueNDRangeKernel = [](auto... arguments) {
    return is("CLSTRESS_NO_RESOURCES_FOR", "launch") ? CL_OUT_OF_RESOURCES
                                                     : real->clEnqueueNDRangeKernel(arguments...);
  };
  table.clCreateContext = [](auto properties, auto count, auto devices, auto notify, auto data,
                             auto status) {
    return is_lost(status)
               ? nullptr
               : real->clCreateContext(properties, count, devices, notify, data, status);
  };
  table.clCreateBuffer = [](auto context, auto flags, auto size, auto host, auto status) {
    static std::vector<std::string> leaked;
    const size_t bytes = number("CLSTRESS_LEAK_BYTES");
    const size_t pool = number("CLSTRESS_POOL_ENTRIES");
    if (bytes != 0 && (pool == 0 || leaked.size() < pool)) leaked.emplace_back(bytes, 'x');
    return is_lost(status) ? nullptr : real->clCreateBuffer(context, flags, size, host, status);
  };
  table.clCreateUserEvent = [](auto context, auto status) {
    if (const size_t milliseconds = number("CLSTRESS_FREES_AFTER_MILLISECONDS"))
      free_late(std::malloc(256), milliseconds);
    return real->clCreateUserEvent(context, status);
  };
  table.clEnqueueFillBuffer = [](auto... arguments) {
    usleep(static_cast<useconds_t>(1000 * number("CLSTRESS_FILL_MILLISECONDS")));
    if (is_once("segfault")) end_by_segfault();
    if (is_once("exit")) end_by_exit();
    if (is_once("throw")) throw std::out_of_range("the driver's own exception");
    if (is_once("stuck-thread")) std::thread(sleep_for_ever).join();
    if (is_once("hang")) sleep_for_ever();
    if (is_once("late-error")) {
      sleep(1);
      return CL_INVALID_VALUE;
    }
    return is("CLSTRESS_NO_RESOURCES_FOR", "fill") ? CL_OUT_OF_RESOURCES
                                                   : real->clEnqueueFillBuffer(arguments...);
  };
  table.clReleaseContext = [](auto context) {
    if (is("CLSTRESS_AFTER_RELEASE", "crash-at-exit")) std::atexit(end_by_segfault);
    return real->clReleaseContext(context);
  };
  // A compiler that takes one piece of a kernel for another.
  table.clCreateProgramWithSource = [](auto context, auto count, auto texts, auto lengths,
                                       auto status) {
    const char* from = std::getenv("CLSTRESS_MISREADS");
    const char* to = std::getenv("CLSTRESS_READS_INSTEAD");
    if (from == nullptr || to == nullptr || count != 1)
      return real->clCreateProgramWithSource(context, count, texts, lengths, status);
    std::string source = texts[0];
    if (const size_t at = source.find(from); at != source.npos)
      source.replace(at, std::strlen(from), to);
    const char* text = source.c_str();
    return real->clCreateProgramWithSource(context, 1, &text, nullptr, status);
  };
  table.clGetDeviceInfo = [](auto device, auto query, auto room, auto answer, auto size) {
    const char* name = std::getenv("CLSTRESS_NAME");
    if (name == nullptr || query != CL_DEVICE_NAME)
      return real->clGetDeviceInfo(device, query, room, answer, size);
    if (size != nullptr) *size = std::strlen(name) + 1;
    if (answer != nullptr) std::memcpy(answer, name, std::min(room, std::strlen(name) + 1));
    return CL_SUCCESS;
  };
}
