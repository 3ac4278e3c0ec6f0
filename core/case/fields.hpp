#pragma once

#include "core/plan/content.hpp"
#include "core/schema/object_kind.hpp"
#include "core/schema/op_kind.hpp"

// The fields that mean the same in every family.
namespace clstress {
namespace field {

// Every command has these four.
inline constexpr Field queue = reference_field("queue", object::queue, false);
inline constexpr Field wait{.name = "wait", .type = FieldType::events};
inline constexpr Field event = definition_field("event", object::event, false);
extern const Field invalid;  // its choices are the mistakes of all families

inline constexpr Field size = size_field("size");
inline constexpr Field offset = offset_field("offset");
inline constexpr Field skew = offset_field("skew", 4095);
inline constexpr Field style = choice_field("style", style_names);
inline constexpr Field seed{.name = "seed", .type = FieldType::seed};
inline constexpr Field blocking = flag_field("blocking");
// The host's side of a transfer is a mapping, or memory that cannot be written.
inline constexpr Field via = reference_field("via", object::mapping, false);
inline constexpr Field read_only_pages = flag_field("read-only-pages");

// The host thread that makes the calls. 0 is the main one.
inline constexpr Field thread = offset_field("thread", 8);
// The command is recorded and not enqueued. It waits for the recorded commands that it would race
// with, and for those that `after` names.
inline constexpr Field into = reference_field("into", object::command_buffer, false);
inline constexpr auto after_choices = words("conflicts", "last", "all");
inline constexpr Field after = choice_field("after", after_choices);

}  // namespace field

// A command's own fields, followed by those that all commands have.
template <typename... Fields>
constexpr auto command_fields(const Fields&... own) {
  return field_list(own..., field::queue, field::wait, field::event, field::invalid);
}

// The same for a command that any thread may make, and a command buffer may hold.
template <typename... Fields>
constexpr auto recordable_fields(const Fields&... own) {
  return command_fields(own..., field::into, field::after, field::thread);
}

inline bool is_command(const OpKind& kind) { return kind.position(field::wait) >= 0; }

}  // namespace clstress
