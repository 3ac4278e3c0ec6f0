// Launches of the probe kernel, from the host or from a parent kernel. Each work-item checks the
// work-item functions and counts itself in a report, which is read when the case ends.
#include <bit>

#include "core/api/kernel/checks.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/kernel/programs.hpp"
#include "core/api/kernel/report.hpp"
#include "core/model/command.hpp"

namespace clstress {
namespace {

constexpr Requirement non_uniform_groups{&capability::non_uniform, Requirement::at_least,
                                         "it has no non-uniform work-groups"};
constexpr Requirement wide_ids{&capability::address_bits, Requirement::at_least,
                               "a global id is past its address width"};
constexpr Requirement refused_group{&capability::max_group, Requirement::below, within_limits};

struct Shape {
  u64 dimensions;
  bool automatic;
  std::array<u64, 3> global{};
  std::array<u64, 3> local{};
  std::array<u64, 3> offset{};
  bool has_offset;
  u64 items = 1;
  u64 group = 1;
};

Shape judge_shape(Model& m, const Op& op, bool modern) {
  Shape shape{.dimensions = op[field::dimensions],
              .automatic = op.as<Local>(field::local) == Local::automatic,
              .has_offset = op.as<bool>(field::zero_offset)};
  m.need(need::kernels);
  if (modern) m.need(need::version, 20);
  m.flaw(mistake::dimensions, shape.dimensions == 0);
  const bool too_large = m.inject(mistake::group_limit);
  for (std::size_t d = 0; d < 3; ++d) {
    const u64 global = shape.global[d] = op[field::global_size[d]];
    const u64 local = shape.local[d] = op[field::local_size[d]];
    const u64 offset = shape.offset[d] = op[field::global_offset[d]];
    Model::require(local > 0, "local sizes must be 1 or more");
    Model::require(
        d < std::max<u64>(shape.dimensions, 1) || (global == 1 && local == 1 && offset == 0),
        "it sets a size or offset beyond its dimensions");
    Model::require(local == 1 || !shape.automatic, "local=auto takes no local size");
    Model::require(global <= max_work_items / std::max<u64>(shape.items, 1),
                   "it has more than the limit of 2^26 work-items");
    Model::require(global == 0 || offset + global != 0,
                   "it is unclear whether the last id may be SIZE_MAX");
    shape.items *= global;
    shape.group *= local;
    shape.has_offset |= offset != 0;
    m.flaw(mistake::offset_wrap, global > max_u64 - offset);
    m.flaw(mistake::group_size, global % local != 0 && !modern);
    if (global % local != 0 && modern) m.need(non_uniform_groups);
    if (offset + global >= 4 * GiB) m.need(wide_ids, std::bit_width(offset + global));
    if (!too_large && local > 1) m.need(need::local[d], local);
  }
  m.need(too_large ? refused_group : need::group, shape.group);
  return shape;
}

u64 report_size(const Shape& shape) { return (c::COUNTS + shape.items) * sizeof(u32); }

void keep_probe_report(Model& m, Slot buffer, const Shape& shape, bool launched, bool from_device) {
  keep_report(m, buffer, report_size(shape), launched,
              [items = shape.items, from_device](Model& at_end, Arg report) {
                at_end.check(CLSTRESS_CHECK(check_report), {report, items, from_device ? 1U : 0U});
              });
}

// Creates the report and gives the kernel its arguments. Returns the kernel and the report.
std::pair<Slot, Slot> prepare(Model& m, const Op& op, const Program& program, const Shape& shape,
                              u64 form) {
  m.plan.work += shape.items * op[field::parents] * 256;
  m.plan.work_items += shape.items * op[field::parents] * 16;
  m.facts.size = shape.items;
  m.facts.offset = shape.offset[0];
  const Slot kernel = m.slot(object::kernel);
  const bool too_large = &op.mistake() == &mistake::group_limit;
  m.emit(step::GetKernel{kernel, {&program}, false, too_large ? 1 : shape.group});
  const Slot buffer = create_report(m, report_size(shape));

  const auto set = [&](u64 index, u64 bytes, Arg value) {
    m.call(CLSTRESS_API(clSetKernelArg), {{Arg::slot, kernel}, index, bytes, value});
  };
  const auto set_vector = [&](u64 index, const std::array<u64, 3>& v, u64 w) {
    set(index, sizeof(cl_ulong4), m.sizes({v[0], v[1], v[2], w}));
  };
  set(0, sizeof(cl_mem), m.slots({buffer}));
  set_vector(1, shape.global, shape.dimensions);
  set_vector(2, shape.automatic ? std::array<u64, 3>{} : shape.local, op[field::beyond]);
  set_vector(3, shape.offset, form);
  return {kernel, buffer};
}

void lower_ndrange(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const bool modern = op.as<bool>(field::modern);
  const bool beyond = op[field::beyond] != 0;
  Model::require(!(modern && beyond), "beyond does not go with opencl-c-2");
  const Shape shape = judge_shape(m, op, modern);
  if (shape.items == 0) {
    Model::require(!op.is_invalid() && m.flawless(),
                   "a launch of no work-items must be valid otherwise");
    m.need(need::version, 21);
    command.runs_at_any_time();
    // Early revisions of 3.0 called this error no more than deprecated.
    command.tolerate(Leeway::of(Leeway::advisory, CL_INVALID_GLOBAL_WORK_SIZE));
  }
  const auto [kernel, buffer] = prepare(m, op,
                                        modern   ? program::modern_probe
                                        : beyond ? program::beyond_probe
                                                 : program::probe,
                                        shape, 0);
  const auto given = [&](bool present, const std::array<u64, 3>& values) {
    const u64 count = std::max<u64>(shape.dimensions, 1);
    return present ? m.array(Arg::sizes, std::span(values).first(count)) : Arg(Arg::null);
  };
  const bool valid =
      command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel), {{Arg::slot, kernel},
                                                             shape.dimensions,
                                                             given(shape.has_offset, shape.offset),
                                                             given(true, shape.global),
                                                             given(!shape.automatic, shape.local)});
  keep_probe_report(m, buffer, shape, valid, false);
}

