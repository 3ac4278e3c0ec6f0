#pragma once

#include "core/plan/plan.hpp"

namespace clstress {

// The queries of programs and kernels, and their answers.
extern const Symbols program_symbols;

inline Arg build_status(cl_build_status status) {
  return {static_cast<cl_uint>(status), program_symbols};
}

}  // namespace clstress
