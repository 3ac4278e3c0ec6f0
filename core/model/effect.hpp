#pragma once

#include "core/model/model.hpp"

namespace clstress {

struct Region {
  const Memory* memory;
  Rect rect;

  static Region line(const Memory& memory, u64 offset, u64 size) {
    return {&memory, Rect::line(offset, size)};
  }
  static Region whole(const Memory& memory) { return line(memory, 0, memory.size); }
};

// What the region holds, with its rows end to end from 0.
std::vector<Piece> packed_contents(Model& model, const Region& region);

// How a command changes memory: each row of the target gets the same row of the source. It holds
// nothing of what the source contains, so it can be kept, and applied any number of times.
struct Effect {
  Region target;
  Region source;  // with no memory, a region of `data`
  Content data = {};
  Fidelity fidelity = {};
  // If the rows of the target get something else than rows of the source: appends what one gets,
  // with its first byte at `to`.
  std::function<void(Model&, u64 row, u64 to, std::vector<Piece>&)> gather = {};

  static Effect copy(const Region& from, const Region& to) { return {to, from}; }
  static Effect store(const Region& to, Content data) {
    return {to, {nullptr, to.rect.packed()}, data};
  }
  static Effect discard(const Region& region) { return store(region, {}); }

  void apply(Model& model) const;
};

}  // namespace clstress
