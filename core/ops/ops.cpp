#include "core/ops/ops.hpp"

namespace clstress {

std::span<const OpKind* const> op_kinds() {
#define CLSTRESS_ADDRESS(name) &op::name,
  static constexpr std::array kinds{CLSTRESS_OPERATIONS(CLSTRESS_ADDRESS)};
#undef CLSTRESS_ADDRESS
  return kinds;
}

}  // namespace clstress
