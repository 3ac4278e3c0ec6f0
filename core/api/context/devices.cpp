#include "core/api/context/devices.hpp"

#include "core/api/context/checks.hpp"

namespace clstress {
namespace {

constexpr ObjectKind device_kind{.name = "device",
                                 .c_type = "cl_device_id ",
                                 .own_prefix = "device",
                                 .release = &CLSTRESS_API(clReleaseDevice)};

constexpr std::string_view no_such_partition = "it cannot be split into sub-devices in that way";
constexpr Requirement halves{&capability::partitions_equally, Requirement::at_least,
                             no_such_partition};
constexpr Requirement counted_parts{&capability::partitions_by_counts, Requirement::at_least,
                                    no_such_partition};
constexpr Requirement twins{
    &capability::twin_device, Requirement::at_least,
    "its platform has no second CPU like it, and no second --device is given"};

}  // namespace

DevicePair::DevicePair(Model& m, Devices devices) {
  if (devices == Devices::chosen) return;
  first_ = m.slot(device_kind);
  second_ = m.slot(device_kind);
  const Arg first(Arg::slot_out, first_);
  const Arg second(Arg::slot_out, second_);
  if (devices == Devices::platform) {
    m.need(twins);
    m.check(CLSTRESS_CHECK(take_twins), {first, second});
  } else {
    m.need(devices == Devices::equally ? halves : counted_parts);
    m.check(CLSTRESS_CHECK(split_device), {devices == Devices::by_counts ? 1U : 0U, first, second});
  }
  m.emit(step::UseDevice{first_});
}

// Releasing a root device is valid, and does nothing.
void DevicePair::give_up(Model& m) {
  if (second_ == 0) return;
  m.emit(step::UseDevice{});
  m.release(std::exchange(second_, 0));
  m.release(std::exchange(first_, 0));
}

}  // namespace clstress
