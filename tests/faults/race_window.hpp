#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "tests/faults/context_calls.hpp"
#include "tests/faults/helpers.hpp"
#include "tests/faults/program_calls.hpp"
#include "tests/faults/svm_calls.hpp"

namespace clstress::faults {

// A driver runs callbacks on threads of its own, even for a program that has only one. Calls made
// from them take part in no race.
inline thread_local bool inside_callback = false;

template <class Call, class... Args>
struct MarkedCallback {
  static void CL_CALLBACK run(Args... args, void* registration) {
    const std::unique_ptr<Call> call(static_cast<Call*>(registration));
    const bool outer = std::exchange(inside_callback, true);
    call->callback(args..., call->user_data);
    inside_callback = outer;
  }

  static Result<Call> hook(Call call, Next<Call> next) {
    if (!call.callback) return next(call);
    auto* registration = new Call(call);
    call.callback = run;
    call.user_data = registration;
    const auto result = next(call);
    // A build that fails may have run its callback all the same.
    if constexpr (!requires { call.options; }) {
      if (result != CL_SUCCESS) delete registration;
    }
    return result;
  }
};

// The hooks that keep `inside_callback`. Every fault that uses a RaceWindow lists them first.
inline Installer mark_callbacks() {
  return [](cl_icd_dispatch& table) {
    const auto mark = [&]<class Call, class... Args>(MarkedCallback<Call, Args...> marked) {
      on_each<Call> (&marked.hook)(table);
    };
    mark(MarkedCallback<SetEventCallback, cl_event, cl_int>{});
    mark(MarkedCallback<SetDestructor, cl_mem>{});
    mark(MarkedCallback<SetContextDestructor, cl_context>{});
    mark(MarkedCallback<BuildProgram, cl_program>{});
    mark(MarkedCallback<LinkProgram, cl_program>{});
    mark(MarkedCallback<SvmEnqueuedFree, cl_command_queue, cl_uint, void**>{});
  };
}

// Models a field of a driver's object that is written, and read a moment later, without a lock.
// Copies share the fields.
template <class Value>
class RaceWindow {
 public:
  // Writes the field of `object` under the threads that are about to read it.
  void store(const void* object, const Value& value) const {
    if (!inside_callback) state_->with([&](State& state) { state.store(object, value); });
  }

  // Writes the field and pauses. Gives what another thread has written meanwhile, if any has.
  std::optional<Value> cross(const void* object, const Value& value) const {
    if (inside_callback) return std::nullopt;
    const auto visit = std::make_shared<Visit>(object);
    const bool contended = state_->with([&](State& state) {
      state.store(object, value);
      state.visits.push_back(visit);
      return state.contended;
    });
    if (contended) std::this_thread::sleep_for(kPause);
    state_->with([&](State& state) { std::erase(state.visits, visit); });
    return visit->overwritten;
  }

 private:
  // The kernel's timer slack adds as much again.
  static constexpr std::chrono::microseconds kPause{50};

  struct Visit {
    const void* object;
    std::optional<Value> overwritten = std::nullopt;
  };

  struct State {
    std::vector<std::shared_ptr<Visit>> visits;
    std::optional<std::thread::id> first_thread;
    // Spares a program with one thread the pauses.
    bool contended = false;

    void store(const void* object, const Value& value) {
      if (!first_thread) first_thread = std::this_thread::get_id();
      if (first_thread != std::this_thread::get_id()) contended = true;
      for (const auto& visit : visits) {
        if (visit->object == object) visit->overwritten = value;
      }
    }
  };

  std::shared_ptr<Guarded<State>> state_ = make_guarded<State>();
};

}  // namespace clstress::faults
