#include "tests/faults/helpers.hpp"

namespace clstress::faults {

void add_copy_faults(Registry& faults) {
  faults.add(
      {"copy-source-origin-lost", Kind::WrongData, 3,
       "A copy from a sub-buffer with a nonzero origin, to a sub-buffer, of another parent, "
       "ignores the source's origin"},
      [](Copy call, Next<Copy> next) {
        if (origin_of(call.src) > 0 && parent_of(call.dst) && is_valid_between_allocations(call)) {
          call.src = parent_of(call.src);
        }
        return next(call);
      });

  faults.add({"copy-vector-tail-lost", Kind::WrongData, 4,
              "A copy of more than 128 bytes to another allocation, with both offsets multiples of "
              "16 and a size that is not, omits the remainder"},
             [](Copy call, Next<Copy> next) {
               if (call.size > 128 && call.size % 16 != 0 &&
                   (call.src_offset | call.dst_offset) % 16 == 0 &&
                   is_valid_between_allocations(call)) {
                 call.size = round_down(call.size, 16);
               }
               return next(call);
             });
}

}  // namespace clstress::faults
