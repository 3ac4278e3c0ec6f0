#pragma once

#include "core/model/model.hpp"

// What can be done with an object of any kind. What that means is up to its ObjectKind.
namespace clstress {

namespace op {
// A checkpoint separates several cases that run one after another.
extern const OpKind retain, release, query, checkpoint;
}  // namespace op

enum class Question : u8 {
  context,
  type,
  flags,
  size,
  offset,
  parent,
  host_pointer,
  queue,
  status,
  device,
  device_count,
  properties,
  property_list
};

namespace choices {
inline constexpr auto question =
    words("context", "type", "flags", "size", "offset", "parent", "host-pointer", "queue", "status",
          "device", "device-count", "properties", "property-list");
}  // namespace choices

namespace field {
inline constexpr Field object{.name = "object", .type = FieldType::reference, .required = true};
inline constexpr Field what = choice_field("what", choices::question);
}  // namespace field

namespace mistake {
inline constexpr Mistake short_result =
    harmless("short-result", CL_INVALID_VALUE, "a query with too little room for its answer");
}

inline constexpr std::string_view no_such_question = "that cannot be asked of this kind of object";

// The queries of one kind of object.
struct Queries {
  const Function& call;
  const Function& check;  // see judge_answer in core/plan/checks.hpp
  const Symbols& names = symbols::name;

  // Asks `name` of the object, whose answer has `size` bytes.
  void expect(Model& m, const Handle& object, u32 name, u64 size, Arg expected,
              u64 ignored_bits = 0) const;
};

}  // namespace clstress
