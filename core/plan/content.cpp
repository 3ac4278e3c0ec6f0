#include "core/plan/content.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace clstress {
namespace {

using std::uint64_t;
#include "core/plan/data.h"

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == sizeof(u64),
              "clstress needs a little-endian 64-bit host");
static_assert(static_cast<int>(Style::poison) == POISON);

constexpr u64 longest_pattern = 1024;

// Generating is then memcpy and checking is memcmp, from a table that stays in the cache.
template <int style>
const u8* built_table() {
  static const std::vector<u64> table = [] {
    std::vector<u64> made((DATA_PERIOD + longest_pattern) / 8);
    for (u64 i = 0; i < made.size(); ++i) made[i] = data_word(style, i % (DATA_PERIOD / 8));
    return made;
  }();
  return reinterpret_cast<const u8*>(table.data());
}

const u8* table(Style style) {
  constexpr std::array tables{built_table<NOISE>, built_table<FINITE>, built_table<RUNS>,
                              built_table<ZEROS>, built_table<ONES>,   built_table<SNORM>,
                              built_table<POISON>};
  return tables.at(static_cast<std::size_t>(style))();
}

bool is_constant(Style style) { return style >= Style::zeros && style != Style::snorm; }

u32 place(u64 seed) { return static_cast<u32>(data_mix(seed) % (DATA_PERIOD / 8) * 8); }

}  // namespace

Content Content::data(Style style, u64 seed) {
  return {style, 0, DATA_PERIOD, is_constant(style) ? 0 : place(seed)};
}

Content Content::pattern(Style style, u64 seed, u64 size) {
  if (is_constant(style)) return data(style, seed);
  return {style, place(seed), static_cast<u32>(std::clamp<u64>(size, 1, longest_pattern)), 0};
}

bool Content::is_pattern() const { return period != DATA_PERIOD; }

u8 Content::at(u64 position) const { return table(style)[start + skip(position).phase]; }

void Content::write(u8* to, u64 size) const {
  const u8* cycle = table(style) + start;
  if (is_constant(style)) {
    std::memset(to, *cycle, size);
    return;
  }
  for (u64 from = phase; size > 0; from = 0) {
    const u64 count = std::min(size, period - from);
    std::memcpy(to, cycle + from, count);
    to += count;
    size -= count;
  }
}

bool Content::matches(const u8* bytes, u64 size) const {
  const u8* cycle = table(style) + start;
  if (is_pattern() && size > period) {
    // Once the first period is right, the rest need only repeat it.
    return matches(bytes, period) && std::memcmp(bytes, bytes + period, size - period) == 0;
  }
  for (u64 from = phase; size > 0; from = 0) {
    const u64 count = std::min(size, period - from);
    if (std::memcmp(bytes, cycle + from, count) != 0) return false;
    bytes += count;
    size -= count;
  }
  return true;
}

Piece Piece::within(u64 from, u64 to) const {
  const u64 first = std::max(from, begin);
  return {first, std::min(to, end()) - first, content.skip(first - begin)};
}

std::size_t ByteMap::index_at(u64 position) const {
  const auto after = std::ranges::upper_bound(pieces_, position, {}, &Piece::begin);
  return static_cast<std::size_t>(after - pieces_.begin()) - 1;
}

void ByteMap::extract(u64 begin, u64 size, u64 to, std::vector<Piece>& out) const {
  if (size == 0) return;
  const u64 end = begin + size;
  for (std::size_t i = index_at(begin); i < pieces_.size() && pieces_[i].begin < end; ++i) {
    Piece part = pieces_[i].within(begin, end);
    part.begin = part.begin - begin + to;
    out.push_back(part);
  }
}

void ByteMap::overlay(std::span<const Piece> pieces) {
  if (pieces.empty()) return;
  const auto first = pieces_.begin() + index_at(pieces.front().begin);
  const auto last = pieces_.begin() + index_at(pieces.back().end() - 1);
  std::vector<Piece> merged;
  merged.reserve(pieces.size() + 2);
  u64 position = first->begin;
  for (const Piece& piece : pieces) {
    extract(position, piece.begin - position, position, merged);
    merged.push_back(piece);
    position = piece.end();
  }
  extract(position, last->end() - position, position, merged);
  pieces_.insert(pieces_.erase(first, last + 1), merged.begin(), merged.end());
}

std::vector<Piece> Fidelity::filter(std::span<const Piece> pieces, u64 base) const {
  const u64 scalar_size = std::max<u64>(float_size, 1);
  std::vector<Piece> out;
  for (const Piece& piece : pieces) {
    const Content& content = piece.content;
    const u64 lead = (scalar_size - (piece.begin - base) % scalar_size) % scalar_size;
    const u64 whole = piece.size > lead ? (piece.size - lead) / scalar_size * scalar_size : 0;
    const bool in_step = content.period % scalar_size == 0 &&
                         (content.start + content.phase + lead) % scalar_size == 0;
    const bool safe = content.style == Style::zeros || (content.style == safe_style() && in_step) ||
                      (snorm && is_constant(content.style));
    if (!safe || whole == 0) {
      out.push_back({piece.begin, piece.size, {}});
      continue;
    }
    const u64 from = piece.begin + lead;
    if (lead > 0) out.push_back({piece.begin, lead, {}});
    out.push_back(piece.within(from, from + whole));
    if (from + whole < piece.end()) out.push_back({from + whole, piece.end() - from - whole, {}});
  }
  return out;
}

}  // namespace clstress
