#pragma once

#include <CL/cl.h>

#include "core/schema/field.hpp"

namespace clstress {

// The one thing that is wrong with a call on purpose, as its `invalid` field names it. Mistakes are
// compared by address.
struct Mistake {
  std::string_view name;
  std::array<cl_int, 2> codes;  // either is right
  std::string_view meaning;
  // A driver that goes ahead anyway may damage its process, which must then be replaced.
  bool dangerous = false;
  // Every enqueue call checks its wait list the same way, so this says nothing about the command.
  bool of_wait_list = false;
  // A driver that misses that mistake misses this one too, so the two are one bug.
  const Mistake* special_case_of = nullptr;
  // The numbers of an invalid call are whatever makes it invalid, and describe no bug, but for
  // these.
  std::span<const Field* const> told_apart_by = {};

  [[nodiscard]] constexpr const Mistake& general() const {
    return special_case_of != nullptr ? *special_case_of : *this;
  }
};

// In place of a code, where revisions of the specification differ on it.
inline constexpr cl_int any_error = 1;

constexpr Mistake harmless(std::string_view name, cl_int code, std::string_view meaning) {
  return {name, {code, code}, meaning};
}
constexpr Mistake dangerous(std::string_view name, cl_int code, std::string_view meaning) {
  return {name, {code, code}, meaning, true};
}

namespace mistake {
inline constexpr Mistake none = harmless("none", CL_SUCCESS, "");
}

// One more status that a call may return, besides those of its mistake.
struct Leeway {
  enum Kind : u8 {
    none,
    right,     // its condition holds too, and errors have no precedence
    advisory,  // the specification can be read either way
    shortage,  // the driver's way to say that it lacks the resources for this call
  };
  Kind kind = none;
  u8 before = 0;  // only before this version of OpenCL, as in 30 for 3.0; 0: in all
  cl_int status = CL_SUCCESS;

  static constexpr Leeway of(Kind kind, cl_int status, u8 before = 0) {
    return {kind, before, status};
  }
  [[nodiscard]] constexpr Kind of_status(cl_int returned, int version) const {
    return returned == status && (before == 0 || version < before) ? kind : none;
  }
};

}  // namespace clstress
