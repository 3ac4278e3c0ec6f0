#include "core/api/image/simpler.hpp"

#include "core/api/buffer/simpler.hpp"
#include "core/api/image/image.hpp"

namespace clstress {
namespace {

bool concerns_images(const Op& op) {
  return op.has(field::order) || op.has(field::image) || op.has(field::src_image);
}

// Changes every image of one format to another. The pixels keep their number and their places.
void change_format(Case& c, Format from, Format to) {
  const auto scale = [&](Op& op, const Field& field) {
    op.set_if_present(&field, op[field] / from.pixel_size() * to.pixel_size() %
                                  (field.max == max_u64 ? max_u64 : field.max + 1));
  };
  for (Op& op : c.ops) {
    if (op.kind->creates_memory() && op.has(field::size) && to.pixel_size() > from.pixel_size())
      op.set(field::size, times(op[field::size], to.pixel_size() / from.pixel_size()));
    if (!concerns_images(op) || (op.has(field::order) && format_of(op) != from)) continue;
    op.set_if_present(&field::order, to.order_index)
        .set_if_present(&field::channel, to.channel_index);
    for (const Field* bytes :
         {&field::row_pitch, &field::slice_pitch, &field::skew, &field::offset})
      scale(op, *bytes);
  }
}

// What a pitch leaves spare, after each row and after each slice.
struct Padding {
  bool rows = false;
  bool slices = false;
};

// The host memory of an operation that has pitches.
struct HostSide {
  HostSide(const Case& c, const Op& op) {
    const Op& image = op.has(field::order) ? op : *definition_of(c, op.id(field::image));
    const ImageType& type =
        type_of(image.is(op::image) ? image.as<Geometry>(field::geometry) : Geometry::plane);
    pixel_size = format_of(image).pixel_size();
    row_bytes = times(op[field::width], pixel_size);
    slice_rows = !type.has_slices() ? 0 : type.axes == 3 ? op[field::height] : 1;
  }
  u64 pixel_size;
  u64 row_bytes;
  u64 slice_rows;  // 0 if it has no slices
};

Padding padding_of(const Case& c, const Op& op) {
  const HostSide side(c, op);
  const u64 row = std::max(op[field::row_pitch], side.row_bytes);
  return {row > side.row_bytes, op[field::slice_pitch] > times(row, side.slice_rows)};
}

// By one pixel and by one row. Where there are no slices, the rows take their padding.
void pad(const Case& c, Op& op, Padding padding) {
  const HostSide side(c, op);
  const bool rows = padding.rows || (padding.slices && side.slice_rows == 0);
  const u64 row = plus(side.row_bytes, rows ? side.pixel_size : 0);
  op.set(field::row_pitch, rows ? row : 0);
  op.set_if_present(&field::slice_pitch, padding.slices && side.slice_rows != 0
                                             ? times(row, plus(side.slice_rows, 1))
                                             : 0);
}

// Offers a change to every image and every command on one. Pitches follow from the new sizes, and
// stay padded if they were.
template <typename Edit>
bool attempt_reshaped(Reduction& reducer, Edit edit) {
  return reducer.attempt_edit([&](Case& c) {
    for (Op& op : c.ops) {
      if (concerns_images(op)) edit(op);
    }
    for (std::size_t i = 0; i < c.ops.size(); ++i) {
      if (c.ops[i].has(field::row_pitch))
        pad(c, c.ops[i], padding_of(reducer.best(), reducer.best().ops[i]));
    }
  });
}

constexpr std::array origins{field::origin, field::src_origin, field::dst_origin};

void swap_axes(Op& op, std::size_t one, std::size_t other) {
  const auto swap = [&](const field::Axes& axes) {
    if (!op.has(*axes[one]) || !op.has(*axes[other])) return;
    const u64 first = op[*axes[one]];
    op.set(*axes[one], op[*axes[other]]).set(*axes[other], first);
  };
  std::ranges::for_each(origins, swap);
  swap(field::region);
}

void limit_axis(Op& op, std::size_t axis, u64 most) {
  const u64 extent = std::min(op[*field::region[axis]], most);
  op.set_if_present(field::region[axis], extent);
  for (const field::Axes& origin : origins)
    op.set_if_present(origin[axis], std::min(op[*origin[axis]], most - extent));
}

void stack_slices(Op& op) {
  if (!op.has(field::depth)) return;
  op.set(field::height, times(op[field::height], op[field::depth])).set(field::depth, 1);
}

bool attempt_type(Reduction& reducer, Id image, u64 type) {
  const auto attempt = [&](void (*fit)(Op&)) {
    return attempt_reshaped(reducer, [&](Op& op) {
      if (op.is(op::image) && op[field::new_image] == image) op.set(field::geometry, type);
      fit(op);
    });
  };
  return attempt([](Op&) {}) || attempt([](Op& op) { swap_axes(op, 1, 2); }) ||
         attempt(stack_slices);
}

}  // namespace

bool theory::final_pixel_copy_is_wrong(const Case& c, const Symptom& symptom, const Trial& trial) {
  const auto copy_out = [](Case& variant, const Op& source, Id to) {
    Op copy(op::image_to_buffer, {{field::image, created_by(source)}, {field::buffer, to}});
    for (const Field* axis : field::region) copy.set(*axis, source[*axis]);
    variant.ops.push_back(copy);
  };
  return offer_explicit_copies(c, op::image, symptom.kind, trial, copy_out);
}

void pass::use_simpler_formats(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    if (!reducer.best().ops[i].has(field::order)) continue;
    const Format from = format_of(reducer.best().ops[i]);
    // Simplest first, until one is taken.
    bool taken = false;
    for (int sum = 0; sum < from.order_index + from.channel_index && !taken; ++sum) {
      for (int order = 0; order <= std::min<int>(sum, from.order_index) && !taken; ++order) {
        const Format to{static_cast<u8>(order), static_cast<u8>(sum - order)};
        taken = to.channel_index < channel_types.size() && to.suits(Geometry::plane) &&
                reducer.attempt_edit([&](Case& c) { change_format(c, from, to); });
      }
    }
  }
}

