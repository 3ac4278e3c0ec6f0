#include <cstddef>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tests/faults/command_buffer_hooks.hpp"
#include "tests/faults/rect_side.hpp"

namespace clstress::faults {
namespace {

struct Recording {
  size_t references = 1;
  cl_command_queue queue = nullptr;
  bool enqueued = false;
  const void* pattern_address = nullptr;
  std::vector<std::byte> pattern;
};

// The command buffers that the application holds. Copies share their records.
class Recordings {
 public:
  // An unknown handle gets a blank record, which is not kept.
  template <class Action>
  auto with(cl_command_buffer_khr commands, const Action& action) const {
    return records_->with([&](Records& records) {
      Recording blank;
      const auto found = records.find(commands);
      return action(found == records.end() ? blank : found->second);
    });
  }

  Recording get(cl_command_buffer_khr commands) const {
    return with(commands, [](const Recording& recording) { return recording; });
  }

  Installer upkeep() const {
    return [self = *this](cl_icd_dispatch& table) {
      on_command_buffer<CreateCommandBuffer>([self](auto call, auto next) {
        cl_command_buffer_khr commands = next(call);
        if (commands) {
          self.records_->with([&](Records& records) { records[commands].queue = call.queues[0]; });
        }
        return commands;
      })(table);
      on_command_buffer<RetainCommandBuffer>([self](auto call, auto next) {
        self.with(call.commands, [](Recording& recording) { ++recording.references; });
        return next(call);
      })(table);
      on_command_buffer<ReleaseCommandBuffer>([self](auto call, auto next) {
        self.records_->with([&](Records& records) {
          const auto found = records.find(call.commands);
          if (found != records.end() && --found->second.references == 0) records.erase(found);
        });
        return next(call);
      })(table);
      on_command_buffer<EnqueueCommandBuffer>([self](auto call, auto next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS) {
          self.with(call.commands, [](Recording& recording) { recording.enqueued = true; });
        }
        return status;
      })(table);
    };
  }

 private:
  using Records = std::unordered_map<cl_command_buffer_khr, Recording>;
  std::shared_ptr<Guarded<Records>> records_ = make_guarded<Records>();
};

void add_recorded_pattern_reused(Registry& faults) {
  const Recordings recordings;
  faults.add({"commands-fill-pattern-reused", Kind::WrongData, 3,
              "A recorded fill, whose pattern has 8 bytes or more and the address and size of the "
              "previous fill's in that command buffer, gets the previous fill's bytes",
              /*held_out=*/true},
             recordings.upkeep(),
             on_command_buffer<RecordFill>([recordings](RecordFill call, Next<RecordFill> next) {
               if (!is_valid(Fill{nullptr, call.buffer, call.pattern, call.pattern_size,
                                  call.offset, call.size})) {
                 return next(call);
               }
               const auto pattern = recordings.with(call.commands, [&](Recording& recording) {
                 if (std::exchange(recording.pattern_address, call.pattern) != call.pattern ||
                     call.pattern_size < 8 || recording.pattern.size() != call.pattern_size) {
                   const auto* first = static_cast<const std::byte*>(call.pattern);
                   recording.pattern.assign(first, first + call.pattern_size);
                 }
                 return recording.pattern;
               });
               call.pattern = pattern.data();
               return next(call);
             }));
}

void add_replay_wait_list_cut(Registry& faults) {
  const Recordings recordings;
  faults.add(
      {"commands-replay-wait-list-cut", Kind::WrongOrder, 3,
       "A command buffer that has been enqueued before waits only for the first of two or "
       "more events, although a later one is unfinished",
       /*held_out=*/true},
      recordings.upkeep(),
      on_command_buffer<EnqueueCommandBuffer>([recordings](auto call, auto next) {
        const Recording recording = recordings.get(call.commands);
        const auto events = awaited(call);
        if (!recording.enqueued || events.size() < 2 || !in_context_of(recording.queue, events)) {
          return next(call);
        }
        return next(waiting_for(call, events.first(1)));
      }));
}

// An incompatible queue is owed an error, which ignoring it would hide.
bool can_stand_in_for(cl_command_queue queue, cl_command_queue recorded) {
  const auto traits = [](cl_command_queue of) {
    return std::tuple(context_of(of), device_of(of), is_out_of_order(of), is_profiled(of));
  };
  return traits(queue) == traits(recorded);
}

void add_replay_queue_ignored(Registry& faults) {
  const Recordings recordings;
  faults.add({"commands-replay-queue-ignored", Kind::WrongOrder, 2,
              "A command buffer that has been enqueued before runs on the queue that it was "
              "recorded for, although the call names another",
              /*held_out=*/true},
             recordings.upkeep(),
             on_command_buffer<EnqueueCommandBuffer>([recordings](auto call, auto next) {
               Recording recording = recordings.get(call.commands);
               if (recording.enqueued && call.queue_count == 1 && call.queues &&
                   can_stand_in_for(call.queues[0], recording.queue)) {
                 call.queues = &recording.queue;
               }
               return next(call);
             }));
}

void add_recorded_sync_points_cut(Registry& faults) {
  const Recordings recordings;
  faults.add({"commands-copy-last-sync-point-only", Kind::WrongOrder, 3,
              "A copy that is recorded for an out-of-order queue, with two or more sync points, "
              "waits only for the last, although another's command is still running",
              /*held_out=*/true},
             recordings.upkeep(),
             on_command_buffer<RecordCopy, RecordCopyRect>([recordings](auto call, auto next) {
               if (call.sync_list && call.sync_count >= 2 &&
                   is_out_of_order(recordings.get(call.commands).queue)) {
                 call.sync_list += call.sync_count - 1;
                 call.sync_count = 1;
               }
               return next(call);
             }));
}

cl_int record_rect_with_source_slice_pitch(RecordCopyRect call, Next<RecordCopyRect> next) {
  const RectSide src{call.src_origin, call.region, call.src_row_pitch, call.src_slice_pitch};
  RectSide dst{call.dst_origin, call.region, call.dst_row_pitch, call.dst_slice_pitch};
  if (!src.fits(call.src) || !dst.fits(call.dst) || share_storage(call.src, call.dst) ||
      call.region[2] < 2) {
    return next(call);
  }
  dst.slice_pitch = src.slice();
  if (dst.fits(call.dst)) call.dst_slice_pitch = dst.slice_pitch;
  return next(call);
}

}  // namespace

void add_command_buffer_faults(Registry& faults) {
  add_recorded_pattern_reused(faults);
  add_replay_wait_list_cut(faults);
  add_replay_queue_ignored(faults);
  add_recorded_sync_points_cut(faults);

  faults.add({"commands-rect-slice-pitch-shared", Kind::WrongData, 4,
              "A recorded rect copy of two or more slices, between allocations, with slice pitches "
              "that differ, uses the source's for the destination too if that is valid there",
              /*held_out=*/true},
             on_command_buffer<RecordCopyRect>(&record_rect_with_source_slice_pitch));
}

}  // namespace clstress::faults
