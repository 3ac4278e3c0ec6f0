#pragma once

#include "core/case/text.hpp"
#include "core/worker/protocol.hpp"

// A type lists its fields once, by JSON pointer, and these write or read each of them.
namespace clstress {

// Marks a field that the first release of format 1 did not have.
struct Optional {};

inline auto field_writer(Json& json) {
  return [&json](const char* path, const auto& value, auto...) {
    json[Json::json_pointer(path)] = value;
  };
}

inline auto field_reader(const Json& json) {
  return [&json](const char* path, auto& value, auto... optional) {
    const Json::json_pointer pointer(path);
    if (sizeof...(optional) == 0 || json.contains(pointer)) json.at(pointer).get_to(value);
  };
}

template <typename Enum>
Enum from_name(std::span<const std::string_view> names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::runtime_error("unknown value '" + printable(name) + "'");
  return static_cast<Enum>(found - names.begin());
}

}  // namespace clstress
