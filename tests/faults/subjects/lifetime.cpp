#include <map>
#include <utility>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

struct Mapping {
  size_t size = 0;
  int users = 0;
  bool freed = false;
};

using Mappings = std::map<std::pair<cl_mem, void*>, Mapping>;

void add_twin_map_freed_twice(Registry& faults) {
  const auto mappings = make_guarded<Mappings>();
  faults.add(
      {"unmap-twin-crash", Kind::Crash, 3,
       "When two open maps of one buffer have the same pointer and the same size, the second unmap "
       "raises SIGSEGV",
       /*held_out=*/true},
      [mappings](Map call, Next<Map> next) {
        void* host = next(call);
        if (!host) return host;
        mappings->with([&](Mappings& open) {
          Mapping& mapping = open[{call.buffer, host}];
          if (mapping.size != call.size) mapping = {call.size};
          ++mapping.users;
        });
        return host;
      },
      [mappings](Unmap call, Next<Unmap> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS) return status;
        mappings->with([&](Mappings& open) {
          const auto found = open.find({call.buffer, call.host});
          if (found == open.end()) return;
          if (std::exchange(found->second.freed, true)) crash();
          if (--found->second.users == 0) open.erase(found);
        });
        return status;
      },
      // A buffer released while mapped leaves entries behind, and its handle can come back.
      on_each<CreateBuffer, CreateSubBuffer>([mappings](auto call, auto next) {
        cl_mem buffer = next(call);
        mappings->with([&](Mappings& open) {
          std::erase_if(open, [&](const auto& entry) { return entry.first.first == buffer; });
        });
        return buffer;
      }));
}

// Models a driver that holds its latest command back, so the real one's speed does not matter.
void add_fill_target_not_retained(Registry& faults) {
  const auto unsubmitted = make_guarded<cl_mem>();
  faults.add(
      {"release-fill-target-crash", Kind::Crash, 2,
       "Releasing a buffer that the latest enqueued command fills, with no flush, finish or "
       "wait since, raises SIGSEGV",
       /*held_out=*/true},
      [unsubmitted](Fill call, Next<Fill> next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS) unsubmitted->with([&](cl_mem& last) { last = call.buffer; });
        return status;
      },
      [unsubmitted](ReleaseBuffer call, Next<ReleaseBuffer> next) {
        if (call.buffer && unsubmitted->with([](cl_mem last) { return last; }) == call.buffer) {
          crash();
        }
        return next(call);
      },
      on_each<Read, Write, Copy, ReadRect, WriteRect, CopyRect, Map, Unmap, Migrate, Launch, Marker,
              Barrier, Flush, Finish, Wait, ReleaseQueue>([unsubmitted](auto call, auto next) {
        unsubmitted->with([](cl_mem& last) { last = nullptr; });
        return next(call);
      }));
}

}  // namespace

void add_lifetime_faults(Registry& faults) {
  add_twin_map_freed_twice(faults);
  add_fill_target_not_retained(faults);
}

}  // namespace clstress::faults