void lower_device_enqueue(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Shape shape = judge_shape(m, op, true);
  Model::require(m.flawless() && shape.items > 0, "the child's range must be valid, and not empty");
  Model::require(!(shape.automatic && shape.has_offset), "a child's offset needs a local size");
  Model::require(op[field::parents] > 0, "parents must be 1 or more");
  m.need(need::device_enqueue);
  const u64 form = shape.automatic ? 0 : shape.has_offset ? 2 : 1;
  const auto [kernel, buffer] =
      prepare(m, op, program::device_enqueue, shape, form + 4 * op[field::child_start]);
  const bool valid = command.enqueue(
      CLSTRESS_API(clEnqueueNDRangeKernel),
      {{Arg::slot, kernel}, 1, Arg::null, m.sizes({op[field::parents]}), Arg::null});
  keep_probe_report(m, buffer, shape, valid, true);
}

template <typename... Fields>
constexpr auto shape_fields(const Fields&... own) {
  using field::global_offset, field::global_size, field::local_size;
  return command_fields(field::dimensions, global_size[0], global_size[1], global_size[2],
                        field::local, local_size[0], local_size[1], local_size[2], global_offset[0],
                        global_offset[1], global_offset[2], field::zero_offset, own...);
}

constexpr auto ndrange_fields = shape_fields(field::modern, field::beyond);
constexpr auto device_enqueue_fields = shape_fields(field::parents, field::child_start);

}  // namespace

constinit const OpKind op::ndrange = checked({"ndrange", 3000, ndrange_fields, lower_ndrange});
constinit const OpKind op::device_enqueue =
    checked({"device-enqueue", 3100, device_enqueue_fields, lower_device_enqueue});

}  // namespace clstress
