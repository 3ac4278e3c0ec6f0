#include <memory>
#include <optional>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

// What the latest command to name a handle was. Launches name none, so they do not count.
struct LastUse {
  std::optional<Fill> fill;
  bool unmap = false;
  bool out_of_order = false;
  bool released = false;
};

using History = std::shared_ptr<Guarded<std::unordered_map<cl_mem, LastUse>>>;

History make_history() { return make_guarded<std::unordered_map<cl_mem, LastUse>>(); }

LastUse last_use(const History& history, cl_mem buffer) {
  return history->with(
      [&](auto& uses) { return uses.contains(buffer) ? uses[buffer] : LastUse{}; });
}

template <class Call>
std::vector<cl_mem> named_by(const Call& call) {
  if constexpr (requires { call.buffers; }) {
    return {call.buffers, call.buffers + call.buffer_count};
  } else if constexpr (requires { call.src; }) {
    return {call.src, call.dst};
  } else {
    return {call.buffer};
  }
}

bool succeeded(cl_int status) { return status == CL_SUCCESS; }
bool succeeded(const void* mapped) { return mapped != nullptr; }

Installer record_into(const History& history) {
  const Installer commands =
      on_each<Read, Write, Copy, Fill, ReadRect, WriteRect, CopyRect, Map, Unmap, Migrate>(
          [history](auto call, auto next) {
            const auto result = next(call);
            if (!succeeded(result)) return result;
            LastUse use;
            if constexpr (std::is_same_v<decltype(call), Fill>) use.fill = call;
            use.unmap = std::is_same_v<decltype(call), Unmap>;
            use.out_of_order = is_out_of_order(call.queue);
            for (cl_mem buffer : named_by(call))
              history->with([&](auto& uses) { uses[buffer] = use; });
            return result;
          });
  // Handles come back.
  const Installer creations =
      on_each<CreateBuffer, CreateSubBuffer>([history](auto call, auto next) {
        cl_mem buffer = next(call);
        history->with([&](auto& uses) { uses.erase(buffer); });
        return buffer;
      });
  return [commands, creations](cl_icd_dispatch& table) {
    commands(table);
    creations(table);
  };
}

void add_migration_after_fill(Registry& faults) {
  const History history = make_history();
  faults.add({"migrate-filled-sub-buffer-crash", Kind::Crash, 7,
              "On an out-of-order queue, a migration to the host, that has a wait list, of two or "
              "more buffers, the last of which is a sub-buffer, without USE_HOST_PTR, whose latest "
              "command other than a launch was a fill, raises SIGSEGV",
              /*held_out=*/true},
             record_into(history), [history](Migrate call, Next<Migrate> next) {
               if (call.flags != CL_MIGRATE_MEM_OBJECT_HOST || call.buffer_count < 2 ||
                   !call.buffers || awaited(call).empty() || !is_out_of_order(call.queue)) {
                 return next(call);
               }
               cl_mem last = call.buffers[call.buffer_count - 1];
               const bool fatal = parent_of(last) && !has_flag(last, CL_MEM_USE_HOST_PTR) &&
                                  last_use(history, last).fill;
               // Only the driver's consent shows that the call is valid.
               const cl_int status = next(call);
               if (fatal && status == CL_SUCCESS) crash();
               return status;
             });
}

void add_release_after_parent(Registry& faults) {
  const History history = make_history();
  faults.add({"release-orphan-after-unmap-crash", Kind::Crash, 5,
              "Releasing a sub-buffer, of an ALLOC_HOST_PTR buffer, after releasing that parent, "
              "raises SIGSEGV if the sub-buffer's latest command other than a launch was an unmap, "
              "on an out-of-order queue",
              /*held_out=*/true},
             record_into(history), [history](ReleaseBuffer call, Next<ReleaseBuffer> next) {
               cl_mem parent = parent_of(call.buffer);
               const LastUse use = last_use(history, call.buffer);
               if (use.unmap && use.out_of_order && has_flag(parent, CL_MEM_ALLOC_HOST_PTR) &&
                   last_use(history, parent).released) {
                 crash();
               }
               history->with([&](auto& uses) { uses[call.buffer].released = true; });
               return next(call);
             });
}

// Models a driver that turns a copy of freshly filled bytes into a second fill.
void add_fill_forwarded(Registry& faults) {
  const History history = make_history();
  faults.add({"copy-after-fill-phase-lost", Kind::WrongData, 6,
              "A copy of 64 bytes or more, to another allocation, from a buffer whose latest "
              "command other than a launch was a fill, with a pattern of 4 bytes or more, that "
              "lies within the filled range and starts inside a pattern, starts at that pattern's "
              "first byte",
              /*held_out=*/true},
             record_into(history), [history](Copy call, Next<Copy> next) {
               const auto fill = last_use(history, call.src).fill;
               if (fill && fill->pattern_size >= 4 && call.size >= 64 &&
                   is_valid_between_allocations(call) && call.src_offset >= fill->offset &&
                   call.src_offset + call.size <= fill->offset + fill->size) {
                 call.src_offset = round_down(call.src_offset, fill->pattern_size);
               }
               return next(call);
             });
}

}  // namespace

void add_history_faults(Registry& faults) {
  add_migration_after_fill(faults);
  add_release_after_parent(faults);
  add_fill_forwarded(faults);
}

}  // namespace clstress::faults
