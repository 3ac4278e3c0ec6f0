#include "core/api/families.hpp"
#include "core/api/program/checks.hpp"
#include "core/api/program/program.hpp"
#include "core/api/program/simpler.hpp"
#include "embedded/api/program/checks.hpp.hpp"

namespace clstress {

namespace capability {
constinit const Capability linker =
    flag_capability("linker", CLSTRESS_MEASURE(limit(CL_DEVICE_LINKER_AVAILABLE, 0)), true);
constinit const Capability native_kernels = flag_capability(
    "native_kernels",
    CLSTRESS_MEASURE(!!(limit(CL_DEVICE_EXECUTION_CAPABILITIES, 0) & CL_EXEC_NATIVE_KERNEL)), true);
constinit const Capability program_variables =
    flag_capability("program_variables",
                    CLSTRESS_MEASURE(offers_from_2(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)), false);
// The assumed limits are the least that the specification allows.
constinit const Capability max_parameter_bytes{
    "max_parameter_bytes", CLSTRESS_MEASURE(limit(CL_DEVICE_MAX_PARAMETER_SIZE, 0)), 1024};
constinit const Capability local_memory{
    "local_memory", CLSTRESS_MEASURE(limit(CL_DEVICE_LOCAL_MEM_SIZE, 0)), 32 * KiB};
constinit const Capability max_constant_bytes{
    "max_constant_bytes", CLSTRESS_MEASURE(limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 0)), 64 * KiB};
constinit const Capability max_constant_arguments{
    "max_constant_arguments", CLSTRESS_MEASURE(limit(CL_DEVICE_MAX_CONSTANT_ARGS, 0)), 8};
}  // namespace capability

constinit const Family family::program{
    .operations = {&op::program, &op::build, &op::compile, &op::link, &op::reload,
                   &op::unload_compiler, &op::kernel, &op::clone_kernel, &op::set_argument,
                   &op::launch, &op::native_kernel, &op::query_program, &op::query_kernel,
                   &op::query_argument},
    .objects = {&object::named_kernel, &object::program},
    .mistakes = {&mistake::has_kernels, &mistake::build_options, &mistake::device_count,
                 &mistake::user_data, &mistake::not_built, &mistake::kernel_name,
                 &mistake::null_kernel, &mistake::required_size, &mistake::unbuilt_device},
    .capabilities = {&capability::linker, &capability::native_kernels,
                     &capability::program_variables, &capability::max_parameter_bytes,
                     &capability::local_memory, &capability::max_constant_bytes,
                     &capability::max_constant_arguments},
    .simpler_forms = {{Pass::cheap, pass::use_stock_programs},
                      {Pass::cheap, pass::use_plain_programs},
                      {Pass::structural, pass::drop_arguments}},
    .checks = embedded::api_program_checks_hpp};

}  // namespace clstress
