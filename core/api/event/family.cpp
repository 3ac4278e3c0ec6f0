#include "core/api/event/checks.hpp"
#include "core/api/event/event.hpp"
#include "core/api/event/simpler.hpp"
#include "core/api/families.hpp"
#include "embedded/api/event/checks.hpp.hpp"

namespace clstress {

constinit const Capability capability::out_of_order =
    flag_capability("out_of_order",
                    CLSTRESS_MEASURE(!!(limit(CL_DEVICE_QUEUE_PROPERTIES, 0) &
                                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)),
                    true);
constinit const Capability capability::timer_resolution{
    "timer_resolution", CLSTRESS_MEASURE(limit(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 0)), 1};

constinit const Family family::event{
    .operations = {&op::queue, &op::marker, &op::barrier, &op::flush, &op::finish, &op::wait,
                   &op::pause, &op::user_event, &op::set_event, &op::callback, &op::profile},
    .objects = {&object::event, &object::queue},
    .mistakes = {&mistake::set_twice, &mistake::status, &mistake::not_user_event,
                 &mistake::no_profiling, &mistake::unfinished, &mistake::user_event,
                 &mistake::terminated, &mistake::queue_properties},
    .capabilities = {&capability::out_of_order, &capability::timer_resolution},
    .simpler_forms = {{Pass::structural, pass::use_simpler_waits},
                      {Pass::structural, pass::hold_directly}},
    .checks = embedded::api_event_checks_hpp};

}  // namespace clstress
