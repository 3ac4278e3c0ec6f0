#pragma once

#include "core/case/case.hpp"
#include "core/ops/fields.hpp"

// Every operation. The commands come first and from simple to complex, which is the order in
// which the reducer tries one in place of another.
#define CLSTRESS_OPERATIONS(X) \
  X(marker)                    \
  X(barrier)                   \
  X(fill)                      \
  X(write)                     \
  X(read)                      \
  X(copy)                      \
  X(migrate)                   \
  X(map)                       \
  X(unmap)                     \
  X(write_rect)                \
  X(read_rect)                 \
  X(copy_rect)                 \
  X(kernel_store)              \
  X(kernel_copy)               \
  X(ndrange)                   \
  X(device_enqueue)            \
  X(buffer)                    \
  X(sub_buffer)                \
  X(queue)                     \
  X(flush)                     \
  X(finish)                    \
  X(callback)                  \
  X(wait)                      \
  X(pause)                     \
  X(user_event)                \
  X(set_event)                 \
  X(on_destroy)                \
  X(retain)                    \
  X(release)                   \
  X(query)                     \
  X(profile)                   \
  X(checkpoint)

namespace clstress::op {
#define CLSTRESS_DECLARE(name) extern const OpKind name;
CLSTRESS_OPERATIONS(CLSTRESS_DECLARE)
#undef CLSTRESS_DECLARE
}  // namespace clstress::op

namespace clstress {

// A command's own fields, followed by those that all commands have.
template <typename... Fields>
constexpr auto command_fields(const Fields&... own) {
  return field_list(own..., field::queue, field::wait, field::event, field::invalid);
}

inline bool is_command(const OpKind& kind) { return kind.position(field::wait) >= 0; }

// When a case ends, a buffer up to this size is read whole. Of a larger one only the known bytes
// are, so that offsets past 4 GiB are cheap to test.
inline constexpr u64 largest_whole_read = 64 * MiB;
inline bool is_sparse(const Op& op) {
  return op.is(op::buffer) && op[field::size] > largest_whole_read;
}

inline Content data_of(const Op& op) {
  return Content::data(op.as<Style>(field::style), op[field::seed]);
}
inline Content pattern_of(const Op& op, u64 size) {
  return Content::pattern(op.as<Style>(field::style), op[field::seed], size);
}

}  // namespace clstress
