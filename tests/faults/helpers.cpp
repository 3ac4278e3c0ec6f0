#include "tests/faults/helpers.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <random>
#include <vector>

namespace clstress::faults {
namespace {

cl_mem allocation_of(cl_mem buffer) {
  cl_mem parent = parent_of(buffer);
  return parent ? parent : buffer;
}

cl_command_queue_properties properties_of(cl_command_queue queue) {
  return query<cl_command_queue_properties>(driver.clGetCommandQueueInfo, queue,
                                            CL_QUEUE_PROPERTIES);
}

}  // namespace

bool one_time_in(unsigned times) {
  thread_local std::mt19937 engine{std::random_device{}()};
  return engine() % times == 0;
}

// A real access, because drivers built on LLVM install a handler that swallows one raise(SIGSEGV).
void crash() {
  void* page = mmap(nullptr, kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<volatile char*>(page) = 0;
  std::abort();
}

void hang() {
  for (;;) pause();
}

// The kernel does the reading, so unmapped memory gives an error and a sanitizer sees nothing.
void read_stale(void* to, const void* from, size_t size) {
  const iovec local{to, size};
  const iovec remote{const_cast<void*>(from), size};
  syscall(SYS_process_vm_readv, getpid(), &local, 1UL, &remote, 1UL, 0UL);
}

size_t size_of(cl_mem buffer) {
  return query<size_t>(driver.clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

size_t origin_of(cl_mem buffer) {
  return query<size_t>(driver.clGetMemObjectInfo, buffer, CL_MEM_OFFSET);
}

cl_mem parent_of(cl_mem buffer) {
  return query<cl_mem>(driver.clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
}

bool has_flag(cl_mem buffer, cl_mem_flags any_of) {
  return (query<cl_mem_flags>(driver.clGetMemObjectInfo, buffer, CL_MEM_FLAGS) & any_of) != 0;
}

bool share_storage(cl_mem first, cl_mem second) {
  return allocation_of(first) == allocation_of(second);
}

cl_context context_of(cl_command_queue queue) {
  return query<cl_context>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
}

cl_device_id device_of(cl_command_queue queue) {
  return query<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

bool is_out_of_order(cl_command_queue queue) {
  return (properties_of(queue) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

bool is_profiled(cl_command_queue queue) {
  return (properties_of(queue) & CL_QUEUE_PROFILING_ENABLE) != 0;
}

cl_command_queue queue_of(cl_event event) {
  return query<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
}

cl_command_type type_of(cl_event event) {
  return query<cl_command_type>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_TYPE);
}

cl_int status_of(cl_event event) {
  return query<cl_int>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

bool is_unset_user_event(cl_event event) {
  return type_of(event) == CL_COMMAND_USER && status_of(event) > CL_COMPLETE;
}

bool in_context_of(cl_command_queue queue, std::span<const cl_event> events) {
  cl_context context = context_of(queue);
  return std::ranges::all_of(events, [context](cl_event event) {
    return query<cl_context>(driver.clGetEventInfo, event, CL_EVENT_CONTEXT) == context;
  });
}

void release_when_finished(cl_event event) {
  static auto* const held = new Guarded<std::vector<cl_event>>;
  held->with([event](auto& events) {
    std::erase_if(events, [](cl_event earlier) {
      if (status_of(earlier) > CL_COMPLETE) return false;
      driver.clReleaseEvent(earlier);
      return true;
    });
    events.push_back(event);
  });
}

bool holds(cl_mem buffer, size_t offset, size_t size) {
  const size_t capacity = size_of(buffer);
  return size > 0 && size <= capacity && offset <= capacity - size;
}

bool is_valid(const Read& call) { return call.host && holds(call.buffer, call.offset, call.size); }

bool is_valid(const Write& call) { return call.host && holds(call.buffer, call.offset, call.size); }

bool is_valid(const Fill& call) {
  return call.pattern && std::has_single_bit(call.pattern_size) && call.pattern_size <= 128 &&
         call.offset % call.pattern_size == 0 && call.size % call.pattern_size == 0 &&
         holds(call.buffer, call.offset, call.size);
}

bool is_valid_between_allocations(const Copy& call) {
  return holds(call.src, call.src_offset, call.size) &&
         holds(call.dst, call.dst_offset, call.size) && !share_storage(call.src, call.dst);
}

}  // namespace clstress::faults
