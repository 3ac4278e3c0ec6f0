#include "core/api/image/simpler.hpp"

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
    if (op.is(op::buffer) && to.pixel_size() > from.pixel_size())
      op.set(field::size, times(op[field::size], to.pixel_size() / from.pixel_size()));
    if (!concerns_images(op) || (op.has(field::order) && format_of(op) != from)) continue;
    op.set_if_present(&field::order, to.order_index)
        .set_if_present(&field::channel, to.channel_index);
    for (const Field* bytes :
         {&field::row_pitch, &field::slice_pitch, &field::skew, &field::offset})
      scale(op, *bytes);
  }
}

// Exchanges two axes of every image and of every command on one.
void swap_axes(Case& c, std::size_t one, std::size_t other) {
  for (Op& op : c.ops) {
    if (!concerns_images(op)) continue;
    op.set_if_present(&field::row_pitch, 0).set_if_present(&field::slice_pitch, 0);
    for (const field::Axes& axes :
         {field::origin, field::src_origin, field::dst_origin, field::region}) {
      if (!op.has(*axes[one]) || !op.has(*axes[other])) continue;
      const u64 first = op[*axes[one]];
      op.set(*axes[one], op[*axes[other]]).set(*axes[other], first);
    }
  }
}

}  // namespace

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
      const auto retype = [&](Case& c) {
        c.ops[i].set(field::geometry, type);
        for (Op& other : c.ops) other.set_if_present(&field::slice_pitch, 0);
      };
      if (reducer.attempt_edit(retype) || reducer.attempt_edit([&](Case& c) {
            retype(c);
            swap_axes(c, 1, 2);
          })) {
        break;
      }
    }
  }
  // What matters about one axis may matter about an earlier one.
  if (std::ranges::none_of(reducer.best().ops, concerns_images)) return;
  for (const std::size_t axis : {1, 2})
    reducer.attempt_edit([&](Case& c) { swap_axes(c, axis - 1, axis); });
}

}  // namespace clstress
