// Recording a command, and ordering it among those before it.
#include "core/api/command_buffer/checks.hpp"
#include "core/api/command_buffer/command_buffer.hpp"
#include "core/api/kernel/kernel.hpp"

namespace clstress {
namespace {

struct Counterpart {
  const Function* enqueues;
  const Function* records;
  u64 revision = 90;
};
constexpr auto counterparts = std::to_array<Counterpart>({
    {&CLSTRESS_API(clEnqueueBarrierWithWaitList), &CLSTRESS_CHECK(clCommandBarrierWithWaitListKHR)},
    {&CLSTRESS_API(clEnqueueCopyBuffer), &CLSTRESS_CHECK(clCommandCopyBufferKHR)},
    {&CLSTRESS_API(clEnqueueCopyBufferRect), &CLSTRESS_CHECK(clCommandCopyBufferRectKHR)},
    {&CLSTRESS_API(clEnqueueCopyBufferToImage), &CLSTRESS_CHECK(clCommandCopyBufferToImageKHR)},
    {&CLSTRESS_API(clEnqueueCopyImage), &CLSTRESS_CHECK(clCommandCopyImageKHR)},
    {&CLSTRESS_API(clEnqueueCopyImageToBuffer), &CLSTRESS_CHECK(clCommandCopyImageToBufferKHR)},
    {&CLSTRESS_API(clEnqueueFillBuffer), &CLSTRESS_CHECK(clCommandFillBufferKHR)},
    {&CLSTRESS_API(clEnqueueFillImage), &CLSTRESS_CHECK(clCommandFillImageKHR)},
    {&CLSTRESS_API(clEnqueueNDRangeKernel), &CLSTRESS_CHECK(clCommandNDRangeKernelKHR)},
    {&CLSTRESS_API(clEnqueueSVMMemcpy), &CLSTRESS_CHECK(clCommandSVMMemcpyKHR), 94},
    {&CLSTRESS_API(clEnqueueSVMMemFill), &CLSTRESS_CHECK(clCommandSVMMemFillKHR), 94},
});

constexpr ObjectKind sync_point_kind{
    .name = "sync point", .c_type = "cl_uint ", .own_prefix = "sync", .initial = 0xA5A5};
constexpr ObjectKind launch_handle{
    .name = "mutable command", .c_type = "void *", .own_prefix = "launch"};

bool races(std::span<const Use> some, std::span<const Use> others) {
  return std::ranges::any_of(some, [&](const Use& one) {
    return std::ranges::any_of(others, [&](const Use& other) {
      return one.storage == other.storage && one.access.conflicts_with(other.access);
    });
  });
}

// The sync points that the command must list. Adds what it then follows to `past`.
std::vector<u64> sync_list(const CommandBuffer& buffer, After after, std::span<const Use> uses,
                           CommandBuffer::Commands& past) {
  std::vector<u64> list;
  for (std::size_t i = buffer.entries.size(); i-- > 0;) {
    const CommandBuffer::Entry& earlier = buffer.entries[i];
    const bool asked =
        after == After::all || (after == After::last && i + 1 == buffer.entries.size());
    if (!asked &&
        (past[i] ||
         !races(uses, std::span(buffer.uses).subspan(earlier.uses.first, earlier.uses.count))))
      continue;
    list.push_back(earlier.sync_point);
    past |= earlier.past;
  }
  return list;
}

}  // namespace

void CommandBuffer::record(Model& m, const Op& op, const Declared& command) {
  const auto counterpart =
      std::ranges::find(counterparts, &command.function, &Counterpart::enqueues);
  const auto after = op.as<After>(field::after);
  Model::require(counterpart != counterparts.end(), "no call records this form of the command");
  Model::require(entries.size() < max_recorded,
                 "it is past the limit of 256 commands in a command buffer");
  Model::require(has_sync_points || after == After::conflicts, "`after` needs sync-points=yes");
  Model::require(&op.mistake() != &mistake::empty, "an empty command may or may not be recorded");
  Model::require(m.rely_on(need::command_buffer_revision, counterpart->revision),
                 "the device cannot record it");
  const bool is_barrier = command.uses.empty();
  const bool in_order = m.find<Queue>(queue)->in_order();
  Commands past = in_order && !entries.empty() ? entries.back().past : last_barrier;
  std::vector<u64> waits = sync_list(*this, after, command.uses, past);
  for (std::size_t i = 0; is_barrier && waits.empty() && i < entries.size(); ++i) past.set(i);

  u64 count = waits.size();
  if (m.inject(mistake::sync_null)) {
    waits.clear();
    count = 1;
  }
  if (!waits.empty() && m.inject(mistake::sync_count)) count = 0;
  m.flaw(mistake::finalized, finalized);
  std::vector<Arg> args{
      {Arg::slot, m.inject(mistake::null_commands) ? 0 : slot}, Arg::null, Arg::null};
  const Mistake& made = m.mistake();
  // A recorded copy has no argument that says whether it blocks.
  std::ranges::copy_if(command.args, std::back_inserter(args),
                       [](const Arg& arg) { return arg.symbols != &symbols::boolean; });
  const Slot point = has_sync_points ? m.slot(sync_point_kind) : 0;
  const Slot handle = is_mutable && op.has(field::type) ? m.slot(launch_handle) : 0;
  args.emplace_back(count);
  args.push_back(waits.empty() ? Arg::null : m.array(Arg::numbers, waits));
  for (const Slot out : {point, m.flawless() ? handle : 0})
    args.emplace_back(out != 0 ? Arg::slot_out : Arg::null, out);
  step::Call& call = m.call(*counterpart->records, args, 0, made);
  call.leeway = command.leeway;
  call.records = counterpart->enqueues;
  if (!m.flawless()) return;

  past.set(entries.size());
  if (is_barrier) last_barrier = past;
  if (uses.empty()) first_facts = m.facts;
  if (handle != 0) last_launch = {op, handle, effects.size()};
  entries.push_back(
      {point, past, {static_cast<u32>(uses.size()), static_cast<u32>(command.uses.size())}});
  uses.append_range(command.uses);
  effects.append_range(command.effects);
  // A command buffer need not keep a kernel's arguments alive, and only should keep the rest.
  for (const Operand& operand : {op.kind->source, op.kind->target}) {
    if (operand.object != nullptr)
      ++pinned_objects.emplace_back(m.find<Handle>(op.id(*operand.object)))->pinned;
  }
}

}  // namespace clstress
