#include "core/reduce/causes.hpp"

namespace clstress {

bool theory::refused_anyway(const Case& c, const Symptom& symptom, const Trial& trial) {
  if (!has_invalid_call(c) || !symptom.detail.contains("-returns-")) return false;
  Case valid = c;
  for (Op& op : valid.ops) op.set_if_present(&field::invalid, mistake::none);
  if (try_lower(valid)) return offer(std::move(valid), FailureKind::wrong_status, trial);
  // The mistake is in its numbers.
  Op& call = valid.ops[std::ranges::find_if(c.ops, &Op::is_invalid) - c.ops.begin()];
  call.each([](const Field& field, u64& value) {
    if (field.is_number()) value = field.simplest;
  });
  return offer(std::move(valid), FailureKind::wrong_status, trial);
}

bool theory::of_some_family(const Case& c, const Symptom& symptom, const Trial& trial) {
  return std::ranges::any_of(families(), [&](const Family* family) {
    return std::ranges::any_of(family->theories,
                               [&](Theory one) { return one(c, symptom, trial); });
  });
}

}  // namespace clstress
