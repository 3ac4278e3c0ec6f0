#pragma once

#include "core/model/model.hpp"

namespace clstress {

struct CSteps {
  std::string statements;  // the body of a function, declarations included
  std::vector<KernelId> kernels;
};

// The plan in C, in terms of runtime.c.in and the checks.
CSteps c_steps(const PlannedCase& planned);

}  // namespace clstress
