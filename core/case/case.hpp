#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/case/field.hpp"

namespace clstress {

class Model;
struct Op;

inline constexpr std::size_t max_fields = 22;
inline constexpr std::size_t max_operations = 100'000;
inline constexpr std::size_t max_wait_list = 4096;
inline constexpr u64 max_repeat = 1'000'000;

// Everything that defines an operation. `lower` rejects an illegal use, applies the effect to the
// model, and adds the driver calls and checks that the executor runs and the reproducer prints.
struct OpKind {
  std::string_view name;
  std::span<const Field* const> fields;
  void (*lower)(Model&, const Op&);

  [[nodiscard]] int position(const Field& field) const {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i] == &field) return static_cast<int>(i);
    }
    return -1;
  }
};

template <typename... Fields>
constexpr std::array<const Field*, sizeof...(Fields)> field_list(const Fields&... fields) {
  static_assert(sizeof...(Fields) <= max_fields);
  return {&fields...};
}

// Every operation, simplest first.
std::span<const OpKind* const> op_kinds();
std::size_t op_index(const OpKind& kind);

struct Setting {
  template <typename Value>
  Setting(const Field& which, Value to) : field(&which), value(static_cast<u64>(to)) {}
  const Field* field;
  u64 value;
};

struct Op {
  explicit Op(const OpKind& op_kind, std::initializer_list<Setting> settings = {});

  [[nodiscard]] bool is(const OpKind& other) const { return kind == &other; }
  [[nodiscard]] bool has(const Field& field) const { return kind->position(field) >= 0; }

  // A field that this kind lacks reads as its simplest value.
  u64 operator[](const Field& field) const {
    const int at = kind->position(field);
    return at < 0 ? field.simplest : values[at];
  }
  template <typename T>
  [[nodiscard]] T as(const Field& field) const {
    return static_cast<T>((*this)[field]);
  }
  [[nodiscard]] Id id(const Field& field) const { return as<Id>(field); }

  // Setting a field that this kind lacks does nothing.
  template <typename Value>
  Op& set(const Field& field, Value value) {
    if (const int at = kind->position(field); at >= 0) values[at] = static_cast<u64>(value);
    return *this;
  }

  // Calls visit(field, value) for each field.
  template <typename Visit>
  void each(Visit visit) {
    for (std::size_t i = 0; i < kind->fields.size(); ++i) visit(*kind->fields[i], values[i]);
  }
  template <typename Visit>
  void each(Visit visit) const {
    for (std::size_t i = 0; i < kind->fields.size(); ++i) visit(*kind->fields[i], values[i]);
  }

  const OpKind* kind;
  std::array<u64, max_fields> values{};
  std::vector<Id> events;
  // Where the operation came from: its line in a file, or its place before shrinking. 0: nowhere.
  u32 origin = 0;
};

// Plain data: no handles, and no contents beyond a seed and a style.
struct Case {
  std::vector<Op> ops;
  // How often to run it. Flaky and history-dependent failures need more than once.
  u64 repeat = 1;
};

Id highest_id(const Case& c);

// Appends `tail` with its objects renumbered to stay clear of those in `head`.
void append(Case& head, const Case& tail);

// Makes every use of one object a use of another.
void substitute(Case& c, Id from, Id to);

// Numbers objects in order of definition, and drops what refers to an object that is not defined:
// a wait-list entry, an optional reference, or else the whole operation.
void prune(Case& c);

}  // namespace clstress
