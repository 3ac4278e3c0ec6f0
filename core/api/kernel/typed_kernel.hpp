#pragma once

#include "core/api/kernel/kernel.hpp"
#include "core/model/command.hpp"

// Kernels that move typed elements, from other memory or from an argument. The operation has the
// fields of kernel-copy or of kernel-store, but may name any kind of memory.
namespace clstress {

void launch_typed_copy(Model& m, const Op& op, const Memory& src, const Memory& dst);
void launch_typed_store(Model& m, const Op& op, const Memory& buffer);
u64 element_size(const Op& op);

}  // namespace clstress
