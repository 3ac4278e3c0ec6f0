#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_set>

#include "tests/faults/helpers.hpp"
#include "tests/faults/rect_side.hpp"

namespace clstress::faults {
namespace {

void add_origin_cleared_by_query(Registry& faults) {
  const auto cleared = make_guarded<std::unordered_set<cl_mem>>();
  faults.add(
      {"offset-query-clears-origin", Kind::WrongData, 3,
       "Once CL_MEM_OFFSET has been asked of a sub-buffer with a nonzero origin, in a parent of at "
       "most 4096 bytes, reads from it ignore the origin",
       /*held_out=*/true},
      [cleared](GetBufferInfo call, Next<GetBufferInfo> next) {
        return edit_answer<size_t>(call, next, CL_MEM_OFFSET, [&](size_t origin) {
          if (origin > 0 && size_of(parent_of(call.buffer)) <= kPage) {
            cleared->with([&](auto& buffers) { buffers.insert(call.buffer); });
          }
          return origin;
        });
      },
      [cleared](Read call, Next<Read> next) {
        // The parent may allow a read that the sub-buffer has to refuse.
        if (cleared->with([&](auto& buffers) { return buffers.contains(call.buffer); }) &&
            is_valid(call) &&
            !has_flag(call.buffer, CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) {
          call.buffer = parent_of(call.buffer);
        }
        return next(call);
      },
      on_each<CreateBuffer, CreateSubBuffer>([cleared](auto call, auto next) {
        cl_mem buffer = next(call);
        cleared->with([&](auto& buffers) { buffers.erase(buffer); });
        return buffer;
      }));
}

void add_rect_addressing(Registry& faults) {
  // The host origin must cover the shift, which keeps every load inside the caller's memory.
  faults.add(
      {"rect-write-host-aligned-down", Kind::WrongData, 3,
       "A rect write of several rows, from a host pointer that is not 4-aligned, with a host "
       "origin at least that far in, rounds the pointer down",
       /*held_out=*/true},
      [](WriteRect call, Next<WriteRect> next) {
        const size_t excess = reinterpret_cast<uintptr_t>(call.host) % 4;
        if (is_valid(call) && call.region[1] > 1 && host_side(call).start() >= excess) {
          call.host = static_cast<const char*>(call.host) - excess;
        }
        return next(call);
      });

  faults.add(
      {"rect-read-z-origin-packed", Kind::WrongData, 2,
       "A rect read with a buffer z origin > 0 and padded buffer slices skips to that origin "
       "as if the slices were packed",
       /*held_out=*/true},
      [](ReadRect call, Next<ReadRect> next) {
        if (!is_valid(call) || call.buffer_origin[2] == 0) return next(call);
        const size_t skipped_rows = call.buffer_origin[2] * call.region[1] + call.buffer_origin[1];
        const std::array<size_t, 3> origin{call.buffer_origin[0], skipped_rows, 0};
        call.buffer_origin = origin.data();
        return next(call);
      });

  faults.add({"rect-copy-false-contiguous", Kind::WrongData, 5,
              "A rect copy of several slices between two buffers that are not sub-buffers, with "
              "packed rows on both sides and padded source slices, reads the source as one block",
              /*held_out=*/true},
             [](CopyRect call, Next<CopyRect> next) {
               if (!is_valid_between_allocations(call) || parent_of(call.src) ||
                   parent_of(call.dst) || call.region[2] == 1 ||
                   src_side(call).row() != call.region[0] ||
                   dst_side(call).row() != call.region[0]) {
                 return next(call);
               }
               const std::array<size_t, 3> origin{src_side(call).start(), 0, 0};
               call.src_origin = origin.data();
               call.src_slice_pitch = 0;
               return next(call);
             });
}

}  // namespace

void add_addressing_faults(Registry& faults) {
  add_origin_cleared_by_query(faults);
  add_rect_addressing(faults);

  faults.add({"fill-offset-half-scaled", Kind::WrongData, 3,
              "A fill with pattern_size 32 or 64, at a nonzero offset that is an even number of "
              "patterns, starts at half that offset",
              /*held_out=*/true},
             [](Fill call, Next<Fill> next) {
               if ((call.pattern_size == 32 || call.pattern_size == 64) &&
                   call.offset % (2 * call.pattern_size) == 0 && is_valid(call)) {
                 call.offset /= 2;
               }
               return next(call);
             });

  // USE_HOST_PTR is left out because there the pointer's value would be wrong as well.
  faults.add({"map-sub-buffer-offset-lost", Kind::WrongData, 4,
              "A read-only map, at a nonzero offset, of a sub-buffer without USE_HOST_PTR, shows "
              "the start of the sub-buffer",
              /*held_out=*/true},
             [](Map call, Next<Map> next) {
               if (call.flags == CL_MAP_READ && parent_of(call.buffer) &&
                   !has_flag(call.buffer, CL_MEM_USE_HOST_PTR) &&
                   holds(call.buffer, call.offset, call.size)) {
                 call.offset = 0;
               }
               return next(call);
             });

  // Running a subset of the work-items keeps an unknown kernel within its buffers.
  faults.add({"launch-chosen-local-remainder", Kind::WrongData, 4,
              "A launch in 2 or 3 dimensions, with no local size, whose x size is above 8 and odd, "
              "omits the last column",
              /*held_out=*/true},
             [](Launch call, Next<Launch> next) {
               if (call.local || !call.global || call.dimensions < 2 || call.dimensions > 3 ||
                   call.global[0] <= 8 ||
                   (call.offset && call.offset[0] > SIZE_MAX - call.global[0])) {
                 return next(call);
               }
               std::array<size_t, 3> global{};
               std::copy_n(call.global, call.dimensions, global.begin());
               global[0] = round_down(global[0], 2);
               call.global = global.data();
               return next(call);
             });
}

}  // namespace clstress::faults
