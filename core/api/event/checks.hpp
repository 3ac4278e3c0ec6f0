#pragma once

#include "core/plan/checks.hpp"

// Execution status, timestamps and event callbacks.
// NOLINTBEGIN(modernize-*)
namespace clstress::c {
/*== expect_event_answer ==*/

static inline void expect_event_answer(cl_event event, cl_event_info query, size_t size,
                                       cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetEventInfo(event, query, size, got.words, &got.size));
  judge_answer("clGetEventInfo", got, size, expected, ignored_bits);
}
/*== expect_queue_answer ==*/

static inline void expect_queue_answer(cl_command_queue queue, cl_command_queue_info query,
                                       size_t size, cl_ulong expected, cl_ulong ignored_bits) {
  answer got = no_answer;
  CHECK(clGetCommandQueueInfo(queue, query, size, got.words, &got.size));
  judge_answer("clGetCommandQueueInfo", got, size, expected, ignored_bits);
}
/*== expect_queue_properties ==*/

static inline void expect_queue_properties(cl_command_queue queue, const void* list, size_t count) {
  cl_ulong given[3];
  list_answer got = {{0}, 1};
  memcpy(given, list, sizeof given); /* the list does not outlast the next call */
  CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof got.words, got.words,
                              &got.size));
  judge_list("CL_QUEUE_PROPERTIES_ARRAY", &got, given, count);
}
/*== state_name ==*/

static inline const char* state_name(cl_int state) {
  const char* names[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"};
  return state >= CL_COMPLETE && state <= CL_QUEUED ? names[state] : text("%d", state);
}
/*== state_of ==*/

static inline cl_int state_of(cl_event event) {
  cl_int state = CL_QUEUED;
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  return state;
}
/*== expect_held ==*/

static inline void expect_held(cl_event event) {
  const cl_int state = state_of(event);
  if (state < 0) terminated(state);
  if (state >= CL_SUBMITTED) return;
  wrong(
      "wrong-order:ran-early",
      text("the status of %s while a user event holds it back", argument(1)),
      "CL_QUEUED or CL_SUBMITTED", state_name(state),
      "Execution Model; Event Objects: a command starts only when its prerequisites are complete");
}
/*== expect_incomplete ==*/

static inline void expect_incomplete(cl_event event) {
  const cl_int state = state_of(event);
  if (state < 0) terminated(state);
  if (state != CL_COMPLETE) return;
  wrong("wrong-order:ran-early",
        text("the status of %s while a user event holds an earlier command back", argument(1)),
        "not yet CL_COMPLETE", state_name(state),
        "Markers, Barriers and Waiting for Events: with no wait list, they complete only after all "
        "earlier commands of the queue");
}
/*== expect_complete ==*/

static inline void expect_complete(cl_event event) {
  const cl_int state = state_of(event);
  if (state < 0) terminated(state);
  if (state == CL_COMPLETE) return;
  wrong("wrong-order:wait-ended-early", text("the status of %s after waiting for it", argument(1)),
        "CL_COMPLETE", state_name(state),
        "clWaitForEvents, clFinish: they return once the commands are complete");
}
/*== expect_terminated ==*/

static inline void expect_terminated(cl_event event) {
  const cl_int state = state_of(event);
  if (state < 0) return;
  wrong("wrong-status:not-terminated",
        text("the status of %s after its user event failed", argument(1)), "negative",
        state_name(state),
        "clSetUserEventStatus: a negative status terminates the commands that wait for it");
}
/*== poll_until_complete ==*/

static inline void poll_until_complete(cl_event event) {
  const long eager_polls = 200;
  cl_int before = CL_QUEUED;
  for (long polls = 0; before > CL_COMPLETE; polls += polls < 10 * eager_polls) {
    const cl_int now = state_of(event);
    if (now > before) {
      wrong("wrong-status:status-moved-back", text("the status of %s", argument(1)),
            text("%s or later", state_name(before)), state_name(now),
            "Execution Model: a command passes through its states in order");
    }
    before = now;
    if (polls > eager_polls) pause_for(polls);
  }
}
/*== times_of ==*/

/* In the order of the queries. OpenCL 1 lacks the last. */
typedef struct {
  int count;
  cl_ulong at[5];
} timestamps;

static inline timestamps times_of(cl_event event) {
  timestamps found = {opencl_version >= 20 ? 5 : 4, {0}};
  for (int i = 0; i < found.count; ++i)
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, 8, &found.at[i], NULL));
  return found;
}

