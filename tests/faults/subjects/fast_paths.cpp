#include <array>

#include "tests/faults/helpers.hpp"
#include "tests/faults/rect_side.hpp"

namespace clstress::faults {
namespace {

void add_linear_paths(Registry& faults) {
  faults.add({"read-pinned-origin-twice", Kind::WrongData, 6,
              "A non-blocking read of 64 bytes or more, that returns no event, from a sub-buffer "
              "with a nonzero origin, in an ALLOC_HOST_PTR buffer, adds the origin twice if that "
              "fits in the parent",
              /*held_out=*/true},
             [](Read call, Next<Read> next) {
               const size_t origin = origin_of(call.buffer);
               cl_mem parent = parent_of(call.buffer);
               // The parent may allow a read that the sub-buffer has to refuse.
               if (!call.blocking && call.size >= 64 && !call.event && origin > 0 &&
                   has_flag(parent, CL_MEM_ALLOC_HOST_PTR) && is_valid(call) &&
                   !has_flag(call.buffer, CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) &&
                   holds(parent, call.offset + 2 * origin, call.size)) {
                 call.buffer = parent;
                 call.offset += 2 * origin;
               }
               return next(call);
             });

  faults.add({"fill-unaligned-head-lost", Kind::WrongData, 7,
              "On an out-of-order queue, a fill of 1024 bytes or more, with a pattern of 4 bytes "
              "or more, that returns an event, of a sub-buffer, in a USE_HOST_PTR buffer, at an "
              "offset not divisible by 64, starts at the next multiple of 64",
              /*held_out=*/true},
             [](Fill call, Next<Fill> next) {
               if (call.size >= 1024 && call.pattern_size >= 4 && call.event &&
                   call.offset % 64 != 0 && is_out_of_order(call.queue) &&
                   has_flag(parent_of(call.buffer), CL_MEM_USE_HOST_PTR) && is_valid(call)) {
                 const size_t head = round_up(call.offset, 64) - call.offset;
                 call.offset += head;
                 call.size -= head;
               }
               return next(call);
             });
}

void add_rect_paths(Registry& faults) {
  faults.add({"rect-read-host-y-origin-lost", Kind::WrongData, 5,
              "A non-blocking rect read of several rows, from a USE_HOST_PTR buffer, with host row "
              "pitch 0 and host y origin > 0, ignores that origin",
              /*held_out=*/true},
             [](ReadRect call, Next<ReadRect> next) {
               if (call.blocking || call.host_row_pitch != 0 || !is_valid(call) ||
                   call.region[1] == 1 || !has_flag(call.buffer, CL_MEM_USE_HOST_PTR)) {
                 return next(call);
               }
               const std::array<size_t, 3> origin{call.host_origin[0], 0, call.host_origin[2]};
               call.host_origin = origin.data();
               return next(call);
             });

  faults.add({"rect-write-last-slice-lost", Kind::WrongData, 7,
              "A non-blocking rect write that has a wait list, of several slices and several rows, "
              "with a width divisible by 4, padded buffer rows and buffer x origin > 0, omits its "
              "last slice",
              /*held_out=*/true},
             [](WriteRect call, Next<WriteRect> next) {
               if (call.blocking || awaited(call).empty() || !is_valid(call) ||
                   call.region[2] == 1 || call.region[1] == 1 || call.region[0] % 4 != 0 ||
                   call.buffer_row_pitch <= call.region[0] || call.buffer_origin[0] == 0) {
                 return next(call);
               }
               const std::array<size_t, 3> region{call.region[0], call.region[1],
                                                  call.region[2] - 1};
               call.region = region.data();
               return next(call);
             });

  // Moving the destination only towards the start keeps it within its buffer.
  faults.add({"rect-copy-x-origin-shared", Kind::WrongData, 6,
              "A rect copy of several rows between two buffers that are not sub-buffers, with "
              "equal row pitches, a width divisible by 4, a WRITE_ONLY destination and a larger x "
              "origin there, uses the source's x origin on both sides",
              /*held_out=*/true},
             [](CopyRect call, Next<CopyRect> next) {
               if (!is_valid_between_allocations(call) || parent_of(call.src) ||
                   parent_of(call.dst) || call.region[1] == 1 ||
                   src_side(call).row() != dst_side(call).row() || call.region[0] % 4 != 0 ||
                   !has_flag(call.dst, CL_MEM_WRITE_ONLY) ||
                   call.dst_origin[0] <= call.src_origin[0]) {
                 return next(call);
               }
               const std::array<size_t, 3> origin{call.src_origin[0], call.dst_origin[1],
                                                  call.dst_origin[2]};
               call.dst_origin = origin.data();
               return next(call);
             });
}

}  // namespace

void add_fast_path_faults(Registry& faults) {
  add_linear_paths(faults);
  add_rect_paths(faults);
}

}  // namespace clstress::faults
