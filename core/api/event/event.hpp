#pragma once

#include "core/model/model.hpp"

// Queues and events, and the calls that order commands or wait for them.
namespace clstress {

namespace op {
extern const OpKind queue, marker, barrier, flush, finish, wait, pause;
extern const OpKind user_event, set_event, callback, profile;
}  // namespace op

enum class WaitBy : u8 { wait, poll, callback };
enum class Reaction : u8 { nothing, release, enqueue };
enum class Outcome : u8 { complete, failed, running };

namespace choices {
inline constexpr auto wait_by = words("wait", "poll", "callback");
inline constexpr auto outcome = words("complete", "failed", "running");
inline constexpr auto reaction = words("nothing", "release", "enqueue");
inline constexpr auto trigger = words("complete", "running", "submitted", "queued");
}  // namespace choices

namespace field {
inline constexpr Field new_queue = definition_field("id", object::queue);
inline constexpr Field new_event = definition_field("id", object::event);
inline constexpr Field of_event = reference_field("event", object::event);
inline constexpr Field since = reference_field("since", object::event, false);
inline constexpr Field events{.name = "events", .type = FieldType::events, .required = true};
inline constexpr Field out_of_order = flag_field("out-of-order");
inline constexpr Field profiled = flag_field("profiled");
inline constexpr Field with_properties = flag_field("with-properties");
inline constexpr Field on_second_device = flag_field("second-device");
inline constexpr Field by = choice_field("by", choices::wait_by);
inline constexpr Field outcome = choice_field("status", choices::outcome);
inline constexpr Field trigger = choice_field("on", choices::trigger);
inline constexpr Field asks = flag_field("asks");
inline constexpr Field reaction = choice_field("then", choices::reaction);
inline constexpr Field sets = reference_field("sets", object::event, false);
inline constexpr Field fails_all = flag_field("others-fail");
inline constexpr Field as_in_1_1 = flag_field("opencl-1.1");
inline constexpr Field milliseconds = extent_field("milliseconds", 1000);
}  // namespace field

namespace mistake {

constexpr Mistake without_times(std::string_view name, std::string_view meaning) {
  return harmless(name, CL_PROFILING_INFO_NOT_AVAILABLE, meaning);
}

inline constexpr Mistake queue_properties{"queue-properties",
                                          {CL_INVALID_VALUE, CL_INVALID_QUEUE_PROPERTIES},
                                          "a queue property that does not exist"};
inline constexpr Mistake set_twice =
    dangerous("set-twice", CL_INVALID_OPERATION, "setting a user event a second time");
inline constexpr Mistake status =
    dangerous("status", CL_INVALID_VALUE, "an execution status that the call does not take");
inline constexpr Mistake not_user_event =
    dangerous("not-user-event", CL_INVALID_EVENT, "setting the status of a command's event");
inline constexpr Mistake no_profiling =
    without_times("no-profiling", "a profiling query on a queue without profiling");
inline constexpr Mistake unfinished =
    without_times("unfinished", "a profiling query on an unfinished command");
inline constexpr Mistake user_event =
    without_times("user-event", "a profiling query on a user event");
// Only a plan's own calls have this one.
inline constexpr Mistake terminated = harmless(
    "terminated", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "waiting for a terminated command");

}  // namespace mistake

namespace capability {
extern const Capability out_of_order, timer_resolution;
}

// Waits for whatever may be left in the queue, even if the case has released it.
void drain(Model& m, Queue& queue);
// Waits for the callback, and checks the status that it was given. A negative one stands for any.
void expect_callback(Model& m, Slot record, cl_int status);
// Checks that what waits for the user event has not run, and then takes it as set.
void expect_held(Model& m, const Event& user);
void open_gate(Model& m, Event& user);
// Whether the host may wait for the event, or count on it, while other commands are held.
void require_due(Model& m, const Event& event);

void query_event(Model& m, const Op& op, Handle& object);
void query_queue(Model& m, const Op& op, Handle& object);

}  // namespace clstress
