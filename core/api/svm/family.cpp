#include "core/api/families.hpp"
#include "core/api/svm/checks.hpp"
#include "core/api/svm/simpler.hpp"
#include "core/api/svm/svm.hpp"
#include "embedded/api/svm/checks.hpp.hpp"

namespace clstress {

constinit const std::array<Capability, 4> capability::svm{
    flag_capability("svm", CLSTRESS_MEASURE(offers_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)), false),
    flag_capability("svm_fine", CLSTRESS_MEASURE(offers_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER)),
                    false),
    flag_capability(
        "svm_atomics",
        CLSTRESS_MEASURE(offers_svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS)),
        false),
    flag_capability("svm_system", CLSTRESS_MEASURE(offers_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)),
                    false)};

constinit const Family family::svm{
    .operations = {&op::svm, &op::svm_buffer, &op::query_svm, &op::svm_free, &op::svm_release,
                   &op::svm_fill, &op::svm_write, &op::svm_read, &op::svm_copy, &op::svm_migrate,
                   &op::svm_map, &op::svm_store, &op::svm_load, &op::svm_kernel_store,
                   &op::svm_kernel_copy, &op::svm_kernel_follow},
    .objects = {&object::svm},
    .mistakes = {&mistake::uneven_alignment, &mistake::beyond_svm},
    .capabilities = {capability::svm.data(), &capability::svm[1], &capability::svm[2],
                     &capability::svm[3]},
    .simpler_forms = {{Pass::structural, pass::use_buffers}},
    .checks = embedded::api_svm_checks_hpp};

}  // namespace clstress
