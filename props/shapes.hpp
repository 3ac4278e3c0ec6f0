#pragma once

#include "core/api/kernel/kernel.hpp"
#include "props/builder.hpp"

// Kernel shapes: a type and a local size. Some drivers compile each anew, which costs as much as a
// thousand cases, and keep it on disk. So shapes come from a fixed stock: on such a driver a run
// keeps to a few that every run shares, and a handful of others that change slowly.
namespace clstress {

inline constexpr u64 stock_size = 2048;

struct TypedShape {
  u64 type;
  Local local;
  u64 local_size;
  u64 count;  // the number of elements, if the shape depends on it; otherwise 0

  static TypedShape of(const Op& op) {
    const auto local = op.as<Local>(field::local);
    return {op[field::type], local, op[field::local_size[0]],
            local == Local::automatic ? op[field::size] / op.unit() : 0};
  }
  void apply(Op& op) const {
    op.set(field::type, type).set(field::local, local).set(field::local_size[0], local_size);
  }
};
// The most common shape of a type, which suits any number of elements.
TypedShape plain_shape(const DeviceInfo& device, u64 type);
// With `any_type` the common shapes cover every type; otherwise one integer type of each size.
TypedShape typed_shape(Builder& builder, bool any_type);

// Sets the dimensions, sizes and offsets of an ndrange or device-enqueue operation.
void shape_range(Builder& builder, Op& op, u64 max_items);

}  // namespace clstress
