#include "core/schema/capability.hpp"

#include <format>
#include <numeric>

#include "core/plan/capabilities.hpp"
#include "core/schema/family.hpp"

namespace clstress {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

}  // namespace

DeviceInfo::DeviceInfo() : sets_(capabilities().size()) {
  for (const Capability* capability : capabilities()) values_.push_back(capability->assumed);
}

u64 DeviceInfo::operator[](const Capability& capability) const {
  return values_[index_in(capabilities(), capability)];
}

void DeviceInfo::set(const Capability& capability, u64 value) {
  values_[index_in(capabilities(), capability)] = value;
}

bool DeviceInfo::lists(const Capability& capability, u64 member) const {
  const std::string& digits = members(capability);
  return member / 4 >= digits.size() ||
         (hex_digits.find(digits[member / 4]) >> member % 4 & 1) != 0;
}

const std::string& DeviceInfo::members(const Capability& capability) const {
  return sets_[index_in(capabilities(), capability)];
}

void DeviceInfo::set_members(const Capability& capability, std::string digits) {
  sets_[index_in(capabilities(), capability)] = std::move(digits);
}

void DeviceInfo::measure(bool sets) {
  for (const Capability* capability : capabilities()) {
    if (sets != (capability->members != 0)) continue;
    if (!sets) set(*capability, capability->measure.evaluate(0));
    std::string digits;
    for (u64 first = 0; first < capability->members; first += 4) {
      u64 bits = 0;
      for (u64 member = first; member < std::min<u64>(first + 4, capability->members); ++member)
        bits |= capability->measure.evaluate(member) << member % 4;
      digits += hex_digits[bits];
    }
    set_members(*capability, std::move(digits));
  }
}

bool Need::is_met_by(const DeviceInfo& device) const {
  if (requirement->test >= Requirement::lists)
    return device.lists(*requirement->capability, value) ==
           (requirement->test == Requirement::lists);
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
                                : std::format("(cl_ulong)({}) >= {}u", text, value);
    case Requirement::below:
      return capability.is_flag ? std::format("!({})", text)
                                : std::format("({}) < {}u", text, value);
    case Requirement::lists:
      return capability.spell_test(value);
    case Requirement::does_not_list:
      return '!' + capability.spell_test(value);
    default:
      return std::format("{}u % ({}) {} 0", value, text,
                         requirement->test == Requirement::divides ? "==" : "!=");
  }
}

void Needs::add(const Need& need) {
  const Requirement::Test test = need.requirement->test;
  // Every device meets these.
  if (need.value == 0 && (test == Requirement::at_least || test == Requirement::divides)) return;
  // The first three tests have one value that implies all others.
  const auto found = std::ranges::find_if(needs_, [&](const Need& other) {
    return other.requirement == need.requirement &&
           (test <= Requirement::divides || other.value == need.value);
  });
  if (found == needs_.end()) {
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
