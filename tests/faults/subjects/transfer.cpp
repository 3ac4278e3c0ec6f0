#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

constexpr size_t kLateBytes = 16;

// Sends the end of a finished write again, from whatever its source holds by now.
void resend_tail(const Write& write) {
  const size_t skipped = write.size - kLateBytes;
  const size_t offset = write.offset + skipped;
  std::array<char, kLateBytes> bytes{};
  read_stale(bytes.data(), static_cast<const char*>(write.host) + skipped, kLateBytes);
  call_driver(Write{write.queue, write.buffer, CL_TRUE, offset, kLateBytes, bytes.data()});
}

// The hooks cover every call that could use or free the buffer or the queue, so the write is still
// the latest thing to have happened to both when its tail is sent again.
void add_source_kept(Registry& faults) {
  const auto pending = make_guarded<std::optional<Write>>();
  const auto settle = [pending](auto call, auto next) {
    const auto write = pending->with([](auto& slot) { return std::exchange(slot, std::nullopt); });
    if (write) resend_tail(*write);
    return next(call);
  };
  faults.add(
      {"write-source-kept", Kind::WrongData, 3,
       "A blocking write of 256 bytes or more takes its last 16 bytes from the source after "
       "returning, so reusing the source changes them"},
      [pending](Write call, Next<Write> next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS && call.blocking && call.size >= 256) {
          pending->with([&](auto& slot) { slot = call; });
        }
        return status;
      },
      on_each<Read, Write, Copy, Fill, ReadRect, WriteRect, CopyRect, Map, Unmap, Migrate, Launch,
              Marker, Barrier, Finish, ReleaseBuffer, ReleaseQueue>(settle));
}

}  // namespace

void add_transfer_faults(Registry& faults) {
  faults.add({"write-flaky-short", Kind::WrongData, 2,
              "A write of 64 bytes or more omits its last byte 1 time in 4, at random"},
             [](Write call, Next<Write> next) {
               if (call.size >= 64 && is_valid(call) && one_time_in(4)) --call.size;
               return next(call);
             });

  faults.add({"write-offset-16-bit", Kind::WrongData, 2,
              "A write of at most 256 bytes at an offset of 65536 or more keeps only 16 bits of "
              "the offset"},
             [](Write call, Next<Write> next) {
               if (call.size <= 256 && call.offset > UINT16_MAX && is_valid(call))
                 call.offset &= UINT16_MAX;
               return next(call);
             });

  faults.add({"write-stops-at-page", Kind::WrongData, 2,
              "A write of at most 128 bytes that crosses a 4096-byte boundary of the buffer stops "
              "at the boundary"},
             [](Write call, Next<Write> next) {
               const size_t room = kPage - call.offset % kPage;
               if (call.size <= 128 && call.size > room && is_valid(call)) call.size = room;
               return next(call);
             });

  const auto staged = std::make_shared<std::atomic<size_t>>();
  faults.add({"write-staging-wrap", Kind::WrongData, 2,
              "Writes of at most 1024 bytes share a 1 MiB ring, and the one that straddles its end "
              "is cut there"},
             [staged](Write call, Next<Write> next) {
               constexpr size_t ring = size_t{1} << 20;
               if (call.size <= 1024 && is_valid(call)) {
                 call.size = std::min(call.size, ring - staged->fetch_add(call.size) % ring);
               }
               return next(call);
             });

  add_source_kept(faults);

  faults.add(
      {"read-last-chunk-lost", Kind::WrongData, 2,
       "A read of more than 4096 bytes whose size is a multiple of 4096 omits its last 4096 bytes"},
      [](Read call, Next<Read> next) {
        if (call.size > kPage && call.size % kPage == 0 && is_valid(call)) call.size -= kPage;
        return next(call);
      });

  // The excess stays inside an aligned word that the caller partly owns, which spares the heap.
  faults.add({"read-host-overrun", Kind::WrongData, 4,
              "A read of more than 32 bytes, of a size not divisible by 4, to a 4-aligned pointer, "
              "that stops short of the buffer's end, stores up to 3 bytes too many"},
             [](Read call, Next<Read> next) {
               const size_t words = round_up(call.size, 4);
               if (call.size > 32 && words != call.size &&
                   reinterpret_cast<uintptr_t>(call.host) % 4 == 0 && is_valid(call) &&
                   holds(call.buffer, call.offset, words)) {
                 call.size = words;
               }
               return next(call);
             });
}

}  // namespace clstress::faults
