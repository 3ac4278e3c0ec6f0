#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <stdexcept>
#include <string_view>

namespace clstress {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

inline constexpr u64 max_u64 = std::numeric_limits<u64>::max();
inline constexpr u64 KiB = 1024;
inline constexpr u64 MiB = 1024 * KiB;
inline constexpr u64 GiB = 1024 * MiB;

// A fault in clstress itself. It has its own type so that it is never blamed on a driver.
struct InternalError : std::logic_error {
  using logic_error::logic_error;
};

// Names an object of a case. Zero is the main queue in a queue field, and nothing elsewhere.
using Id = u32;

struct ObjectKind;

enum class FieldType : u8 {
  size,        // a length that must be given; simplest at 1
  offset,      // a position or pitch; simplest at 0
  extent,      // a count that may be left out; simplest at 1
  setting,     // a number whose exact value tells bugs apart
  unit,        // a setting of which each value may have a path of its own, and so a bug of its own
  seed,        // picks the bytes, and says nothing about a bug
  choice,      // one of a list of words; the first is simplest
  definition,  // introduces an object
  reference,   // uses an object
  events,      // the operation's one list of events
};

// One named value of an operation. Printing, parsing, mutating, shrinking and signatures all work
// from this description. Fields are compared by address.
struct Field {
  std::string_view name;
  FieldType type = FieldType::offset;
  u64 simplest = 0;
  u64 max = max_u64;
  std::span<const std::string_view> choices = {};
  const ObjectKind* object = nullptr;  // null in a reference: any kind
  bool required = false;
  bool compiled = false;  // each new value costs a build, so shrinking tries only a few

  [[nodiscard]] constexpr bool is_number() const { return type <= FieldType::unit; }
  [[nodiscard]] constexpr bool is_setting() const {
    return type == FieldType::setting || type == FieldType::unit;
  }
  [[nodiscard]] constexpr bool is_object() const {
    return type == FieldType::definition || type == FieldType::reference;
  }
};

constexpr Field size_field(std::string_view name) {
  return {.name = name, .type = FieldType::size, .simplest = 1, .required = true};
}
constexpr Field offset_field(std::string_view name, u64 max = max_u64) {
  return {.name = name, .type = FieldType::offset, .max = max};
}
constexpr Field extent_field(std::string_view name, u64 max = max_u64) {
  return {.name = name, .type = FieldType::extent, .simplest = 1, .max = max};
}
constexpr Field setting_field(std::string_view name, u64 simplest, u64 max) {
  return {.name = name, .type = FieldType::setting, .simplest = simplest, .max = max};
}
constexpr Field choice_field(std::string_view name, std::span<const std::string_view> choices) {
  return {.name = name, .type = FieldType::choice, .max = choices.size() - 1, .choices = choices};
}
constexpr Field definition_field(std::string_view name, const ObjectKind& kind,
                                 bool required = true) {
  return {.name = name, .type = FieldType::definition, .object = &kind, .required = required};
}
constexpr Field reference_field(std::string_view name, const ObjectKind& kind,
                                bool required = true) {
  return {.name = name, .type = FieldType::reference, .object = &kind, .required = required};
}

constexpr Field compiled(Field field) {
  field.compiled = true;
  return field;
}

template <typename... Words>
constexpr std::array<std::string_view, sizeof...(Words)> words(Words... each) {
  return {each...};
}

// The `name` column of a table, as the choices of a field.
template <typename Row, std::size_t N>
constexpr std::array<std::string_view, N> names_of(const std::array<Row, N>& rows) {
  std::array<std::string_view, N> names;
  for (std::size_t i = 0; i < N; ++i) names[i] = rows[i].name;
  return names;
}

// A choice that stands for OpenCL flags.
struct FlagChoice {
  std::string_view name;
  u64 flags;
  bool valid = true;
};

inline constexpr auto no_yes = words("no", "yes");
constexpr Field flag_field(std::string_view name) { return choice_field(name, no_yes); }

}  // namespace clstress
