#include "props/rects.hpp"

namespace clstress {
namespace {

// Where a region lies on one side of a rectangular transfer.
struct Strides {
  u64 row;
  u64 slice;
};

Strides random_pitches(Draw& draw, Op& op, const field::Side& side, u64 room) {
  const u64 width = op[field::width];
  const u64 height = op[field::height];
  const u64 depth = op[field::depth];
  // Wide pitches come first half the time; otherwise the origin gets the room.
  const u64 widest = room / (height * depth) / (draw.one_in(2) ? 1 : 3);
  const u64 row = draw.one_in(3) ? width : draw.edge(width, widest);
  const u64 tallest = room / (row * depth) / (draw.one_in(2) ? 1 : 2);
  const u64 slice = row * (draw.one_in(2) ? height : draw.edge(height, tallest));
  op.set(side.row_pitch, row == width && draw.percent(70) ? 0 : row);
  op.set(side.slice_pitch, slice == row * height && draw.percent(70) ? 0 : slice);
  return {row, slice};
}

void random_origin(Draw& draw, Op& op, const field::Side& side, Strides strides, u64 room) {
  const u64 width = op[field::width];
  const u64 height = op[field::height];
  const u64 depth = op[field::depth];
  // An origin may lie past the end of its row or slice: only the address counts.
  const auto up_to = [&](u64 tidy, u64 legal) {
    return draw.one_in(4)
               ? 0
               : draw.edge(0, tidy > 0 && draw.percent(65) ? std::min(tidy, legal) : legal);
  };
  const u64 last_z = room / strides.slice - depth;
  const u64 z = up_to(last_z, last_z);
  room -= (z + depth - 1) * strides.slice;
  const u64 y = up_to(strides.slice / strides.row - height, room / strides.row - height);
  room -= (y + height - 1) * strides.row;
  const u64 x = up_to(strides.row - (draw.one_in(3) ? 1 : width), room - width);
  op.set(side.x, x).set(side.y, y).set(side.z, z);
}

}  // namespace

bool shape_rect(Composer& composer, Op& op, const Buffer& src, const Buffer& dst) {
  Draw& draw = composer.draw;
  const bool within = op.is(op::copy_rect) && src.aliases(dst);
  const u64 room = std::min({src.size, dst.size, std::max<u64>(composer.swarm.size_cap, 1)});
  u64 left = std::max<u64>(room / draw.pick({within ? 2U : 1U, 2, 4, 16}), 1);
  // The model's cost grows with the rows, so many rows are rare. In a sparse buffer each of them
  // would fault in a page and be read back on its own.
  const bool sparse = std::max(src.size, dst.size) > largest_whole_read;
  const u64 most_rows = sparse ? 24 : draw.one_in(60) ? 70'000 : draw.one_in(8) ? 600 : 24;
  const u64 rows = std::min(left, most_rows);
  const u64 depth =
      draw.one_in(2) ? 1 : draw.edge(1, draw.one_in(8) ? rows : std::min<u64>(rows, 5));
  const u64 height = draw.one_in(5) ? 1 : draw.edge(1, rows / depth);
  left /= depth * height;
  op.set(field::width, draw.edge(1, left)).set(field::height, height).set(field::depth, depth);

  const u64 bytes = op[field::width] * height * depth;
  const u64 host_room = bytes * draw.pick({1, 2, 6}) + draw.pick({0, 64, 600});
  const u64 src_room = op.is(op::write_rect) ? host_room : src.size;
  const u64 dst_room = op.is(op::read_rect) ? host_room : dst.size;
  const Strides from = random_pitches(draw, op, field::src_side, within ? room : src_room);
  Strides to = from;
  if (within || (from.slice * depth <= dst_room && draw.one_in(3))) {
    op.set(field::dst_side.row_pitch, op[field::src_side.row_pitch]);
    op.set(field::dst_side.slice_pitch, op[field::src_side.slice_pitch]);
  } else {
    to = random_pitches(draw, op, field::dst_side, dst_room);
  }
  for (int tries = 0; tries < 4; ++tries) {
    random_origin(draw, op, field::src_side, from, src_room);
    random_origin(draw, op, field::dst_side, to, dst_room);
    if (!within || composer.careless ||
        !share_bytes(rect_of(op, field::src_side), 0, rect_of(op, field::dst_side), 0)) {
      return true;
    }
  }
  return false;
}

}  // namespace clstress
