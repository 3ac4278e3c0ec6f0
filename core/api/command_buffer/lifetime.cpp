// Creating, finalizing, running, updating and releasing command buffers.
#include "core/api/command_buffer/checks.hpp"
#include "core/api/command_buffer/command_buffer.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/object/object.hpp"
#include "core/model/command.hpp"

namespace clstress {
namespace {

constexpr Requirement unordered_recording{&capability::unordered_recording, Requirement::at_least,
                                          "its command buffers need in-order queues"};
constexpr Requirement pending_enqueues{&capability::pending_enqueues, Requirement::at_least,
                                       "it cannot enqueue a command buffer that is pending"};
constexpr std::string_view no_such_update = "it cannot update a recorded launch in that way";
constexpr Requirement mutable_arguments{&capability::mutable_arguments, Requirement::at_least,
                                        no_such_update};
constexpr Requirement mutable_global_size{&capability::mutable_global_size, Requirement::at_least,
                                          no_such_update};
constexpr Requirement mutable_dispatch{&capability::mutable_dispatch, Requirement::at_least,
                                       no_such_update};

constexpr std::array command_buffer_names{CLSTRESS_SYMBOL(CL_COMMAND_BUFFER_QUEUES_KHR),
                                          CLSTRESS_SYMBOL(CL_COMMAND_BUFFER_STATE_KHR)};
constexpr Symbols command_buffer_name{command_buffer_names};

void lower_command_buffer(Model& m, const Op& op) {
  Queue& queue = m.get<Queue>(op.id(field::queue));
  m.need(need::command_buffers);
  Model::require(queue.in_order() || m.rely_on(unordered_recording),
                 "the device cannot record for that queue");
  m.need(pending_enqueues, op[field::simultaneous]);
  m.need(mutable_dispatch, op[field::is_mutable]);
  const Id id = op.id(field::new_commands);
  const Slot slot = m.slot(object::command_buffer, id);
  m.call(CLSTRESS_CHECK(create_command_buffer),
         {{Arg::slot, queue.slot}, op[field::simultaneous], op[field::is_mutable]}, slot);
  auto& buffer = m.define<CommandBuffer>(id, slot);
  buffer.queue = queue.id;
  buffer.simultaneous = op.as<bool>(field::simultaneous);
  buffer.is_mutable = op.as<bool>(field::is_mutable);
  buffer.has_sync_points = op.as<bool>(field::sync_points) || !queue.in_order();
  ++buffer.pinned_objects.emplace_back(&queue)->pinned;
}

Arg handle_of(Model& m, const CommandBuffer& buffer) {
  return {Arg::slot, m.inject(mistake::null_commands) ? 0 : buffer.slot};
}

void lower_finalize(Model& m, const Op& op) {
  auto& buffer = m.get<CommandBuffer>(op.id(field::commands));
  m.flaw(mistake::finalized, buffer.finalized);
  Model::require(!buffer.finalized || m.rely_on(need::command_buffer_revision, 91),
                 "no error is specified for it on the device");
  const Arg handle = handle_of(m, buffer);
  m.call(CLSTRESS_CHECK(clFinalizeCommandBufferKHR), {handle}, 0, m.mistake());
  buffer.finalized |= m.flawless();
}

void lower_enqueue_commands(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_COMMAND_BUFFER_KHR);
  auto& buffer = m.get<CommandBuffer>(op.id(field::commands));
  const Queue& queue = command.queue();
  const Queue& own = *m.find<Queue>(buffer.queue);
  const bool listed = op.as<bool>(field::names_queue) || &queue != &own;
  Model::require(
      queue.device == own.device &&
          (queue.properties == own.properties || m.rely_on(need::command_buffer_revision, 97)) &&
          (queue.in_order() || m.rely_on(unordered_recording)),
      "the queue is not like the one that it was recorded for");
  // The gate of an invalid call may be on the main queue.
  Model::require(!op.is_invalid() || own.id + queue.id == 0,
                 "an invalid run is recorded and made on the main queue");
  m.flaw(mistake::unfinalized, !buffer.finalized);
  if (!buffer.is_idle(m)) {
    Model::require(buffer.simultaneous,
                   "the host has not waited for its last run, and it is not simultaneous");
    if (!command.past().includes(buffer.last_run->stamp))
      throw Illegal{.reason = "nothing orders it after its last run", .after = buffer.last_run};
  }
  m.facts.mem_flags = buffer.first_facts.mem_flags;
  m.facts.offset = buffer.first_facts.offset;
  m.facts.size = buffer.first_facts.size;
  if (buffer.entries.empty()) m.facts.relations |= replays_nothing;
  command.replays(buffer.uses, buffer.effects);
  if (command.enqueue(CLSTRESS_CHECK(enqueue_command_buffer),
                      {listed ? 1U : 0U, handle_of(m, buffer)}))
    buffer.last_run = {0, 0, false, command.stamp(), queue.id, op.id(field::event)};
}

// Changes the launch that was recorded last.
void lower_update_launch(Model& m, const Op& op) {
  auto& buffer = m.get<CommandBuffer>(op.id(field::commands));
  Model::require(buffer.last_launch && buffer.finalized && buffer.is_idle(m),
                 "it needs a mutable command buffer with a launch, finalized and not pending");
  const Op& launch = buffer.last_launch->op;
  const bool new_value = op.as<bool>(field::new_value);
  const u64 items = op[field::kept_groups] * launch[field::local_size[0]];
  Model::require(
      new_value ? launch.has(field::seed) : op[field::style] + op[field::seed] == 0 && items != 0,
      "it changes the value of a kernel that stores one, the number of groups, or both");
  Model::require(
      items <= max_work_items && (items == 0 || launch.as<Local>(field::local) == Local::given),
      "`groups` needs a launch with a local size, and at most 2^26 work-items");
  m.need(mutable_arguments, op[field::new_value]);
  m.need(mutable_global_size, items != 0 ? 1 : 0);
  const ElementType& type = element_types[launch[field::type]];
  const Content value = pattern_of(op, type.size());
  m.call(CLSTRESS_CHECK(update_launch),
         {{Arg::slot, buffer.slot},
          {Arg::slot, buffer.last_launch->handle},
          type.argument_size(),
          new_value ? m.bytes(value, type.argument_size()) : Arg::null,
          items != 0 ? m.sizes({items}) : Arg::null});
  Effect& effect = buffer.effects[buffer.last_launch->effect];
  if (new_value) effect.data = value;
  if (items != 0)
    effect.target.rect =
        Rect::line(effect.target.rect.begin(), std::min(items * type.size(), launch[field::size]));
}

void query_command_buffer(Model& m, const Op& op, Handle& object) {
  const auto& buffer = static_cast<const CommandBuffer&>(object);
  const Queries queries{CLSTRESS_CHECK(clGetCommandBufferInfoKHR),
                        CLSTRESS_CHECK(expect_command_buffer_answer), command_buffer_name};
  switch (op.as<Question>(field::what)) {
    case Question::queue:
      return queries.expect(m, buffer, CL_COMMAND_BUFFER_QUEUES_KHR, sizeof(void*),
                            {Arg::slot, m.find<Queue>(buffer.queue)->slot});
    case Question::status:
      Model::require(buffer.is_idle(m), "the state could be anything");
      return queries.expect(m, buffer, CL_COMMAND_BUFFER_STATE_KHR, sizeof(cl_uint),
                            buffer.finalized ? 1 : 0);
    default:
      throw Illegal{no_such_question};
  }
}

void unpin(CommandBuffer& buffer) {
  for (Handle* object : std::exchange(buffer.pinned_objects, {})) --object->pinned;
}

// One that is released while it is pending lives on until that run ends.
void before_command_buffer_release(Model& m, Handle& object) {
  auto& buffer = static_cast<CommandBuffer&>(object);
  if (buffer.references == 1 && buffer.is_idle(m)) unpin(buffer);
}

void release_before_its_objects(Model& m, Handle& object) {
  while (object.references > 0) m.release(object);
  unpin(static_cast<CommandBuffer&>(object));
}

constexpr auto command_buffer_fields = field_list(
    field::new_commands, field::queue, field::simultaneous, field::is_mutable, field::sync_points);
constexpr auto finalize_fields = field_list(field::commands, field::invalid);
constexpr auto enqueue_commands_fields = command_fields(field::commands, field::names_queue);
constexpr auto update_launch_fields =
    field_list(field::commands, field::kept_groups, field::new_value, field::style, field::seed);

}  // namespace

