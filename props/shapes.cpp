#include "props/shapes.hpp"

#include <bit>

namespace clstress {
namespace {

// Common shapes come first in the stock.
constexpr u64 common_ranges = 12;
constexpr u64 common_typed = 6;

// Which shape of the stock to use. `cases_per_shape` sets how fast new ones come into play.
u64 stock_number(Builder& builder, u64 common, u64 cases_per_shape) {
  constexpr u64 window = 4;
  Draw& draw = builder.draw;
  const Setup& setup = builder.setup;
  if (!setup.device.has(capability::recompiles)) return draw.below(stock_size);
  const u64 newest = setup.index / cases_per_shape;
  if (newest == 0 || draw.one_in(2)) return draw.below(common);
  const u64 turn = newest - draw.below(std::min(window, newest));
  return (setup.seed % stock_size * 613 + turn) % stock_size;
}

// Kernels may allow less than the device does; real GPUs allow at least this.
u64 largest_group(const DeviceInfo& device) {
  return device.has(capability::cpu) ? device[capability::max_group]
                                     : std::min<u64>(device[capability::max_group], 256);
}

u64 type_named(std::string_view name) {
  return static_cast<u64>(std::ranges::find(element_type_names, name) - element_type_names.begin());
}

u64 supported_type(Draw& draw, const DeviceInfo& device) {
  for (;;) {
    const u64 type = draw.below(element_types.size());
    if (device.has(capability::doubles) ||
        element_types[type].arithmetic != Arithmetic::double_precision)
      return type;
  }
}

struct RangeShape {
  u64 dimensions;
  std::array<u64, 3> local{1, 1, 1};  // the global size, if automatic
  bool automatic = false;
  bool offset = false;
  bool modern = false;
};

RangeShape range_shape(u64 number, const DeviceInfo& device) {
  Draw draw{rc::Random(number)};
  // The common shapes are every mix of dimensions, offset, and given or automatic local size.
  RangeShape shape{.dimensions = number % 3 + 1,
                   .automatic = number < common_ranges ? number >= 6 : draw.one_in(4),
                   .offset = number % 2 == 1,
                   .modern = device[capability::version] >= 20 && draw.one_in(2)};
  u64 room = shape.automatic ? 2048 : largest_group(device);
  if (!shape.automatic && (number < common_ranges || !draw.one_in(8)))
    room = std::min<u64>(room, number % 4 == 1 ? 96 : 32);
  const u64 first = draw.below(shape.dimensions);
  for (u64 i = 0; i < shape.dimensions; ++i) {
    const u64 d = (first + i) % shape.dimensions;
    // Leaves at least 2 for each dimension still to come, if there is room for that.
    const u64 most = std::max<u64>(room >> (shape.dimensions - 1 - i), 1);
    const u64 limit = shape.automatic ? most : std::min(most, device[capability::max_local[d]]);
    shape.local[d] = draw.edge(number < common_ranges ? std::min<u64>(2, limit) : 1, limit);
    room /= shape.local[d];
  }
  return shape;
}

}  // namespace

TypedShape plain_shape(const DeviceInfo& device, u64 type) {
  return {type, Local::given,
          std::min({u64{32}, device[capability::max_group], device[capability::max_local[0]]}), 0};
}

TypedShape typed_shape(Builder& builder, bool any_type) {
  const DeviceInfo& device = builder.setup.device;
  const u64 limit = std::min(largest_group(device), device[capability::max_local[0]]);
  if (builder.draw.percent(70)) {
    static const std::array by_size{type_named("uchar"),  type_named("ushort"), type_named("uint"),
                                    type_named("ulong"),  type_named("uint4"),  type_named("uint8"),
                                    type_named("uint16"), type_named("ulong16")};
    const u64 type = any_type                 ? supported_type(builder.draw, device)
                     : builder.draw.one_in(3) ? by_size[0]
                                              : builder.draw.pick(by_size);
    return plain_shape(device, type);
  }
  const u64 number = stock_number(builder, common_typed, 8192);
  Draw draw{rc::Random(number + stock_size)};
  const u64 type = supported_type(draw, device);
  if (number % 2 == 0) return {type, Local::automatic, 1, draw.edge(1, 3000)};
  return {type, Local::given, draw.edge(1, limit), 0};
}

void shape_range(Builder& builder, Op& op, u64 max_items) {
  Draw& draw = builder.draw;
  const DeviceInfo& device = builder.setup.device;
  const bool child = op.is(op::device_enqueue);
  const RangeShape shape = range_shape(stock_number(builder, common_ranges, 16384), device);
  const bool ragged =
      device.has(capability::non_uniform) && (shape.modern || child) && draw.one_in(2);
  const bool offset = shape.offset && !(child && shape.automatic);
  op.set(field::dimensions, shape.dimensions).set_if_present(&field::modern, shape.modern);
  op.set(field::local, shape.automatic ? Local::automatic : Local::given);

  u64 room = std::max<u64>(max_items / (shape.local[0] * shape.local[1] * shape.local[2]), 1);
  const u64 first = draw.below(shape.dimensions);
  const u64 highest = max_u64 >> (64 - std::min<u64>(device[capability::address_bits], 64));
  for (u64 i = 0; i < shape.dimensions; ++i) {
    const u64 d = (first + i) % shape.dimensions;
    const u64 local = shape.local[d];
    const bool last = i + 1 == shape.dimensions;
    const u64 groups = shape.automatic && device.has(capability::recompiles) ? 1
                       : last || draw.one_in(3) ? draw.edge(1, room)
                                                : draw.between(1, std::min<u64>(room, 4));
    room /= groups;
    const u64 global = groups * local - (ragged ? draw.below(local) : 0);
    op.set(field::global_size[d], global);
    if (!shape.automatic) op.set(field::local_size[d], local);
    if (!offset || (i > 0 && draw.one_in(3))) continue;
    const u64 reach = draw.pick({16, global, global, 300, 140'000, 16 * GiB, max_u64});
    op.set(field::global_offset[d], draw.edge(1, std::min(reach, highest - global)));
  }
  if (!offset && !shape.automatic) op.set(field::zero_offset, draw.one_in(4));
}

}  // namespace clstress
