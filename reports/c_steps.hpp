#pragma once

#include "core/model/model.hpp"

namespace clstress {

struct CSteps {
  std::string threads;     // a function for each, after the variables that they share
  std::string statements;  // the body of the main thread's function
  std::vector<KernelId> kernels;
};

// The plan in C, in terms of runtime.c.in and the checks.
CSteps c_steps(const PlannedCase& planned);

}  // namespace clstress
