#pragma once

#include <string>
#include <vector>

#include "core/schema/field.hpp"

namespace clstress {

// A number that a device has, or a set of numbers. Capabilities are compared by address.
struct Capability {
  // A C expression over the device in hand. The worker evaluates it, and a reproducer quotes it.
  struct Measure {
    std::string_view text;
    u64 (*evaluate)(u64 member);
  };
  std::string_view key;  // in JSON; "a/0" is the first element of the array a
  Measure measure;
  u64 assumed;  // where there is no device to ask
  bool is_flag = false;
  // A set has members below this. Its measure says whether it has `member`, and may use `context`.
  u32 members = 0;
  std::string (*spell_test)(u64 member) = nullptr;  // that measure for one member, in C
};

#define CLSTRESS_MEASURE(...)                                   \
  ::clstress::Capability::Measure {                             \
    #__VA_ARGS__, []([[maybe_unused]] ::clstress::u64 member) { \
      using namespace ::clstress::c;                            \
      return static_cast<::clstress::u64>(__VA_ARGS__);         \
    }                                                           \
  }

constexpr Capability flag_capability(std::string_view key, Capability::Measure measure,
                                     bool assumed) {
  return {key, measure, assumed ? 1U : 0U, true};
}

// What we know of a device. It travels from the worker as plain data.
class DeviceInfo {
 public:
  DeviceInfo();

  u64 operator[](const Capability& capability) const;
  [[nodiscard]] bool has(const Capability& capability) const { return (*this)[capability] != 0; }
  void set(const Capability& capability, u64 value);
  // A set that has not been measured has every member.
  [[nodiscard]] bool lists(const Capability& capability, u64 member) const;
  // A hexadecimal digit for each four members, lowest first; empty if not measured.
  [[nodiscard]] const std::string& members(const Capability& capability) const;
  void set_members(const Capability& capability, std::string digits);
  // Asks the device in hand about the capabilities that are sets, or about the others.
  void measure(bool sets);

  u32 index = 0;
  std::string name;
  std::string platform;
  std::string driver_version;
  std::string version;

 private:
  // In the order of capabilities().
  std::vector<u64> values_;
  std::vector<std::string> sets_;
};

// One way in which a case can ask something of a device. Requirements are compared by address.
struct Requirement {
  // How the capability must stand to the case's value.
  enum Test : u8 { at_least, below, divides, does_not_divide, lists, does_not_list };
  const Capability* capability;
  Test test;
  std::string_view unmet;  // why a device that fails it cannot run the case
};

// For a value that is invalid only past some limit.
inline constexpr std::string_view within_limits =
    "a value that is meant to be invalid is within its limits";

struct Need {
  const Requirement* requirement;
  u64 value = 1;

  [[nodiscard]] bool is_met_by(const DeviceInfo& device) const;
  // The same in C.
  [[nodiscard]] std::string condition() const;
};

// What a case asks of a device. The model works it out without one.
class Needs {
 public:
  Needs(std::initializer_list<Need> needs = {}) : needs_(needs) {}

  void add(const Need& need);
  // The most demanding value, or 0 if the case does not ask.
  u64 operator[](const Requirement& requirement) const;
  [[nodiscard]] std::span<const Need> all() const { return needs_; }

 private:
  std::vector<Need> needs_;
};

// Why the device cannot run such a case, or nothing if it can.
std::string_view lacking(const DeviceInfo& device, const Needs& needs);

}  // namespace clstress