static inline const char* spell_times(timestamps found) {
  const char* all = text("%llu", (unsigned long long)found.at[0]);
  for (int i = 1; i < found.count; ++i) all = text("%s %llu", all, (unsigned long long)found.at[i]);
  return all;
}

static inline void wrong_times(const char* detail, const char* expected, timestamps found,
                               const char* rule) {
  wrong(text("wrong-time:%s", detail), text("the timestamps of %s", argument(1)), expected,
        spell_times(found), text("Profiling Operations on Memory Objects and Kernels: %s", rule));
}
/*== expect_times ==*/

/* If `earlier` is given, every timestamp must be later than that event's. */
static inline void expect_times(cl_event event, int ordered, cl_event earlier) {
  const char* stages[] = {"QUEUED", "SUBMIT", "START", "END", "COMPLETE"};
  const timestamps found = times_of(event);
  for (int i = 1; ordered && i < found.count; ++i) {
    if (found.at[i] >= found.at[i - 1]) continue;
    wrong_times(text("%s-before-%s", stages[i], stages[i - 1]),
                text("QUEUED <= SUBMIT <= START <= END%s", found.count > 4 ? " <= COMPLETE" : ""),
                found, "they mark the states of a command, which come in order");
  }
  if (ordered && opencl_version >= 30 && found.at[4] != found.at[3] &&
      !limit(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, 0)) {
    wrong_times("COMPLETE-after-END", "END = COMPLETE", found,
                "without device-side enqueue, COMPLETE is equivalent to END");
  }
  if (!earlier) return;
  const timestamps before = times_of(earlier);
  for (int i = 0; i < found.count; ++i) {
    if (found.at[i] > before.at[i]) continue;
    wrong_times("time-stands-still",
                text("each later than in %s: %s", argument(3), spell_times(before)), found,
                "they are the device's time counter in nanoseconds, which advances during a pause");
  }
}
/*== on_event ==*/

static inline void CL_CALLBACK on_event(cl_event event, cl_int state, void* record) {
  (void)event;
  note_call(record, state);
}
/*== on_event_ask ==*/

static inline void CL_CALLBACK on_event_ask(cl_event event, cl_int state, void* record) {
  cl_int now = 0;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof now, &now, NULL);
  note_call(record, state);
}
/*== on_event_release ==*/

static inline void CL_CALLBACK on_event_release(cl_event event, cl_int state, void* record) {
  ((callback*)record)->result = clReleaseEvent(event);
  note_call(record, state);
}
/*== give_event ==*/

/* The callback has a reference of its own, since the case may release the event first. */
static inline void give_event(callback* record, cl_event user_event) {
  CHECK(clRetainEvent(user_event));
  record->object = user_event;
}
/*== on_event_set ==*/

static inline void CL_CALLBACK on_event_set(cl_event event, cl_int state, void* given) {
  callback* record = (callback*)given;
  (void)event;
  record->result = clSetUserEventStatus((cl_event)record->object, CL_COMPLETE);
  clReleaseEvent((cl_event)record->object);
  note_call(record, state);
}
/*== give_queue ==*/

static inline void give_queue(callback* record, cl_command_queue queue) { record->object = queue; }
/*== on_event_enqueue ==*/

static inline void CL_CALLBACK on_event_enqueue(cl_event event, cl_int state, void* given) {
  callback* record = (callback*)given;
  (void)event;
  record->result = clEnqueueMarkerWithWaitList((cl_command_queue)record->object, 0, NULL, NULL);
  note_call(record, state);
}
/*== expect_called_with ==*/

/* A negative status stands for any. */
static inline void expect_called_with(const callback* record, cl_int expected) {
  const cl_int actual = record->status;
  if (expected >= 0 && actual < 0) terminated(actual);
  if (expected < 0 ? actual >= 0 : actual != expected) {
    wrong("wrong-status:callback-status", "the status given to a callback",
          expected < 0 ? "negative" : state_name(expected), state_name(actual),
          "clSetEventCallback: a callback is given the status it was registered for, or an error "
          "code if the command was terminated");
  }
  expect_called_once(record);
  if (expected >= 0) check_status("a-call-in-a-callback", record->result);
}
/*== end ==*/
}  // namespace clstress::c
// NOLINTEND(modernize-*)
