#pragma once

#include "core/schema/family.hpp"

// Every folder of core/api. Each defines family::NAME, and props/NAME.cpp its generators. A family
// may build on those before it.
#define CLSTRESS_FAMILIES(X) \
  X(object)                  \
  X(event)                   \
  X(buffer)                  \
  X(kernel)                  \
  X(image)                   \
  X(program)                 \
  X(svm)                     \
  X(command_buffer)          \
  X(context)                 \
  X(thread)

namespace clstress::family {
#define CLSTRESS_DECLARE(name) extern const Family name;
CLSTRESS_FAMILIES(CLSTRESS_DECLARE)
#undef CLSTRESS_DECLARE
}  // namespace clstress::family