void pass::use_simpler_images(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Op op = reducer.best().ops[i];
    if (op.is(op::image_over))
      reducer.attempt_edit([&](Case& c) { c.ops[i] = recast(op, op::image); });
    if (!op.is(op::image)) continue;
    for (u64 type = 0; type < op[field::geometry]; ++type) {
      if (attempt_type(reducer, op.id(field::new_image), type)) break;
    }
  }
}

void pass::use_smaller_images(Reduction& reducer) {
  if (std::ranges::none_of(reducer.best().ops, concerns_images)) return;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const u64 most : {1, 2, 3, 4, 16}) {
      if (attempt_reshaped(reducer, [&](Op& op) { limit_axis(op, axis, most); })) break;
    }
    // What matters about one axis may matter about an earlier one.
    if (axis > 0) attempt_reshaped(reducer, [&](Op& op) { swap_axes(op, axis - 1, axis); });
  }
}

void pass::split_pixel_moves(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Op move = reducer.best().ops[i];
    if (!move.is(op::kernel_move_pixels)) continue;
    const Format format = format_of(*definition_of(reducer.best(), move.id(field::image)));
    const Id id = highest_id(reducer.best()) + 1;
    const u64 pixels = move[field::width] * move[field::height] * move[field::depth];
    const Op buffer(
        op::buffer,
        {{field::new_buffer, id}, {field::size, pixels * format.pixel_size()}, {field::seed, id}});
    for (const OpKind* half : {&op::kernel_read_image, &op::kernel_write_image}) {
      Case c = reducer.best();
      c.ops[i] = recast(move, *half).set(field::buffer, id).set(field::offset, 0);
      c.ops.insert(c.ops.begin(), with_safe_style(buffer, format));
      if (reducer.attempt(std::move(c))) break;
    }
  }
}

}  // namespace clstress
