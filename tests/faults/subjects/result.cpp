#include "tests/faults/helpers.hpp"
#include "tests/faults/rect_side.hpp"

namespace clstress::faults {
namespace {

bool intersect(size_t first, size_t first_size, size_t second, size_t second_size) {
  return first < second + second_size && second < first + first_size;
}

bool are_disjoint_siblings(cl_mem first, cl_mem second) {
  return parent_of(first) && parent_of(first) == parent_of(second) &&
         !intersect(origin_of(first), size_of(first), origin_of(second), size_of(second));
}

}  // namespace

void add_result_faults(Registry& faults) {
  faults.add({"copy-siblings-false-overlap", Kind::WrongStatus, 3,
              "A copy between disjoint sub-buffers of one parent gives CL_MEM_COPY_OVERLAP if the "
              "ranges would overlap without the origins",
              /*held_out=*/true},
             [](Copy call, Next<Copy> next) {
               if (are_disjoint_siblings(call.src, call.dst) &&
                   holds(call.src, call.src_offset, call.size) &&
                   holds(call.dst, call.dst_offset, call.size) &&
                   intersect(call.src_offset, call.size, call.dst_offset, call.size)) {
                 return CL_MEM_COPY_OVERLAP;
               }
               return next(call);
             });

  faults.add({"rect-copy-bounds-wrong-pitch", Kind::WrongStatus, 3,
              "A rect copy to another allocation, with larger pitches in the source, is refused if "
              "the destination would be out of range with the source's pitches",
              /*held_out=*/true},
             [](CopyRect call, Next<CopyRect> next) {
               const RectSide checked{call.dst_origin, call.region, call.src_row_pitch,
                                      call.src_slice_pitch};
               if (is_valid_between_allocations(call) && !checked.fits(call.dst)) {
                 return CL_INVALID_VALUE;
               }
               return next(call);
             });

  faults.add({"map-status-unwritten", Kind::WrongStatus, 2,
              "A successful non-blocking map that has a wait list leaves errcode_ret as it was",
              /*held_out=*/true},
             [](Map call, Next<Map> next) {
               if (call.blocking || awaited(call).empty() || !call.status) return next(call);
               cl_int status = CL_SUCCESS;
               Map redirected = call;
               redirected.status = &status;
               void* host = next(redirected);
               return status == CL_SUCCESS ? host : refuse(call, status);
             });
}

}  // namespace clstress::faults
