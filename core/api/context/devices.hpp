#pragma once

#include "core/api/context/context.hpp"

namespace clstress {

constexpr bool are_sub_devices(Devices devices) {
  return devices == Devices::equally || devices == Devices::by_counts;
}

// The devices of a case's own context: the chosen one alone, or two.
class DevicePair {
 public:
  DevicePair() = default;
  // Until give_up(), the first of two stands for the chosen device.
  DevicePair(Model& m, Devices devices);
  void give_up(Model& m);

  [[nodiscard]] Slot second() const { return second_; }
  [[nodiscard]] u64 count() const { return second_ != 0 ? 2 : 1; }
  Arg list(Model& m) const { return second_ != 0 ? m.slots({first_, second_}) : Arg::devices; }

 private:
  Slot first_ = 0;
  Slot second_ = 0;
};

}  // namespace clstress