constinit const ObjectKind object::command_buffer{
    .name = "command buffer",
    .c_type = "void *",
    .prefix = "cb",
    .stays_in_its_thread = true,
    .retain = &CLSTRESS_CHECK(clRetainCommandBufferKHR),
    .release = &CLSTRESS_CHECK(clReleaseCommandBufferKHR),
    .before_release = before_command_buffer_release,
    .query = query_command_buffer,
    .drain = release_before_its_objects};

constinit const OpKind op::command_buffer = checked({.name = "command-buffer",
                                                     .rank = 6500,
                                                     .fields = command_buffer_fields,
                                                     .lower = lower_command_buffer,
                                                     .standing = Standing::usual});
constinit const OpKind op::finalize = checked({.name = "finalize",
                                               .rank = 6510,
                                               .fields = finalize_fields,
                                               .lower = lower_finalize,
                                               .standing = Standing::usual});
constinit const OpKind op::enqueue_commands = checked({.name = "enqueue-commands",
                                                       .rank = 3600,
                                                       .fields = enqueue_commands_fields,
                                                       .lower = lower_enqueue_commands,
                                                       .reach = Reach::ranges});
constinit const OpKind op::update_launch =
    checked({"update-launch", 6520, update_launch_fields, lower_update_launch});

}  // namespace clstress
