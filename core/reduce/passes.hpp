#pragma once

#include "core/model/reduction.hpp"

// The passes that work from the description of an operation alone. Families add their own.
namespace clstress::pass {

void keep_only(Reduction& reducer, std::size_t index);
void delete_chunks(Reduction& reducer);
void trim_large_allocations(Reduction& reducer);
void reset_choices(Reduction& reducer);
void shorten_wait_lists(Reduction& reducer);
void merge_objects(Reduction& reducer);
void lower_numbers(Reduction& reducer);
void rearrange(Reduction& reducer);
void delete_pairs(Reduction& reducer);
void separate_operands(Reduction& reducer);
void store_at_creation(Reduction& reducer);
void move_commands(Reduction& reducer);
void merge_commands(Reduction& reducer);
void reset_with_other_bytes(Reduction& reducer);
void lower_numbers_together(Reduction& reducer);

}  // namespace clstress::pass
