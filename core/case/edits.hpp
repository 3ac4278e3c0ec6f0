#pragma once

#include "core/case/case.hpp"

// Questions about a case and changes to it that several passes share.
namespace clstress {

inline bool creates_from_nothing(const Op& op) { return op.kind->creates_from_nothing(); }
bool has_invalid_call(const Case& c);
// What an operation creates, other than a command's event. 0: nothing.
Id created_by(const Op& op);
const Op* definition_of(const Case& c, Id id);
// Allocations are simplest if they are also created in this order.
std::vector<Id> allocations_by_first_use(const Case& c);

// Removes operations. With `pass_waits_on`, whoever waited for one of them waits for what it
// waited for.
void erase_ops(Case& c, std::size_t first, std::size_t count, bool pass_waits_on);
// `op` as another kind, with the roles and the fields that the two have in common.
Op recast(const Op& op, const OpKind& kind);
// Enlarges all memory that is created before operation `index`.
void grow_memory(Case& c, std::size_t index, u64 by);

}  // namespace clstress
