#pragma once

#include <algorithm>

#include "core/schema/field.hpp"

namespace clstress {

class Model;
struct Op;

inline constexpr std::size_t max_fields = 26;

// A memory object that an operation uses, and the field that says where in it, if there is one.
struct Operand {
  const Field* object = nullptr;
  const Field* offset = nullptr;
};

// What it says about a bug that its minimal case has an operation with nothing unusual to it.
enum class Standing : u8 {
  telling,
  usual,    // nearly every case has one
  implied,  // every case ends as if it had one
};

// The rows of the reach map are the commands on memory. Pointers have no allocation flags.
enum class Reach : u8 { none, ranges, whole_objects, pointers };

// Everything that defines an operation. Kinds are compared by address.
struct OpKind {
  std::string_view name;
  // Lower is simpler. It orders the parts of a signature too, so kinds never change places.
  u32 rank;
  std::span<const Field* const> fields;
  // Rejects an illegal use, applies the effect to the model, and adds the driver calls and checks
  // that the executor runs and the reproducer prints.
  void (*lower)(Model&, const Op&);

  // The roles of its fields, from which shrinking, steering and mutation work.
  Operand source = {};  // it only reads this
  Operand target = {};  // it may change this
  Operand parent = {};  // it creates a view of this
  const Field* size =
      nullptr;  // of the range that it uses or creates; of one row if it has several
  const Field* element = nullptr;  // a choice of type, whose first is one byte wide
  u64 (*unit)(const Op&) = nullptr;

  bool stands_in = false;  // the reducer tries it in place of any command of a higher rank
  Standing standing = Standing::telling;
  Reach reach = Reach::none;
  bool joins_threads = false;

  [[nodiscard]] constexpr int position(const Field& field) const {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i] == &field) return static_cast<int>(i);
    }
    return -1;
  }
  // The one that it is chiefly about.
  [[nodiscard]] constexpr const Operand& operand() const {
    return target.object != nullptr ? target : source.object != nullptr ? source : parent;
  }
  [[nodiscard]] constexpr bool creates_view() const { return parent.object != nullptr; }
  // Such operations can stand anywhere before their object is used, and are simplest at the start.
  [[nodiscard]] bool creates_from_nothing() const {
    return !fields.empty() && fields[0]->type == FieldType::definition &&
           !std::ranges::contains(fields, FieldType::reference, &Field::type);
  }
  [[nodiscard]] bool creates_memory() const {
    return creates_view() || (size != nullptr && creates_from_nothing());
  }
  [[nodiscard]] bool allocates() const { return creates_memory() && !creates_view(); }
};

template <typename... Fields>
constexpr std::array<const Field*, sizeof...(Fields)> field_list(const Fields&... fields) {
  static_assert(sizeof...(Fields) <= max_fields);
  return {&fields...};
}

// Does not compile if a role names a field that the operation lacks, or a field is listed twice.
consteval OpKind checked(OpKind kind) {
  for (const Field* role :
       {kind.source.object, kind.source.offset, kind.target.object, kind.target.offset,
        kind.parent.object, kind.parent.offset, kind.size, kind.element}) {
    if (role != nullptr && kind.position(*role) < 0) throw "a role is not among the fields";
  }
  for (const Field* field : kind.fields) {
    if (std::ranges::count(kind.fields, field) > 1) throw "a field is listed twice";
  }
  return kind;
}

}  // namespace clstress
