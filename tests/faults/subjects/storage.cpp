#include <algorithm>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

constexpr size_t kCacheLine = 64;

struct MappedTail {
  char* address;
  std::vector<char> original;
};

// Undoing the host's stores also works on drivers that map their storage directly.
void add_unmap_tail_lost(Registry& faults) {
  const auto tails = make_guarded<std::map<std::pair<cl_mem, void*>, MappedTail>>();
  faults.add(
      {"unmap-partial-line-lost", Kind::WrongData, 4,
       "After a blocking map, for writing, of more than 64 bytes, that ends inside a 64-byte line "
       "of the buffer, stores to that line are lost"},
      [tails](Map call, Next<Map> next) {
        void* host = next(call);
        if (!host) return host;
        // Clears any entry left by an earlier buffer that was released while mapped.
        tails->with([&](auto& open) { open.erase({call.buffer, host}); });
        const size_t partial = (call.offset + call.size) % kCacheLine;
        if (call.blocking && (call.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) &&
            call.size > kCacheLine && partial > 0) {
          char* tail = static_cast<char*>(host) + call.size - partial;
          tails->with(
              [&](auto& open) { open[{call.buffer, host}] = {tail, {tail, tail + partial}}; });
        }
        return host;
      },
      [tails](Unmap call, Next<Unmap> next) {
        const auto entry =
            tails->with([&](auto& open) { return open.extract({call.buffer, call.host}); });
        if (entry) std::ranges::copy(entry.mapped().original, entry.mapped().address);
        return next(call);
      });
}

}  // namespace

void add_storage_faults(Registry& faults) {
  faults.add({"create-pinned-tail-lost", Kind::WrongData, 2,
              "A buffer created with both ALLOC_HOST_PTR and COPY_HOST_PTR, of a size not "
              "divisible by 8, gets zeros for the remainder"},
             [](CreateBuffer call, Next<CreateBuffer> next) {
               constexpr cl_mem_flags pinned_copy = CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
               if ((call.flags & pinned_copy) != pinned_copy || call.size % 8 == 0)
                 return next(call);
               // Only the driver's consent shows that the source really has this many bytes.
               cl_mem trial = call_driver(call);
               if (!trial) return trial;
               driver.clReleaseMemObject(trial);
               std::vector<char> contents(call.size);
               std::memcpy(contents.data(), call.host, round_down(call.size, 8));
               call.host = contents.data();
               return next(call);
             });

  faults.add(
      {"migrate-discards-last", Kind::WrongData, 2,
       "A migration of two or more buffers to the host zeroes the last of them"},
      [](Migrate call, Next<Migrate> next) {
        if (call.flags != CL_MIGRATE_MEM_OBJECT_HOST || call.buffer_count < 2 || !call.buffers) {
          return next(call);
        }
        cl_mem last = call.buffers[call.buffer_count - 1];
        const char zero = 0;
        const Fill wipe{call.queue, last, &zero, 1, 0, size_of(last)};
        return after_hidden(wipe, call, call, next);
      });

  add_unmap_tail_lost(faults);
}

}  // namespace clstress::faults
