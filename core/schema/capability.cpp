#include "core/schema/capability.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/plan/capabilities.hpp"
#include "core/schema/family.hpp"

namespace clstress {

DeviceInfo::DeviceInfo() {
  for (const Capability* capability : capabilities()) values_.push_back(capability->assumed);
}

u64 DeviceInfo::operator[](const Capability& capability) const {
  return values_[index_in(capabilities(), capability)];
}

void DeviceInfo::set(const Capability& capability, u64 value) {
  values_[index_in(capabilities(), capability)] = value;
}

bool Need::is_met_by(const DeviceInfo& device) const {
  const u64 offered = device[*requirement->capability];
  if (requirement->test == Requirement::at_least) return offered >= value;
  if (requirement->test == Requirement::below) return offered < value;
  return (value % offered == 0) == (requirement->test == Requirement::divides);
}

std::string Need::condition() const {
  const Capability& capability = *requirement->capability;
  const std::string_view text = capability.measure.text;
  switch (requirement->test) {
    case Requirement::at_least:
      return capability.is_flag ? std::string(text)
                                : fmt::format("(cl_ulong)({}) >= {}u", text, value);
    case Requirement::below:
      return capability.is_flag ? fmt::format("!({})", text)
                                : fmt::format("({}) < {}u", text, value);
    default:
      return fmt::format("{}u % ({}) {} 0", value, text,
                         requirement->test == Requirement::divides ? "==" : "!=");
  }
}

void Needs::add(const Need& need) {
  const Requirement::Test test = need.requirement->test;
  // Every device meets these.
  if (need.value == 0 && (test == Requirement::at_least || test == Requirement::divides)) return;
  const auto found = std::ranges::find(needs_, need.requirement, &Need::requirement);
  if (found == needs_.end() || test == Requirement::does_not_divide) {
    needs_.push_back(need);
  } else {
    found->value = test == Requirement::at_least ? std::max(found->value, need.value)
                   : test == Requirement::below  ? std::min(found->value, need.value)
                                                 : std::gcd(found->value, need.value);
  }
}

u64 Needs::operator[](const Requirement& requirement) const {
  const auto found = std::ranges::find(needs_, &requirement, &Need::requirement);
  return found != needs_.end() ? found->value : 0;
}

std::string_view lacking(const DeviceInfo& device, const Needs& needs) {
  if (device[capability::version] < 12) return "it is older than OpenCL 1.2";
  for (const Need& need : needs.all()) {
    if (!need.is_met_by(device)) return need.requirement->unmet;
  }
  return {};
}

}  // namespace clstress
