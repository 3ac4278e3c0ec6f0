// The executor's checks of queries, execution status, timestamps and callbacks.
#include <fmt/format.h>

#include <thread>

#include "core/exec/executor.hpp"

namespace clstress {
namespace {

constexpr auto time_names = words("QUEUED", "SUBMIT", "START", "END", "COMPLETE");
constexpr std::string_view profiling_rule = "Profiling Operations on Memory Objects and Kernels: ";
constexpr std::string_view callback_rule =
    "clSetEventCallback, clSetMemObjectDestructorCallback: a callback runs once, when its event "
    "reaches the status or its buffer is deleted; destructors run newest first";

std::string spell_state(cl_int status) {
  return symbols::execution_status.spell(static_cast<u64>(status));
}

}  // namespace

void Executor::perform(const step::ExpectAnswer& expect) {
  // Poison beyond the answer shows a driver that writes too much; inside it, too little.
  std::array<u64, 2> answer;
  Content::poison().write(reinterpret_cast<u8*>(answer.data()), sizeof answer);
  size_t size = 0;
  const std::array<u64, 5> args{resolve({Arg::slot, expect.object}), expect.name, expect.size,
                                reinterpret_cast<u64>(answer.data()), reinterpret_cast<u64>(&size)};
  void* unused = nullptr;
  judge(expect.function->name, expect.function->invoke(args.data(), unused));

  const std::string query = symbols::name.spell(expect.name);
  const u64 actual = expect.size == sizeof(u64) ? answer[0] : static_cast<u32>(answer[0]);
  const u64 expected = resolve(expect.expected);
  const auto spell = [&](u64 word) {
    if (expect.expected.symbols != nullptr) return expect.expected.symbols->spell(word);
    return expect.expected.kind == Arg::number ? std::to_string(word) : fmt::format("{:#x}", word);
  };
  const auto wrong = [&](std::string_view part, std::string wanted, std::string got) {
    fail({FailureKind::wrong_status, query},
         fmt::format("{}{} of {}", part, query, name(expect.object)), std::move(wanted),
         std::move(got), fmt::format("{}, its table of queries", expect.function->name));
  };
  if (((actual ^ expected) & ~expect.ignored_bits) != 0) wrong("", spell(expected), spell(actual));
  if (size != expect.size) wrong("the size of ", std::to_string(expect.size), std::to_string(size));
  const u8* beyond = reinterpret_cast<const u8*>(answer.data()) + expect.size;
  if (!Content::poison().matches(beyond, sizeof answer - expect.size)) {
    wrong("the bytes after ", "untouched", "overwritten");
  }
}

cl_int Executor::status_of(Slot event) {
  cl_int status = CL_QUEUED;
  judge("clGetEventInfo", clGetEventInfo(value<cl_event>(event), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                         sizeof status, &status, nullptr));
  return status;
}

void Executor::fail_command(cl_int status) {
  excuse_termination(status);
  judge("a-command", status);
}

void Executor::perform(const step::ExpectState& expect) {
  const cl_int status = status_of(expect.event);
  const auto wrong = [&](Symptom symptom, const char* when, const char* wanted, const char* rule) {
    fail(std::move(symptom), fmt::format("the status of {} {}", name(expect.event), when), wanted,
         spell_state(status), rule);
  };
  if (expect.state == step::State::terminated) {
    if (status < 0) return;
    wrong({FailureKind::wrong_status, "not-terminated"}, "after its user event failed", "negative",
          "clSetUserEventStatus: a negative status terminates the commands that wait for it");
  }
  if (status < 0) fail_command(status);
  if (expect.state == step::State::held && status < CL_SUBMITTED) {
    wrong({FailureKind::wrong_order, "ran-early"}, "while a user event holds it back",
          "CL_QUEUED or CL_SUBMITTED",
          "Execution Model; Event Objects: a command starts only when its prerequisites are "
          "complete");
  }
  if (expect.state == step::State::incomplete && status == CL_COMPLETE) {
    wrong({FailureKind::wrong_order, "ran-early"},
          "while a user event holds an earlier command back", "not yet CL_COMPLETE",
          "Markers, Barriers and Waiting for Events: with no wait list, they complete only after "
          "all earlier commands of the queue");
  }
  if (expect.state == step::State::complete && status != CL_COMPLETE) {
    wrong({FailureKind::wrong_order, "wait-ended-early"}, "after waiting for it", "CL_COMPLETE",
          "clWaitForEvents, clFinish: they return once the commands are complete");
  }
}

void Executor::perform(const step::Poll& poll) {
  constexpr int eager_polls = 200;
  cl_int before = CL_QUEUED;
  for (int polls = 0; before > CL_COMPLETE; polls = std::min(polls + 1, 10 * eager_polls)) {
    const cl_int now = status_of(poll.event);
    if (now > before) {
      fail({FailureKind::wrong_status, "status-moved-back"},
           fmt::format("the status of {}", name(poll.event)), spell_state(before) + " or later",
           spell_state(now), "Execution Model: a command passes through its states in order");
    }
    before = now;
    if (polls > eager_polls) std::this_thread::sleep_for(std::chrono::microseconds(polls));
  }
}

std::vector<cl_ulong> Executor::times_of(Slot event) {
  std::vector<cl_ulong> times(device_.info.major_version >= 2 ? 5 : 4);
  for (cl_uint i = 0; i < times.size(); ++i) {
    judge("clGetEventProfilingInfo",
          clGetEventProfilingInfo(value<cl_event>(event), CL_PROFILING_COMMAND_QUEUED + i,
                                  sizeof(cl_ulong), &times[i], nullptr));
  }
  return times;
}

void Executor::perform(const step::ExpectTimes& expect) {
  const std::vector<cl_ulong> times = times_of(expect.event);
  const auto wrong = [&](std::string detail, std::string wanted, std::string_view rule) {
    fail({FailureKind::wrong_time, std::move(detail)},
         fmt::format("the timestamps of {}", name(expect.event)), std::move(wanted),
         fmt::format("{}", fmt::join(times, " ")), std::string(profiling_rule) += rule);
  };
  for (std::size_t i = 1; expect.ordered && i < times.size(); ++i) {
    if (times[i] >= times[i - 1]) continue;
    wrong(fmt::format("{}-before-{}", time_names[i], time_names[i - 1]),
          fmt::format("{}", fmt::join(std::span(time_names).first(times.size()), " <= ")),
          "they mark the states of a command, which come in order");
  }
  if (expect.ordered && device_.info.major_version >= 3 && !device_.info.device_enqueue &&
      times[4] != times[3]) {
    wrong("COMPLETE-after-END", "END = COMPLETE",
          "without device-side enqueue, COMPLETE is equivalent to END");
  }
  if (expect.earlier == 0) return;
  const std::vector<cl_ulong> earlier = times_of(expect.earlier);
  if (!std::ranges::equal(times, earlier, std::greater())) {
    wrong("time-stands-still",
          fmt::format("each later than in {}: {}", name(expect.earlier), fmt::join(earlier, " ")),
          "they are the device's time counter in nanoseconds, which advances during a pause");
  }
}

void Executor::perform(const step::ExpectCallback& expect) {
  const auto& record = *value<const CallbackRecord*>(expect.callback);
  pulse_.phase.store(Pulse::awaiting_callback, std::memory_order_relaxed);
  record.calls.wait(0);
  pulse_.phase.store(Pulse::running, std::memory_order_relaxed);
  const cl_int status = record.status;
  if (expect.status >= 0 && status < 0) fail_command(status);
  if (expect.status < 0 ? status >= 0 : status != expect.status) {
    fail({FailureKind::wrong_status, "callback-status"}, "the status given to a callback",
         expect.status < 0 ? "negative" : spell_state(expect.status), spell_state(status),
         "clSetEventCallback: a callback is given the status it was registered for, or an error "
         "code if the command was terminated");
  }
  if (record.calls != 1) {
    fail({FailureKind::wrong_status, "callback-repeated"}, "how often a callback ran", "1",
         std::to_string(record.calls), callback_rule);
  }
  if (expect.after != 0 && value<const CallbackRecord*>(expect.after)->turn > record.turn) {
    fail({FailureKind::wrong_order, "destructor-order"}, "the destructor callbacks of a buffer",
         "newest first", "oldest first", callback_rule);
  }
}

void Executor::perform(const step::ExpectNoCallback& expect) {
  if (value<const CallbackRecord*>(expect.callback)->calls == 0) return;
  fail({FailureKind::wrong_order, "callback-early"},
       "a callback of a command that is held back, or of a buffer that is still in use",
       "not called yet", "called", callback_rule);
}

}  // namespace clstress
