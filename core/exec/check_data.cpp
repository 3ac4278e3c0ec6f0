// The executor's checks of bytes: contents and guards. They compare with the data table, which a
// reproducer computes byte by byte.
#include <bit>
#include <cstring>
#include <format>

#include "core/exec/executor.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

constexpr u64 shown_bytes = 16;

struct Difference {
  u64 first = 0;
  u64 count = 0;
  std::string expected;
  std::string actual;
};

Difference difference(const u8* bytes, u64 size, const Content& content) {
  Difference found;
  std::array<u8, 4 * KiB> wanted;
  for (u64 start = 0; start < size; start += wanted.size()) {
    const u64 length = std::min<u64>(wanted.size(), size - start);
    content.skip(start).write(wanted.data(), length);
    if (std::memcmp(wanted.data(), bytes + start, length) == 0) continue;
    for (u64 i = 0; i < length; ++i) {
      if (wanted[i] != bytes[start + i] && found.count++ == 0) found.first = start + i;
    }
  }
  const u64 length = std::min(shown_bytes, size - found.first);
  content.skip(found.first).write(wanted.data(), length);
  found.expected = joined(std::span(wanted).first(length), " ", "{:02x}");
  found.actual = joined(std::span(bytes + found.first, length), " ", "{:02x}");
  return found;
}

const Symptom stray_host_write{FailureKind::wrong_data, "stray-host-write"};
constexpr std::string_view transfer_rule =
    "Reading, Writing and Copying Buffer Objects: a command touches the region it names and "
    "nothing else";

}  // namespace

void Executor::perform(const step::Free& free) {
  std::unique_ptr<HostBlock>& block = variables_[free.host].block;
  for (const bool after : {false, true}) {
    const u8* guard = after ? block->data() + block->size : block->data() - guard_bytes;
    if (Content::poison().matches(guard, guard_bytes)) continue;
    const Difference found = difference(guard, guard_bytes, Content::poison());
    fail(stray_host_write,
         after ? std::format("host memory {} bytes past the end of a {}-byte array", found.first,
                             block->size)
               : std::format("host memory {} bytes before an array", guard_bytes - found.first),
         found.expected, found.actual, transfer_rule);
  }
  const std::scoped_lock lock(bookkeeping_);
  pool_.give_back(std::move(block));
}

void Executor::perform(const step::Expect& expect) {
  for (const Piece& piece : plan_->pieces_of(expect)) {
    const u8* bytes = address(expect.pointer, piece.begin, expect.pitches);
    bytes_checked_ += piece.size;
    if (piece.content.matches(bytes, piece.size)) continue;
    const Difference found = difference(bytes, piece.size, piece.content);
    const u64 at = piece.begin + found.first;
    cursor_.look = static_cast<u32>(std::bit_width(found.count) + 1) / 3 * 4 +
                   (found.first == 0 ? 2 : 0) + (piece.content.is_pattern() ? 1 : 0);
    const std::string place =
        expect.offset == max_u64
            ? std::format("host byte {} of a rectangle read from {}", at, name(expect.buffer))
            : std::format("byte {} of {}", expect.offset + at, name(expect.buffer));
    fail({FailureKind::wrong_data, "contents"},
         std::format("{} ({} of a run of {} bytes differ)", place, found.count, piece.size),
         found.expected, found.actual,
         "Buffer Objects, and Memory Consistency Model: a buffer holds what the commands ordered "
         "before put there, and no command touches bytes outside its region");
  }
}

}  // namespace clstress
