#pragma once

#include "core/reduce/trigger.hpp"

// A trigger as text, as in "migrate to=host sub + user-event". Each part is an operation, the
// fields that it must meet, and its relations. The number after `wait` is a count of events.
namespace clstress {

std::string format_trigger(const Trigger& trigger);
std::optional<Trigger> parse_trigger(std::string_view text);

}  // namespace clstress
