#pragma once

#include "core/api/buffer/buffer.hpp"
#include "props/composer.hpp"

// Picking the memory that a command works on, for every family that has such commands.
namespace clstress {

// Whether no mapping keeps a command from using it.
bool is_unmapped(Model& model, const Memory& memory, bool writing);

// Makes `target` and then `source` the operands of `op`. One that has a single operand gets
// `target`.
void set_operands(Op& op, const Memory& target, const Memory& source);

// A source for a copy into `target`, on the same allocation as often as the case's odds say.
template <typename T, typename Suits>
const T* pick_source(Composer& composer, const Memory& target, Suits suits) {
  const bool together = composer.draw.percent(composer.swarm.odds.same_buffer);
  const auto usable = [&](const T& source) {
    return is_unmapped(composer.model, source, false) && source.parent != target.id &&
           target.parent != source.id && suits(source);
  };
  const T* found = composer.pick<T>([&](const T& source) {
    return (source.storage == target.storage) == together && usable(source);
  });
  return found != nullptr ? found : composer.pick<T>(usable);
}

// A range of the buffer, in whole units, that is no larger than the case's buffers usually are.
Extent extent_in(Composer& composer, const Memory& buffer, u64 unit);

// Sets the offsets and size of a copy. Returns false if there is no room for one.
bool shape_copy(Composer& composer, Op& op, const Memory& src, const Memory& dst);

// Now and then has a transfer of `size` bytes use a mapping, or read-only pages.
void draw_host_memory(Composer& composer, Op& op, u64 size);

// Names the mapping and draws its mode. Returns false if the host may not map the object.
bool draw_mapping(Composer& composer, Op& op, const Memory& memory);
// Has the host wait for every queue that may be busy.
void finish_queues(Composer& composer);
// An open mapping locks its memory, so most are soon closed.
void unmap_soon(Composer& composer, const Op& map);
// Makes it a map for writing, after another of some of the same bytes.
void over_a_write_map(Builder& builder, Op& op);

// Makes it ask for more than the device can allocate at once.
void past_the_allocation_limit(Builder& builder, Op& op);

// Draws the `access` and `host` fields.
void draw_access(Composer& composer, Op& op, u64 kernel_percent);

}  // namespace clstress
