#pragma once

#include <format>
#include <ranges>
#include <string>

namespace clstress {

// The items in `format`, with `separator` between them.
template <std::ranges::forward_range Items>
std::string joined(const Items& items, std::string_view separator,
                   std::format_string<const std::ranges::range_value_t<Items>&> format = "{}") {
  const auto text = [&](const auto& item) { return std::format(format, item); };
  return items | std::views::transform(text) | std::views::join_with(separator) |
         std::ranges::to<std::string>();
}

}  // namespace clstress
