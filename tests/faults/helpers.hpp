#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>

#include "tests/faults/enqueue_calls.hpp"
#include "tests/faults/layer.hpp"
#include "tests/faults/object_calls.hpp"

namespace clstress::faults {

constexpr size_t kPage = 4096;

constexpr size_t round_down(size_t value, size_t step) { return value - value % step; }
constexpr size_t round_up(size_t value, size_t step) { return round_down(value + step - 1, step); }

// True at random, differently in each process.
bool one_time_in(unsigned times);

[[noreturn]] void crash();
[[noreturn]] void hang();

// Reads through a pointer that may dangle. Leaves `to` alone if the memory is gone.
void read_stale(void* to, const void* from, size_t size);

// State that a fault's hooks share. Capture the pointer by value.
template <class State>
class Guarded {
 public:
  template <class Action>
  auto with(const Action& action) {
    const std::lock_guard lock(mutex_);
    return action(state_);
  }

 private:
  std::mutex mutex_;
  State state_{};
};

template <class State>
auto make_guarded() {
  return std::make_shared<Guarded<State>>();
}

// The driver's own answers. A failed query, on a null handle for one, gives zero.
template <class Value, class Getter, class Handle>
Value query(Getter getter, Handle handle, cl_uint name) {
  Value value{};
  return getter(handle, name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

size_t size_of(cl_mem buffer);
size_t origin_of(cl_mem buffer);
cl_mem parent_of(cl_mem buffer);
bool has_flag(cl_mem buffer, cl_mem_flags any_of);
bool share_storage(cl_mem first, cl_mem second);

cl_context context_of(cl_command_queue queue);
cl_device_id device_of(cl_command_queue queue);
bool is_out_of_order(cl_command_queue queue);
bool is_profiled(cl_command_queue queue);

cl_command_queue queue_of(cl_event event);
cl_command_type type_of(cl_event event);
cl_int status_of(cl_event event);
bool is_unset_user_event(cl_event event);

// A list that mixes contexts is owed an error, which dropping entries would hide.
bool in_context_of(cl_command_queue queue, std::span<const cl_event> events);

// Takes over a reference. PoCL 3.1 aborts if a command is terminated while nobody holds its event.
void release_when_finished(cl_event event);

// A data fault checks these first. Bending a bad call into a good one would be a second bug.
bool holds(cl_mem buffer, size_t offset, size_t size);
bool is_valid(const Read& call);
bool is_valid(const Write& call);
bool is_valid(const Fill& call);
// Also false for a valid copy within one allocation, which bending could make overlap.
bool is_valid_between_allocations(const Copy& call);

// The call's wait list, or nothing if it is malformed and must reach the driver as it is.
template <class Call>
std::span<const cl_event> awaited(const Call& call) {
  if (!call.wait_list) return {};
  const std::span events(call.wait_list, call.wait_count);
  return std::ranges::contains(events, nullptr) ? events.first(0) : events;
}

template <class Call>
Call waiting_for(Call call, std::span<const cl_event> events) {
  call.wait_count = static_cast<cl_uint>(events.size());
  call.wait_list = events.empty() ? nullptr : events.data();
  return call;
}

// Runs a hidden command between `call`'s wait list and `call`, which keeps its own event. If the
// driver refuses the hidden command, `fallback` runs instead.
template <class Hidden, class Call>
cl_int after_hidden(Hidden hidden, const Call& call, const Call& fallback, Next<Call> next) {
  cl_event done = nullptr;
  hidden.wait_count = call.wait_count;
  hidden.wait_list = call.wait_list;
  hidden.event = &done;
  if (call_driver(hidden) != CL_SUCCESS) return next(fallback);
  const cl_int status = next(waiting_for(call, {&done, 1}));
  release_when_finished(done);
  return status;
}

// Fails a call that reports its status through a pointer.
template <class Call>
Result<Call> refuse(const Call& call, cl_int status) {
  if (call.status) *call.status = status;
  return nullptr;
}

// Passes a successful answer to the query `name` through `edit`.
template <class Value, class Call, class Edit>
cl_int edit_answer(const Call& call, Next<Call> next, cl_uint name, const Edit& edit) {
  const cl_int status = next(call);
  if (status == CL_SUCCESS && call.name == name && call.value) {
    Value value;
    std::memcpy(&value, call.value, sizeof value);
    value = edit(value);
    std::memcpy(call.value, &value, sizeof value);
  }
  return status;
}

}  // namespace clstress::faults
