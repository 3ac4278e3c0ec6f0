#include "core/api/context/checks.hpp"
#include "core/api/context/context.hpp"
#include "core/api/families.hpp"
#include "embedded/api/context/checks.hpp.hpp"

namespace clstress {

constinit const Capability capability::sole_device =
    flag_capability("sole_device", CLSTRESS_MEASURE(is_sole_device()), true);
constinit const Capability capability::twin_device =
    flag_capability("twin_device", CLSTRESS_MEASURE(find_twin() != NULL), false);
constinit const Capability capability::partitions_equally = flag_capability(
    "partitions_equally", CLSTRESS_MEASURE(partitions(CL_DEVICE_PARTITION_EQUALLY)), false);
constinit const Capability capability::partitions_by_counts = flag_capability(
    "partitions_by_counts", CLSTRESS_MEASURE(partitions(CL_DEVICE_PARTITION_BY_COUNTS)), false);
constinit const Capability capability::two_devices =
    flag_capability("two_devices",
                    CLSTRESS_MEASURE(find_twin() || partitions(CL_DEVICE_PARTITION_EQUALLY) ||
                                     partitions(CL_DEVICE_PARTITION_BY_COUNTS)),
                    false);

constinit const Family family::context{
    .operations = {&op::context, &op::query_device, &op::exit, &op::watch_memory},
    .objects = {&object::context},
    .mistakes = {&mistake::unknown_property, &mistake::property_twice, &mistake::device_type},
    .capabilities = {&capability::sole_device, &capability::twin_device,
                     &capability::partitions_equally, &capability::partitions_by_counts,
                     &capability::two_devices},
    .checks = embedded::api_context_checks_hpp};

}  // namespace clstress
