#pragma once

#include "core/api/families.hpp"
#include "props/builder.hpp"

namespace clstress {

class Composer;

// A mistake that no field shows. The model refuses it where it does not suit the operation.
struct Injection {
  const Mistake* mistake;
  // Gives the operation the values that the mistake needs, on this device in particular.
  void (*fit)(Builder&, Op&) = nullptr;
};

// For a launch of which no field changes the kernel.
inline bool never_compiled(const Op& /*op*/, const Field& /*field*/) { return false; }

// How the composer draws one kind of operation.
struct Generator {
  const OpKind* kind;
  // Its share of a sequence, and how many sequences in a hundred have it at all.
  u32 weight;
  u32 percent_on;
  // Sets its own fields. Returns false if the objects that it needs are missing.
  bool (*propose)(Composer&, Op&) = nullptr;
  // What it needs first, and what it calls for afterwards.
  void (*prepare)(Composer&) = nullptr;
  void (*follow_up)(Composer&, const Op&) = nullptr;
  const OpKind* only_with = nullptr;  // a kind without which it has nothing to do
  const Capability* needs = nullptr;
  // Set for launches: whether a new value for the field would have the driver compile a kernel.
  bool (*is_compiled)(const Op&, const Field&) = nullptr;

  u32 fallibility = 0;  // its share of the calls that are made invalid by a changed value
  std::initializer_list<Injection> injections = {};
  // For a command that cannot take every wait list and event.
  void (*fit_ordering)(Composer&, Op&) = nullptr;

  [[nodiscard]] bool launches() const { return is_compiled != nullptr; }
};

struct Property {
  std::string_view name;
  u32 share;  // of the cases of a run
  std::initializer_list<Need> needs;
  void (*build)(Builder&);
  // The sweep's fixed matrix; a size of 0 if it has none. `cell` counts from 0.
  u64 matrix_size = 0;
  void (*build_cell)(Builder&, u64 cell, u64 elements) = nullptr;
  // Its cases may harm a faulty driver, so they get a worker of their own.
  bool risky = false;
};

// All that props/FAMILY.cpp adds to the search. A kind with no generator is never drawn.
struct Generators {
  std::initializer_list<Generator> operations = {};
  std::initializer_list<Property> properties = {};
  // Before any object is created, for what holds throughout a sequence.
  void (*begin)(Composer&) = nullptr;
  // At the start of a sequence, creates the objects that its operations need.
  void (*set_scene)(Composer&) = nullptr;
  // At the end, makes its results visible.
  void (*inspect)(Composer&) = nullptr;
};

namespace generators {
#define CLSTRESS_DECLARE(name) extern const Generators name;
CLSTRESS_FAMILIES(CLSTRESS_DECLARE)
#undef CLSTRESS_DECLARE
}  // namespace generators

std::span<const Generators* const> family_generators();
// Those of all families, in the order of op_kinds().
std::span<const Generator* const> op_generators();
// Null if it has none.
const Generator* generator_of(const OpKind& kind);

}  // namespace clstress
