#pragma once

#include <string>
#include <utility>

#include "core/schema/field.hpp"

namespace clstress {

// From most to least severe. An advisory is behaviour that the specification leaves open, but that
// programs do not expect.
enum class FailureKind : u8 {
  wrong_data,
  crash,
  hang,
  wrong_order,
  wrong_status,
  wrong_time,
  advisory
};
inline constexpr auto failure_kind_names =
    words("wrong-data", "crash", "hang", "wrong-order", "wrong-status", "wrong-time", "advisory");

constexpr std::string_view name_of(FailureKind kind) {
  return failure_kind_names[std::to_underlying(kind)];
}

// The way in which a case fails. It holds nothing that changes as the case shrinks.
struct Symptom {
  FailureKind kind = FailureKind::wrong_data;
  std::string detail;  // no spaces or commas: it is part of the signature
  bool operator==(const Symptom&) const = default;
  // A hang, or an advisory about one.
  [[nodiscard]] bool is_stall() const { return detail == "stuck" || detail == "no-callback"; }
};

}  // namespace clstress
