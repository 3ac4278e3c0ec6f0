#pragma once

#include "core/case/case.hpp"

// Changes to a case that several passes make.
namespace clstress {

// Such operations can stand anywhere before their object is used, and are simplest at the start.
bool creates_from_nothing(const Op& op);
// Buffers are simplest if they are also created in this order.
std::vector<Id> buffers_by_first_use(const Case& c);

// Removes operations. With `pass_waits_on`, whoever waited for one of them waits for what it
// waited for.
void erase_ops(Case& c, std::size_t first, std::size_t count, bool pass_waits_on);
// Without the operations that the model refuses.
Case legal_part(const Case& c);
// Has the host wait for the queue of command `index` right after it.
void finish_after(Case& c, std::size_t index);
// Lays the ranges of the commands on a buffer end to end. Returns where the last ends.
u64 pack_ranges(Case& c, Id buffer);
// Enlarges every buffer that is created before operation `index`.
void grow_buffers(Case& c, std::size_t index, u64 by);

}  // namespace clstress
