#pragma once

#include <optional>
#include <vector>

#include "core/schema/field.hpp"

namespace clstress {

// In the order of data.h. A case may name all but the last two.
enum class Style : u8 { noise, finite, runs, zeros, ones, snorm, poison, unknown };
inline constexpr auto style_names = words("noise", "finite", "runs", "zeros", "ones", "snorm");

// An endless run of bytes: byte i is table[start + (phase + i) % period], in the style's table.
// The model passes these around instead of bytes, so its cost does not depend on buffer sizes.
struct Content {
  Style style = Style::unknown;
  u32 start = 0;
  u32 period = 1;
  u32 phase = 0;
  bool advisory = false;  // programs expect these bytes, but the specification leaves them open

  static Content data(Style style, u64 seed);
  // The first `size` bytes of data(style, seed), over and over.
  static Content pattern(Style style, u64 seed, u64 size);
  static Content poison() { return data(Style::poison, 0); }

  [[nodiscard]] bool known() const { return style != Style::unknown; }
  [[nodiscard]] bool is_pattern() const;
  [[nodiscard]] Content skip(u64 bytes) const {
    return {style, start, period, static_cast<u32>((phase + bytes % period) % period), advisory};
  }
  [[nodiscard]] u8 at(u64 position) const;

  void write(u8* to, u64 size) const;
  [[nodiscard]] bool matches(const u8* bytes, u64 size) const;
};

struct Piece {
  u64 begin;
  u64 size;
  Content content;

  [[nodiscard]] u64 end() const { return begin + size; }
  // The part of this piece in [from, to), which must not be empty.
  [[nodiscard]] Piece within(u64 from, u64 to) const;
};

// What each byte of an allocation should hold.
class ByteMap {
 public:
  ByteMap(u64 size, Content content) : pieces_{{0, size, content}} {}

  // Appends the pieces of [begin, begin + size) to `out`, moved so that they start at `to`.
  void extract(u64 begin, u64 size, u64 to, std::vector<Piece>& out) const;
  // The pieces must be ascending and disjoint.
  void overlay(std::span<const Piece> pieces);

  [[nodiscard]] std::span<const Piece> pieces() const { return pieces_; }

 private:
  [[nodiscard]] std::size_t index_at(u64 position) const;

  std::vector<Piece> pieces_;  // ascending, without gaps
};

// Which bytes are sure to keep their values on their way through something.
struct Fidelity {
  u8 float_size = 0;   // they are scalars of this size, of which only zeros and normal numbers do
  bool snorm = false;  // the lowest number may become the one after it

  [[nodiscard]] bool is_full() const { return float_size == 0 && !snorm; }
  // The style of data that loses nothing.
  [[nodiscard]] std::optional<Style> safe_style() const {
    return is_full() ? std::nullopt : std::optional(snorm ? Style::snorm : Style::finite);
  }
  // What is left of `pieces`, with scalars counted from `base`.
  [[nodiscard]] std::vector<Piece> filter(std::span<const Piece> pieces, u64 base) const;
};

}  // namespace clstress
