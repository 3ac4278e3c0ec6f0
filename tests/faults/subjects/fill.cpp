#include <algorithm>
#include <array>
#include <cstring>

#include "tests/faults/helpers.hpp"

namespace clstress::faults {
namespace {

struct LatePattern {
  cl_event gate = nullptr;
  const void* source = nullptr;
  size_t size = 0;
  std::array<char, 128> bytes{};
};

// Slots are reused rather than freed, because drivers do not report every terminated command.
struct LatePatterns {
  std::array<LatePattern, 256> slots;
  size_t used = 0;

  const void* stage(const Fill& call, cl_event gate) {
    LatePattern& slot = slots[used++ % slots.size()];
    slot = {gate, call.pattern, call.pattern_size};
    std::memcpy(slot.bytes.data(), slot.source, slot.size);
    return slot.bytes.data();
  }

  void reread(cl_event gate) {
    for (LatePattern& slot : slots) {
      if (!gate || slot.gate != gate) continue;
      read_stale(slot.bytes.data(), slot.source, slot.size);
      slot.gate = nullptr;
    }
  }
};

// The driver copies a pattern at once but not a write's source, so a hidden write does the damage.
void add_pattern_kept(Registry& faults) {
  const auto late = make_guarded<LatePatterns>();
  faults.add(
      {"fill-pattern-kept", Kind::WrongData, 3,
       "A fill of two or more patterns that waits on an unset user event reads its last pattern "
       "when that event is set, so reusing the pattern's memory changes it"},
      [late](Fill call, Next<Fill> next) {
        const auto events = awaited(call);
        const auto gate = std::ranges::find_if(events, is_unset_user_event);
        if (gate == events.end() || call.size <= call.pattern_size || !is_valid(call)) {
          return next(call);
        }
        Fill head = call;
        head.size -= call.pattern_size;
        const void* bytes = late->with([&](auto& patterns) { return patterns.stage(call, *gate); });
        const size_t offset = call.offset + head.size;
        const Write tail{call.queue, call.buffer, CL_FALSE, offset, call.pattern_size, bytes};
        return after_hidden(tail, head, call, next);
      },
      [late](SetUserEvent call, Next<SetUserEvent> next) {
        late->with([&](auto& patterns) { patterns.reread(call.event); });
        return next(call);
      });
}

}  // namespace

void add_fill_faults(Registry& faults) {
  faults.add({"fill-wide-pattern-short", Kind::WrongData, 2,
              "A fill with pattern_size 128 and size >= 256 leaves the last pattern unwritten"},
             [](Fill call, Next<Fill> next) {
               if (call.pattern_size == 128 && call.size >= 256 && is_valid(call)) call.size -= 128;
               return next(call);
             });

  faults.add(
      {"fill-false-memset", Kind::WrongData, 3,
       "A pattern of 4 bytes or more whose first and last bytes are equal, and whose others are "
       "not all the same as those, is filled as that one byte"},
      [](Fill call, Next<Fill> next) {
        const auto* bytes = static_cast<const char*>(call.pattern);
        if (call.pattern_size >= 4 && is_valid(call) && bytes[0] == bytes[call.pattern_size - 1]) {
          call.pattern_size = 1;
        }
        return next(call);
      });

  faults.add({"fill-word-overrun", Kind::WrongData, 4,
              "A fill of more than 16 bytes, of a size not divisible by 4, at a 4-aligned offset, "
              "that stops short of the buffer's end, runs on to the next multiple of 4"},
             [](Fill call, Next<Fill> next) {
               const size_t words = round_up(call.size, 4);
               if (call.size > 16 && words != call.size && call.offset % 4 == 0 && is_valid(call) &&
                   holds(call.buffer, call.offset, words)) {
                 call.size = words;
               }
               return next(call);
             });

  add_pattern_kept(faults);
}

}  // namespace clstress::faults
