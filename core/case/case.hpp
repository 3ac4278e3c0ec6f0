#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/case/fields.hpp"
#include "core/schema/family.hpp"

namespace clstress {

inline constexpr std::size_t max_operations = 100'000;
inline constexpr std::size_t max_wait_list = 4096;
inline constexpr u64 max_repeat = 1'000'000;

struct Setting {
  template <typename Value>
  Setting(const Field& which, Value to) : field(&which), value(static_cast<u64>(to)) {}
  Setting(const Field& which, const Mistake& to) : field(&which), value(mistake_index(to)) {}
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

  [[nodiscard]] const Mistake& mistake() const { return *mistakes()[(*this)[field::invalid]]; }
  [[nodiscard]] bool is_invalid() const { return (*this)[field::invalid] != 0; }
  // The same by role: a role that this kind lacks reads as 0.
  u64 operator[](const Field* role) const { return role != nullptr ? (*this)[*role] : 0; }
  // The object of that kind that the operation defines, or 0.
  [[nodiscard]] Id defines(const ObjectKind& object) const;
  // What its offsets and its size must be multiples of.
  [[nodiscard]] u64 unit() const { return kind->unit != nullptr ? kind->unit(*this) : 1; }

  // Throws InternalError if this kind lacks the field.
  template <typename Value>
  Op& set(const Field& field, const Value& value) {
    values[position_of(field)] = Setting(field, value).value;
    return *this;
  }
  // For code that works on operations of several kinds.
  template <typename Value>
  Op& set_if_present(const Field* field, const Value& value) {
    return field != nullptr && has(*field) ? set(*field, value) : *this;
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

 private:
  [[nodiscard]] std::size_t position_of(const Field& field) const;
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
