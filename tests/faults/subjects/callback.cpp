#include <deque>
#include <unordered_map>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

using Destructors = Guarded<std::unordered_map<cl_mem, std::deque<SetDestructor>>>;

void CL_CALLBACK run_oldest_destructor(cl_mem buffer, void* destructors) {
  const SetDestructor oldest = static_cast<Destructors*>(destructors)->with([&](auto& lists) {
    auto& list = lists.at(buffer);
    const SetDestructor front = list.front();
    list.pop_front();
    if (list.empty()) lists.erase(buffer);
    return front;
  });
  oldest.callback(buffer, oldest.user_data);
}

}  // namespace

void add_callback_faults(Registry& faults) {
  faults.add({"callback-given-current-status", Kind::WrongStatus, 2,
              "A SUBMITTED or RUNNING callback set on an event that is already complete is given "
              "CL_COMPLETE"},
             [](SetEventCallback call, Next<SetEventCallback> next) {
               if ((call.status == CL_SUBMITTED || call.status == CL_RUNNING) &&
                   status_of(call.event) == CL_COMPLETE) {
                 call.status = CL_COMPLETE;
               }
               return next(call);
             });

  const auto destructors = std::make_shared<Destructors>();
  faults.add({"destructors-oldest-first", Kind::WrongOrder, 2,
              "Two or more destructor callbacks on a USE_HOST_PTR buffer run oldest first"},
             [destructors](SetDestructor call, Next<SetDestructor> next) {
               if (!call.callback || !has_flag(call.buffer, CL_MEM_USE_HOST_PTR)) return next(call);
               const cl_int status = next({call.buffer, run_oldest_destructor, destructors.get()});
               if (status == CL_SUCCESS) {
                 destructors->with([&](auto& lists) { lists[call.buffer].push_back(call); });
               }
               return status;
             });
}

}  // namespace clstress::faults
