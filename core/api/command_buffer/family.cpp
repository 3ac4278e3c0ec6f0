#include "core/api/command_buffer/checks.hpp"
#include "core/api/command_buffer/command_buffer.hpp"
#include "core/api/families.hpp"
#include "embedded/api/command_buffer/checks.hpp.hpp"

namespace clstress {

constinit const Capability capability::command_buffers =
    flag_capability("command_buffers", CLSTRESS_MEASURE(has_command_buffers()), false);
constinit const Capability capability::recording_revision{
    "command_buffer_revision", CLSTRESS_MEASURE(command_buffer_revision()), 0};
constinit const Capability capability::unordered_recording =
    flag_capability("unordered_recording", CLSTRESS_MEASURE(records_out_of_order()), false);
constinit const Capability capability::pending_enqueues =
    flag_capability("pending_enqueues", CLSTRESS_MEASURE(enqueues_while_pending()), false);
constinit const Capability capability::mutable_dispatch = flag_capability(
    "mutable_dispatch", CLSTRESS_MEASURE(can_update(ARGUMENTS_FIELD | GLOBAL_SIZE_FIELD)), false);
constinit const Capability capability::mutable_arguments =
    flag_capability("mutable_arguments", CLSTRESS_MEASURE(can_update(ARGUMENTS_FIELD)), false);
constinit const Capability capability::mutable_global_size =
    flag_capability("mutable_global_size", CLSTRESS_MEASURE(can_update(GLOBAL_SIZE_FIELD)), false);

constinit const Family family::command_buffer{
    .operations = {&op::command_buffer, &op::finalize, &op::enqueue_commands, &op::update_launch},
    .objects = {&object::command_buffer},
    .mistakes = {&mistake::finalized, &mistake::unfinalized, &mistake::null_commands,
                 &mistake::sync_null, &mistake::sync_count},
    .capabilities = {&capability::command_buffers, &capability::recording_revision,
                     &capability::unordered_recording, &capability::pending_enqueues,
                     &capability::mutable_dispatch, &capability::mutable_arguments,
                     &capability::mutable_global_size},
    .checks = embedded::api_command_buffer_checks_hpp};

}  // namespace clstress
