#pragma once

#include <functional>

#include "core/schema/capability.hpp"
#include "core/schema/mistake.hpp"
#include "core/schema/object_kind.hpp"
#include "core/schema/op_kind.hpp"
#include "core/schema/symptom.hpp"

namespace clstress {

struct Case;
struct PlannedCase;
class Reduction;

// Tries one kind of change everywhere in a failing case.
struct Pass {
  // Each stage runs only when those before it have nothing more to offer. The last may be
  // quadratic.
  enum Stage : u8 { cheap, structural, numbers, joint };
  Stage stage;
  void (*run)(Reduction&);
};

// A theory offers rewrites of a failing case that would show the cause of the failure rather than
// its effect, until one is borne out. One bug then has one name, and a race becomes a certainty.
// The trial runs a rewrite, and returns whether it fails in the way that would bear it out.
using Trial = std::function<bool(PlannedCase, FailureKind)>;
using Theory = bool (*)(const Case&, const Symptom&, const Trial&);

// All that one folder of core/api adds to the core.
struct Family {
  std::initializer_list<const OpKind*> operations = {};
  // The end of a case visits them in this order.
  std::initializer_list<const ObjectKind*> objects = {};
  std::initializer_list<const Mistake*> mistakes = {};
  std::initializer_list<const Capability*> capabilities = {};
  std::initializer_list<Pass> simpler_forms = {};
  std::initializer_list<Theory> theories = {};
  std::string_view checks = {};  // the text of its checks.hpp
};

// For the counters that a worker shares with the supervisor.
inline constexpr std::size_t max_op_kinds = 128;

std::span<const Family* const> families();
std::string_view name_of(const Family& family);
// Those of all families. Operations are in order of rank, and the first mistake is `none`.
std::span<const OpKind* const> op_kinds();
std::span<const ObjectKind* const> object_kinds();
std::span<const Mistake* const> mistakes();
std::span<const Capability* const> capabilities();

template <typename Item>
std::size_t index_in(std::span<const Item* const> items, const Item& item) {
  const auto found = std::ranges::find(items, &item);
  if (found == items.end()) throw InternalError("no family lists this");
  return static_cast<std::size_t>(found - items.begin());
}
inline std::size_t op_index(const OpKind& kind) { return index_in(op_kinds(), kind); }
inline std::size_t mistake_index(const Mistake& mistake) { return index_in(mistakes(), mistake); }

}  // namespace clstress
