#include <array>
#include <optional>
#include <utility>

#include "tests/faults/context_calls.hpp"
#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

struct SpareQueue {
  cl_context context;
  cl_command_queue_properties properties;
};

}  // namespace

// Models a pool of one queue, whose key leaves out the profiling bit.
void add_queue_faults(Registry& faults) {
  const auto pool = make_guarded<std::optional<SpareQueue>>();
  const auto recycled = [pool](cl_context context, cl_command_queue_properties wanted) {
    const auto spare = pool->with([](auto& slot) { return std::exchange(slot, std::nullopt); });
    return spare && spare->context == context &&
                   (spare->properties | CL_QUEUE_PROFILING_ENABLE) == wanted
               ? spare->properties
               : wanted;
  };
  faults.add(
      {"queue-recycled-without-profiling", Kind::WrongStatus, 4,
       "After the last reference to an unprofiled queue is released, the next queue made is "
       "unprofiled too, if it asks for profiling with the same context and execution order",
       /*held_out=*/true},
      [pool](ReleaseQueue call, Next<ReleaseQueue> next) {
        const auto info = driver.clGetCommandQueueInfo;
        if (query<cl_uint>(info, call.queue, CL_QUEUE_REFERENCE_COUNT) == 1) {
          const SpareQueue spare{
              query<cl_context>(info, call.queue, CL_QUEUE_CONTEXT),
              query<cl_command_queue_properties>(info, call.queue, CL_QUEUE_PROPERTIES)};
          pool->with([&](auto& slot) { slot = spare; });
        }
        return next(call);
      },
      [recycled](CreateQueue call, Next<CreateQueue> next) {
        call.properties = recycled(call.context, call.properties);
        return next(call);
      },
      [recycled](CreateQueueWithProperties call, Next<CreateQueueWithProperties> next) {
        const bool only_bits =
            call.properties && call.properties[0] == CL_QUEUE_PROPERTIES && call.properties[2] == 0;
        const std::array<cl_queue_properties, 3> list{
            CL_QUEUE_PROPERTIES, recycled(call.context, only_bits ? call.properties[1] : 0), 0};
        if (only_bits) call.properties = list.data();
        return next(call);
      },
      // The handle of a released context can come back.
      on_each<CreateContext, CreateContextFromType>([pool](auto call, auto next) {
        cl_context context = next(call);
        pool->with([&](auto& slot) {
          if (slot && slot->context == context) slot.reset();
        });
        return context;
      }));
}

}  // namespace clstress::faults
