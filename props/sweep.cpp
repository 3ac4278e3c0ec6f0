#include "props/sweep.hpp"

namespace clstress {
namespace {

// Takes the next coordinate off a cell's number.
u64 take(u64& cell, u64 radix) { return std::exchange(cell, cell / radix) % radix; }

u64 nth_fill_type(u64 n) {
  u64 type = 0;
  while (element_types[type].width == 3 || n-- > 0) ++type;
  return type;
}

void build_range(Builder& builder, Op op, u64 cell, u64 elements) {
  const u64 dimensions = take(cell, 3) + 1;
  // Forms: 0 global size, 1 with local size, 2 with offset too; 3 and 4 are 1 and 2, non-uniform.
  const u64 form = cell % 5;
  constexpr std::array<std::array<u64, 3>, 3> locals{{{16, 1, 1}, {8, 2, 1}, {4, 3, 2}}};
  constexpr std::array<u64, 3> offsets{5, 70'001, 3};
  op.set(field::dimensions, dimensions).set_if_present(&field::modern, cell < 5);
  if (form == 0) op.set(field::local, Local::automatic);
  for (u64 d = dimensions, left = elements; d-- > 0;) {
    const u64 local = locals[dimensions - 1][d];
    const u64 groups = std::max<u64>(d == 0 ? left / local : std::min<u64>(left / local, d + 2), 1);
    left /= groups * local;
    op.set(field::global_size[d], groups * local + (form >= 3 ? 1 : 0));
    if (form != 0) op.set(field::local_size[d], local);
    if (form == 2 || form == 4) op.set(field::global_offset[d], offsets[d]);
  }
  builder.add(op);
}

}  // namespace

void build_typed_cell(Builder& builder, Route route, u64 cell, u64 elements) {
  Draw& draw = builder.draw;
  const bool pairs = route == Route::write || route == Route::map_write;
  const u64 variant = take(cell, route == Route::fill ? fills_per_configuration : pairs ? 2 : 1);
  const auto first = static_cast<Alloc>(take(cell, alloc_count));
  const Alloc second = pairs ? static_cast<Alloc>(take(cell, alloc_count)) : Alloc::none;
  const u64 index = route == Route::fill ? nth_fill_type(cell) : cell;
  const ElementType& type = element_types[index];
  const u64 size = elements * type.size();
  const bool reads = route == Route::profile_read;
  const bool explicit_local = pairs && first == second;

  TypedCase typed{.route = route,
                  .shape = explicit_local ? plain_shape(builder.setup.device, index)
                                          : TypedShape{index, Local::automatic, 1, 0},
                  .src = {size, reads ? second : first},
                  .dst = {size, reads ? first : second},
                  .sent = route == Route::fill ? draw.extent(size, type.size()) : Extent{0, size},
                  .copied = {0, size},
                  .style = type.arithmetic != Arithmetic::integer ? Style::finite
                           : draw.one_in(4)                       ? Style::runs
                                                                  : Style::noise,
                  .pattern = route == Route::fill ? type.size() : 1,
                  .blocking_send = pairs && (route == Route::write ? variant == 0 : draw.one_in(2)),
                  .blocking_read = !reads && draw.one_in(2),
                  .invalidate = variant == 1,
                  .stored = reads && first == Alloc::none,
                  .send_skew = draw.skew(),
                  .read_skew = draw.skew()};
  for (BufferChoice* buffer : {&typed.src, &typed.dst}) {
    buffer->skew = draw.skew(buffer->alloc == Alloc::use ? type.alignment() : 1);
  }
  build_typed(builder, typed);
}

void build_ndrange_cell(Builder& builder, u64 cell, u64 elements) {
  build_range(builder, Op(op::ndrange), cell, elements);
}

void build_device_enqueue_cell(Builder& builder, u64 cell, u64 elements) {
  build_range(builder, Op(op::device_enqueue, {{field::parents, 2}}), cell, elements);
}

}  // namespace clstress
