#pragma once

#include <CL/cl.h>
#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "core/plan/plan.hpp"
#include "core/schema/symptom.hpp"

// A check is a function in a checks.hpp, in what C and C++ have in common. The executor calls it,
// and a reproducer quotes it. This is what a check can use in the executor; reports/runtime.c.in
// has the same for a reproducer.
namespace clstress {

// How a check ends a run.
struct CheckFailed {
  Symptom symptom;
  std::string where, expected, actual, rule;
};
struct CallFailed {
  std::string_view function;
  cl_int status;
  std::string log = {};
};
struct CommandTerminated {
  cl_int status;
};
struct Undecided {
  std::string reason;
};

namespace c {

using std::atomic_int;

inline cl_device_id device = nullptr;
inline cl_device_id second_device = nullptr;  // if the user has named one
inline cl_context context = nullptr;          // some context of that device, once there is one
inline int opencl_version = 0;
inline atomic_int context_ran_short;  // an error callback has said so during this run
inline int own_output = 1;            // the standard output, even while a check captures that

// The check that is running.
struct Invocation {
  const Plan* plan;
  std::span<const Arg> args;
};
inline thread_local Invocation invocation;

// `symptom` is a kind of failure and a detail, as in "wrong-order:ran-early".
[[noreturn]] void wrong(const char* symptom, const char* where, const char* expected,
                        const char* actual, const char* rule);
[[noreturn]] void skip(const char* reason);
// A command of the case has ended with this error.
[[noreturn]] void terminated(cl_int status);
// How the plan spells an argument of the check, counted from 1, and another value of its kind.
const char* argument(int position);
const char* like_argument(int position, cl_ulong value);
// Wakes whoever waits for the counter to change.
inline void wake(atomic_int* counter) { counter->notify_all(); }

void check_status(std::string_view call, cl_int status);
#define CHECK(call) check_status(#call, call)

}  // namespace c

// A check, and a function or variable of a checks.hpp as an argument.
#define CLSTRESS_CHECK(name) (::clstress::detail::function<&::clstress::c::name, #name>)
#define CLSTRESS_ADDRESS_OF(name) \
  ::clstress::Arg(reinterpret_cast<u64>(&::clstress::c::name), #name)

}  // namespace clstress
