#pragma once

#include <rapidcheck/Gen.h>

#include "props/builder.hpp"

namespace clstress {

struct Property {
  std::string_view name;
  u32 share;  // of the cases of a run
  Needs needs;
  void (*build)(Builder&);
  // The sweep's fixed matrix; a size of 0 if it has none. `cell` counts from 0.
  u64 matrix_size;
  void (*build_cell)(Builder&, u64 cell, u64 elements);
  // Its cases may harm a faulty driver, so they get a worker of their own.
  bool risky = false;
};

std::span<const Property> properties();
// Returns properties().size() for an unknown name.
std::size_t property_index(std::string_view name);

// The property as a RapidCheck generator. It does not shrink: the reducer does that.
rc::Gen<PlannedCase> generator(const Property& property, const Setup& setup);

}  // namespace clstress
