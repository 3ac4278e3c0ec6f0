#include <cstdlib>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tests/faults/context_calls.hpp"
#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

// Counts the application's references to each context, which the driver's count mixes with those
// of other objects. Calls `on_last(context)` just before the last of them is released.
template <class Action>
Installer before_last_context_release(const Action& on_last) {
  const auto counts = make_guarded<std::unordered_map<cl_context, size_t>>();
  return [counts, on_last](cl_icd_dispatch& table) {
    on_each<CreateContext, CreateContextFromType>([counts](auto call, auto next) {
      cl_context context = next(call);
      if (context) counts->with([&](auto& all) { all[context] = 1; });
      return context;
    })(table);
    on_each<RetainContext>([counts](RetainContext call, Next<RetainContext> next) {
      counts->with([&](auto& all) {
        if (const auto found = all.find(call.context); found != all.end()) ++found->second;
      });
      return next(call);
    })(table);
    on_each<ReleaseContext>([counts, on_last](ReleaseContext call, Next<ReleaseContext> next) {
      const bool last = counts->with([&](auto& all) {
        const auto found = all.find(call.context);
        if (found == all.end() || --found->second > 0) return false;
        all.erase(found);
        return true;
      });
      if (last) on_last(call.context);
      return next(call);
    })(table);
  };
}

using SharedContextDestructor = std::shared_ptr<SetContextDestructor>;

void CL_CALLBACK run_context_destructor_once(cl_context context, void* registration) {
  const std::unique_ptr<SharedContextDestructor> held(
      static_cast<SharedContextDestructor*>(registration));
  SetContextDestructor& call = **held;
  if (const auto callback = std::exchange(call.callback, nullptr))
    callback(context, call.user_data);
}

void add_context_destructor_early(Registry& faults) {
  const auto lists = make_guarded<
      std::unordered_map<cl_context, std::vector<std::weak_ptr<SetContextDestructor>>>>();
  faults.add(
      {"context-destructor-early", Kind::WrongOrder, 2,
       "The newest of two or more destructor callbacks runs at the application's last release of "
       "a context that other objects still keep alive",
       /*held_out=*/true},
      [lists](SetContextDestructor call, Next<SetContextDestructor> next) {
        if (!call.callback) return next(call);
        const auto shared = std::make_shared<SetContextDestructor>(call);
        auto* registration = new SharedContextDestructor(shared);
        const cl_int status = next({call.context, run_context_destructor_once, registration});
        if (status == CL_SUCCESS) {
          lists->with([&](auto& all) {
            // Expired entries belong to an earlier context with the same handle.
            std::erase_if(all[call.context], [](const auto& entry) { return entry.expired(); });
            all[call.context].emplace_back(shared);
          });
        } else {
          delete registration;
        }
        return status;
      },
      before_last_context_release([lists](cl_context context) {
        const auto list = lists->with([&](auto& all) { return all.extract(context); });
        if (!list || list.mapped().size() < 2 ||
            query<cl_uint>(driver.clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT) < 2) {
          return;
        }
        if (const auto newest = list.mapped().back().lock()) {
          std::exchange(newest->callback, nullptr)(context, newest->user_data);
        }
      }));
}

struct WorkerPool {
  size_t contexts = 0;
  bool running = false;
  int starts = 0;
};

// Models workers that start at the first launch and stop with the last context. Each start
// registers an exit handler, and the second handler frees what the first has freed.
void add_restart_crashes_at_exit(Registry& faults) {
  const auto pool = make_guarded<WorkerPool>();
  faults.add({"context-restart-exit-crash", Kind::Crash, 4,
              "A process that launches a kernel, releases every context, makes another and "
              "launches a kernel again raises SIGSEGV in an exit handler",
              /*held_out=*/true},
             on_each<CreateContext, CreateContextFromType>([pool](auto call, auto next) {
               cl_context context = next(call);
               if (context) pool->with([](WorkerPool& workers) { ++workers.contexts; });
               return context;
             }),
             before_last_context_release([pool](cl_context /*context*/) {
               pool->with([](WorkerPool& workers) {
                 if (--workers.contexts == 0) workers.running = false;
               });
             }),
             on_each<Launch, Task>([pool](auto call, auto next) {
               const cl_int status = next(call);
               if (status != CL_SUCCESS) return status;
               pool->with([](WorkerPool& workers) {
                 if (workers.contexts == 0 || std::exchange(workers.running, true)) return;
                 if (++workers.starts == 2) std::atexit(crash);
               });
               return status;
             }));
}

}  // namespace

void add_context_faults(Registry& faults) {
  add_context_destructor_early(faults);
  add_restart_crashes_at_exit(faults);
}

}  // namespace clstress::faults
