#include "props/typed_launch.hpp"

#include <ranges>

#include "props/shapes.hpp"

namespace clstress {

bool shape_typed(Composer& composer, Op& op, const Memory& src, const Memory& dst) {
  constexpr u64 simulated_sequence_elements = 128;
  Draw& draw = composer.draw;
  TypedShape shape = typed_shape(composer.builder, false);
  const bool in_place = &src == &dst && op.kind->source.object != nullptr;
  const u64 room = in_place ? dst.size / 2 : std::min(src.size, dst.size);
  if (room == 0) return false;
  const u64 skews = composer.model.storage(src).skew | composer.model.storage(dst).skew;
  const auto fits = [&](const ElementType& type) {
    return type.size() * std::max<u64>(shape.count, 1) <= room && skews % type.alignment() == 0;
  };
  // Launching the same kernel again is what shows stale arguments.
  const auto newest_first = std::views::reverse(composer.builder.ops());
  const auto last = std::ranges::find(newest_first, op.kind, &Op::kind);
  if (last != newest_first.end() && draw.one_in(2)) shape = TypedShape::of(*last);
  if (!fits(element_types[shape.type])) shape = plain_shape(composer.device, 0);
  const ElementType& type = element_types[shape.type];
  const u64 unit = type.size();

  Extent to = extent_in(composer, dst, unit);
  to.size = std::min(to.size, room / unit * unit);
  if (composer.device.has(capability::simulator))
    to.size = std::min(to.size, simulated_sequence_elements * unit);
  if (shape.count != 0)
    to = {draw.edge(0, dst.size / unit - shape.count) * unit, shape.count * unit};
  shape.apply(op);
  set_operands(op, dst, src);
  u64 from = draw.edge(0, (src.size - to.size) / unit) * unit;
  if (in_place) {
    const auto [one, other] = draw.apart(dst.size / unit, to.size / unit);
    std::tie(from, to.offset) = std::pair(one * unit, other * unit);
  }
  op.set(*op.kind->target.offset, to.offset).set(field::size, to.size);
  op.set_if_present(op.kind->source.offset, from);
  op.set(field::arguments, draw.weighted({4, 4, composer.model.gates_in_use == 0 ? 1U : 0U}));
  if (composer.builder.thread != 0) op.set(field::arguments, Arguments::fresh_kernel);
  if (type.arithmetic != Arithmetic::integer) op.set_if_present(&field::style, Style::finite);
  return true;
}

bool typed_is_compiled(const Op& op, const Field& field) {
  const bool sized = op.as<Local>(field::local) == Local::automatic && &field == &field::size;
  return sized || &field == &field::type || &field == &field::local ||
         &field == field::local_size.data();
}

}  // namespace clstress
