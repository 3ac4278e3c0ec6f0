#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

// A call with any of these wrong is owed its own error code.
bool has_valid_range_and_handles(const Map& call) {
  const auto events = awaited(call);
  const bool well_formed = call.wait_list ? !events.empty() : call.wait_count == 0;
  return holds(call.buffer, call.offset, call.size) && well_formed &&
         in_context_of(call.queue, events) &&
         query<cl_context>(driver.clGetMemObjectInfo, call.buffer, CL_MEM_CONTEXT) ==
             query<cl_context>(driver.clGetCommandQueueInfo, call.queue, CL_QUEUE_CONTEXT);
}

struct StagedMap {
  cl_command_queue queue;
  std::vector<char> original;
};

using StagedMaps = std::map<std::pair<cl_mem, void*>, StagedMap>;

// Undoing the host's stores also works on drivers that map their storage directly.
void add_write_back_lost(Registry& faults) {
  const auto staged = make_guarded<StagedMaps>();
  faults.add(
      {"unmap-other-queue-stores-lost", Kind::WrongData, 6,
       "After a blocking map, for writing, at a nonzero offset, of a buffer with neither "
       "USE_HOST_PTR nor ALLOC_HOST_PTR, an unmap on another queue, that has a wait list, loses "
       "the host's stores",
       /*held_out=*/true},
      [staged](Map call, Next<Map> next) {
        void* host = next(call);
        if (!host) return host;
        // Clears any entry left by an earlier buffer that was released while mapped.
        staged->with([&](StagedMaps& open) { open.erase({call.buffer, host}); });
        if (call.blocking && (call.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) &&
            call.offset > 0 &&
            !has_flag(call.buffer, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) {
          const char* bytes = static_cast<const char*>(host);
          staged->with([&](StagedMaps& open) {
            open[{call.buffer, host}] = {call.queue, {bytes, bytes + call.size}};
          });
        }
        return host;
      },
      [staged](Unmap call, Next<Unmap> next) {
        auto entry =
            staged->with([&](StagedMaps& open) { return open.extract({call.buffer, call.host}); });
        if (!entry) return next(call);
        const auto events = awaited(call);
        if (call.queue != entry.mapped().queue && !events.empty() &&
            in_context_of(call.queue, events)) {
          std::ranges::copy(entry.mapped().original, static_cast<char*>(call.host));
        }
        const cl_int status = next(call);
        if (status != CL_SUCCESS) {
          staged->with([&](StagedMaps& open) { open.insert(std::move(entry)); });
        }
        return status;
      });
}

}  // namespace

void add_mapping_faults(Registry& faults) {
  faults.add({"map-invalidate-taken-as-read", Kind::WrongStatus, 5,
              "A non-blocking map, with WRITE_INVALIDATE_REGION, of only part of a sub-buffer, "
              "that is HOST_WRITE_ONLY, gives CL_INVALID_OPERATION",
              /*held_out=*/true},
             [](Map call, Next<Map> next) {
               if (!call.blocking && call.flags == CL_MAP_WRITE_INVALIDATE_REGION &&
                   parent_of(call.buffer) && call.size < size_of(call.buffer) &&
                   has_flag(call.buffer, CL_MEM_HOST_WRITE_ONLY) &&
                   has_valid_range_and_handles(call)) {
                 return refuse(call, CL_INVALID_OPERATION);
               }
               return next(call);
             });

  add_write_back_lost(faults);
}

}  // namespace clstress::faults
