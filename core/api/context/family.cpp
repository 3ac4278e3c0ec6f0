#include "core/api/context/checks.hpp"
#include "core/api/context/context.hpp"
#include "core/api/families.hpp"
#include "embedded/api/context/checks.hpp.hpp"

namespace clstress {

constinit const Capability capability::sole_device =
    flag_capability("sole_device", CLSTRESS_MEASURE(is_sole_device()), true);

constinit const Family family::context{
    .operations = {&op::context, &op::exit, &op::watch_memory},
    .objects = {&object::context},
    .mistakes = {&mistake::unknown_property, &mistake::property_twice, &mistake::device_type},
    .capabilities = {&capability::sole_device},
    .checks = embedded::api_context_checks_hpp};

}  // namespace clstress
