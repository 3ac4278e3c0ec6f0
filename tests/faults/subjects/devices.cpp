#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "tests/faults/kernel_records.hpp"

namespace clstress::faults {
namespace {

// Models a driver that skips the migration before a write that it takes to cover the buffer.
void add_tail_write_skips_migration(Registry& faults) {
  const auto owners = make_guarded<std::unordered_map<cl_mem, cl_device_id>>();
  const auto disown = [owners](cl_mem buffer) {
    owners->with([&](auto& all) { all.erase(buffer); });
  };
  const auto own = [owners](cl_mem buffer, cl_command_queue queue, cl_int status) {
    if (status == CL_SUCCESS) owners->with([&](auto& all) { all[buffer] = device_of(queue); });
    return status;
  };
  faults.add(
      {"devices-tail-write-skips-migration", Kind::WrongData, 3,
       "A write that starts inside a buffer and ends at its last byte zeroes the bytes before it, "
       "if the buffer's latest write, fill or copy was on another device",
       /*held_out=*/true},
      [disown](ReleaseBuffer call, Next<ReleaseBuffer> next) {
        disown(call.buffer);
        return next(call);
      },
      [own](Fill call, Next<Fill> next) { return own(call.buffer, call.queue, next(call)); },
      [own](Copy call, Next<Copy> next) { return own(call.dst, call.queue, next(call)); },
      [owners, own](Write call, Next<Write> next) {
        const bool elsewhere = owners->with([&](auto& all) {
          const auto found = all.find(call.buffer);
          return found != all.end() && found->second != device_of(call.queue);
        });
        if (!elsewhere || !is_valid(call) || call.offset == 0 ||
            call.offset + call.size != size_of(call.buffer)) {
          return own(call.buffer, call.queue, next(call));
        }
        static constexpr std::byte kZero{};
        const Fill lost{call.queue, call.buffer, &kZero, 1, 0, call.offset};
        return own(call.buffer, call.queue, after_hidden(lost, call, call, next));
      });
}

struct DeviceArguments {
  using Values = std::map<cl_uint, ArgumentBytes>;
  Values current;
  std::set<cl_uint> dirty;
  std::map<cl_device_id, Values> uploaded;
};

// Models one copy of the arguments for each device, with one set of dirty flags for them all.
void add_dirty_flags_shared(Registry& faults) {
  const KernelRecords<DeviceArguments> kernels;
  faults.add(
      {"devices-argument-dirty-flag-shared", Kind::WrongData, 4,
       "A kernel that returns to a device gets that device's old value of a by-value argument, "
       "not of 8 bytes, that was last set before a launch on another device",
       /*held_out=*/true},
      kernels.upkeep(),
      [kernels](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        // Eight bytes may be a handle, whose object could be gone by the next launch.
        if (status != CL_SUCCESS || !call.value || call.size == sizeof(cl_mem)) return status;
        kernels.with(call.kernel, [&](DeviceArguments& arguments) {
          arguments.current[call.index] = bytes_of(call);
          arguments.dirty.insert(call.index);
        });
        return status;
      },
      on_each<Launch, Task>([kernels](auto call, auto next) {
        DeviceArguments::Values stale;
        DeviceArguments::Values fresh;
        kernels.with(call.kernel, [&](DeviceArguments& arguments) {
          auto& uploaded = arguments.uploaded[device_of(call.queue)];
          for (const auto& [index, value] : arguments.current) {
            if (arguments.dirty.contains(index) || !uploaded.contains(index)) {
              uploaded[index] = value;
            } else if (uploaded[index] != value) {
              stale[index] = uploaded[index];
              fresh[index] = value;
            }
          }
          arguments.dirty.clear();
        });
        const auto set = [&](const DeviceArguments::Values& values) {
          for (const auto& [index, value] : values) {
            call_driver(SetArg{call.kernel, index, value.size(), value.data()});
          }
        };
        set(stale);
        const cl_int status = next(call);
        set(fresh);
        return status;
      }));
}

template <class Call>
cl_int wait_for_own_device_only(const Call& call, Next<Call> next) {
  const auto events = awaited(call);
  if (events.size() < 2 || !in_context_of(call.queue, events)) return next(call);
  cl_device_id own = device_of(call.queue);
  const auto is_own = [own](cl_event event) { return device_of(queue_of(event)) == own; };
  if (std::ranges::none_of(events, is_own)) return next(call);
  std::vector<cl_event> kept(events.begin(), events.end());
  std::erase_if(kept, [&](cl_event event) { return queue_of(event) && !is_own(event); });
  return next(waiting_for(call, kept));
}

}  // namespace

void add_device_faults(Registry& faults) {
  add_tail_write_skips_migration(faults);
  add_dirty_flags_shared(faults);

  faults.add({"devices-mixed-wait-list-cut", Kind::WrongOrder, 3,
              "A copy or a launch whose wait list holds a command of its own device, and one of "
              "another device that is unfinished, does not wait for the other device",
              /*held_out=*/true},
             on_each<Copy, CopyRect, Launch>(
                 [](auto call, auto next) { return wait_for_own_device_only(call, next); }));
}

}  // namespace clstress::faults
