#include "core/reduce/causes.hpp"

namespace clstress {

bool theory::refused_anyway(const Case& c, const Symptom& symptom, const Trial& trial) {
  if (!has_invalid_call(c) || symptom.detail.find("-returns-") == std::string::npos) return false;
  Case valid = c;
  for (Op& op : valid.ops) op.set_if_present(&field::invalid, mistake::none);
  return offer(std::move(valid), FailureKind::wrong_status, trial);
}

bool theory::of_some_family(const Case& c, const Symptom& symptom, const Trial& trial) {
  return std::ranges::any_of(families(), [&](const Family* family) {
    return std::ranges::any_of(family->theories,
                               [&](Theory one) { return one(c, symptom, trial); });
  });
}

}  // namespace clstress
