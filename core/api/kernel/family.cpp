#include "core/api/families.hpp"
#include "core/api/kernel/checks.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/kernel/simpler.hpp"
#include "embedded/api/kernel/checks.hpp.hpp"

namespace clstress {
namespace capability {

constinit const Capability address_bits{"address_bits",
                                        CLSTRESS_MEASURE(limit(CL_DEVICE_ADDRESS_BITS, 0)), 64};
constinit const Capability max_group{
    "max_group", CLSTRESS_MEASURE(limit(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0)), 256};
constinit const std::array<Capability, 3> max_local{
    {{"max_local/0", CLSTRESS_MEASURE(max_local_size(0)), 256},
     {"max_local/1", CLSTRESS_MEASURE(max_local_size(1)), 256},
     {"max_local/2", CLSTRESS_MEASURE(max_local_size(2)), 256}}};
constinit const Capability doubles = flag_capability(
    "doubles", CLSTRESS_MEASURE(device_says(CL_DEVICE_EXTENSIONS, "cl_khr_fp64")), true);
constinit const Capability non_uniform = flag_capability(
    "non_uniform", CLSTRESS_MEASURE(offers_from_2(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT)),
    false);
constinit const Capability device_enqueue =
    flag_capability("device_enqueue",
                    CLSTRESS_MEASURE(offers_from_2(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES)), false);
constinit const Capability printf_buffer{
    "printf_buffer", CLSTRESS_MEASURE(limit(CL_DEVICE_PRINTF_BUFFER_SIZE, 0)), MiB};

}  // namespace capability

constinit const Family family::kernel{
    .operations = {&op::kernel_store, &op::kernel_copy, &op::ndrange, &op::print,
                   &op::device_enqueue, &op::device_graph},
    .objects = {&object::kernel, &object::report},
    .mistakes = {&mistake::dimensions, &mistake::group_size, &mistake::group_limit,
                 &mistake::offset_wrap, &mistake::unset_argument, &mistake::argument_index,
                 &mistake::argument_size},
    .capabilities = {&capability::address_bits, &capability::max_group,
                     capability::max_local.data(), &capability::max_local[1],
                     &capability::max_local[2], &capability::doubles, &capability::non_uniform,
                     &capability::device_enqueue, &capability::printf_buffer},
    .simpler_forms = {{Pass::joint, pass::drop_axes}, {Pass::joint, pass::widen_elements}},
    .theories = {theory::range_is_wrong},
    .checks = embedded::api_kernel_checks_hpp};

}  // namespace clstress
