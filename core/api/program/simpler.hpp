#pragma once

#include "core/model/reduction.hpp"

namespace clstress::pass {

void drop_arguments(Reduction& reducer);
void use_plain_programs(Reduction& reducer);
void use_stock_programs(Reduction& reducer);

}  // namespace clstress::pass
