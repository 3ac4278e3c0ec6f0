#include <array>

#include "tests/faults/helpers.hpp"
#include "tests/faults/rect_side.hpp"

namespace clstress::faults {

void add_rect_faults(Registry& faults) {
  faults.add({"rect-write-default-row-pitch", Kind::WrongData, 4,
              "A rect write of several rows, with buffer row pitch 0 and padded host rows, uses "
              "the host's row pitch in the buffer if that fits"},
             [](WriteRect call, Next<WriteRect> next) {
               if (call.buffer_row_pitch != 0 || !is_valid(call) || call.region[1] == 1)
                 return next(call);
               WriteRect bent = call;
               bent.buffer_row_pitch = call.host_row_pitch;
               return next(is_valid(bent) ? bent : call);
             });

  faults.add({"rect-copy-default-slice-pitch", Kind::WrongData, 5,
              "A rect copy of several slices to another allocation, with source slice pitch 0 and "
              "source y origin > 0, counts the skipped rows into the slice pitch if that fits"},
             [](CopyRect call, Next<CopyRect> next) {
               if (call.src_slice_pitch != 0 || !is_valid_between_allocations(call) ||
                   call.region[2] == 1) {
                 return next(call);
               }
               CopyRect bent = call;
               bent.src_slice_pitch = src_side(call).row() * (call.src_origin[1] + call.region[1]);
               return next(src_side(bent).fits(bent.src) ? bent : call);
             });

  faults.add({"rect-read-fills-gaps", Kind::WrongData, 4,
              "A rect read of one slice and several rows, with padded rows of the same pitch on "
              "both sides, also overwrites the host's gaps between rows"},
             [](ReadRect call, Next<ReadRect> next) {
               if (call.buffer_row_pitch != call.host_row_pitch || !is_valid(call) ||
                   call.region[2] != 1 || call.region[1] == 1 ||
                   call.host_row_pitch <= call.region[0]) {
                 return next(call);
               }
               const std::array<size_t, 3> buffer_origin{buffer_side(call).start(), 0, 0};
               const std::array<size_t, 3> host_origin{host_side(call).start(), 0, 0};
               const std::array<size_t, 3> one_row{host_side(call).extent(), 1, 1};
               call.buffer_origin = buffer_origin.data();
               call.host_origin = host_origin.data();
               call.region = one_row.data();
               call.buffer_row_pitch = call.buffer_slice_pitch = 0;
               call.host_row_pitch = call.host_slice_pitch = 0;
               return next(call);
             });
}

}  // namespace clstress::faults
