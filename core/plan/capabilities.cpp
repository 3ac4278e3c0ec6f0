#include "core/plan/capabilities.hpp"

#include "core/plan/checks.hpp"

namespace clstress::capability {

constinit const Capability version{"opencl_version", CLSTRESS_MEASURE(opencl_version), 12};
constinit const Capability major_version{"major_version", CLSTRESS_MEASURE(opencl_version / 10), 1};
constinit const Capability minor_version{"minor_version", CLSTRESS_MEASURE(opencl_version % 10), 2};
constinit const Capability cpu = flag_capability("cpu", CLSTRESS_MEASURE(on_cpu()), true);
constinit const Capability simulator =
    flag_capability("simulator", CLSTRESS_MEASURE(on_platform("Oclgrind")), false);
constinit const Capability recompiles = flag_capability(
    "recompiles", CLSTRESS_MEASURE(on_platform("Portable Computing Language")), false);
constinit const Capability forgets_builds =
    flag_capability("forgets_builds", CLSTRESS_MEASURE(on_platform("Intel(R) OpenCL")), false);
constinit const Capability blocking_flush =
    flag_capability("blocking_flush", CLSTRESS_MEASURE(flush_blocks()), false);
constinit const Capability empty_commands =
    flag_capability("empty_commands", CLSTRESS_MEASURE(on_cpu() || opencl_version >= 21), true);
constinit const Capability kernels =
    flag_capability("kernels", CLSTRESS_MEASURE(runs_our_kernels()), true);
constinit const Capability max_allocation{
    "max_allocation", CLSTRESS_MEASURE(limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0)), 128 * MiB};
constinit const Capability global_memory{
    "global_memory", CLSTRESS_MEASURE(limit(CL_DEVICE_GLOBAL_MEM_SIZE, 0)), max_u64};

}  // namespace clstress::capability
