#pragma once

#include "core/api/program/program.hpp"

namespace clstress {

// The bytes of one copy of an argument that is passed by value.
inline Content value_of(const KernelObject::Argument& argument, const KernelParameter& parameter) {
  return Content::data(argument.style, argument.seed + 1000 * parameter.copy);
}

// Adds the calls that set every copy of the argument, which counts from 0.
void set_argument(Model& m, const KernelObject& kernel, u32 number,
                  const KernelObject::Argument& argument);

// A kernel does not retain its arguments.
void require_live_arguments(Model& m, const KernelObject& kernel);

}  // namespace clstress
