#include <atomic>
#include <cstdint>
#include <memory>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {

void add_validation_faults(Registry& faults) {
  faults.add(
      {"sub-buffer-at-end-refused", Kind::WrongStatus, 2,
       "A sub-buffer with a nonzero origin that ends exactly where its parent does is refused as "
       "out of range"},
      [](CreateSubBuffer call, Next<CreateSubBuffer> next) {
        cl_mem buffer = next(call);
        if (origin_of(buffer) > 0 && origin_of(buffer) + size_of(buffer) == size_of(call.parent)) {
          driver.clReleaseMemObject(buffer);
          return refuse(call, CL_INVALID_VALUE);
        }
        return buffer;
      });

  const auto maps = std::make_shared<std::atomic<uint64_t>>();
  faults.add({"map-slots-exhausted", Kind::WrongStatus, 2,
              "After 2048 maps in the process, mapping a USE_HOST_PTR buffer gives CL_MAP_FAILURE"},
             [maps](Map call, Next<Map> next) {
               if (++*maps > 2048 && has_flag(call.buffer, CL_MEM_USE_HOST_PTR) &&
                   holds(call.buffer, call.offset, call.size)) {
                 return refuse(call, CL_MAP_FAILURE);
               }
               return next(call);
             });

  faults.add(
      {"read-bounds-32-bit", Kind::WrongStatus, 2,
       "A read past the end, at an offset of 2^32 or more, is accepted if its end, cut to 32 "
       "bits, is within the buffer"},
      [](Read call, Next<Read> next) {
        if (call.offset > UINT32_MAX && holds(call.buffer, 0, call.size) &&
            !holds(call.buffer, call.offset, call.size) &&
            static_cast<uint32_t>(call.offset + call.size) <= size_of(call.buffer)) {
          call.offset = 0;
          call.size = 1;
          // The caller expects a refusal, so it may not keep the destination alive.
          static char sink;
          if (call.host) call.host = &sink;
        }
        return next(call);
      });

  faults.add({"fill-misaligned-accepted", Kind::WrongStatus, 2,
              "A fill with a pattern of 8 bytes or more is accepted at an offset that is a "
              "multiple of 4 but not of the pattern size"},
             [](Fill call, Next<Fill> next) {
               if (call.pattern_size >= 8 && call.offset % 4 == 0 &&
                   holds(call.buffer, call.offset, call.size)) {
                 call.offset = round_down(call.offset, call.pattern_size);
               }
               return next(call);
             });
}

}  // namespace clstress::faults
