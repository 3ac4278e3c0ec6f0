// A parent kernel whose children wait for each other, and have children of their own.
#include <format>

#include "core/api/kernel/checks.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/kernel/report.hpp"
#include "core/model/command.hpp"
#include "embedded/api/kernel/device_graph.cl.hpp"

namespace clstress {
namespace {

static_assert(field::children.max == c::MOST_CHILDREN);

std::string graph_source(u32 /*kernel*/) {
  return std::format(
      "enum {{ REFUSED = {}, RAN_EARLY = {}, LOCAL_DAMAGE = {}, SPINS = {}, TIMES = {},\n"
      "       VALUES = {}, MOST_CHILDREN = {}, VALUE_OF_FIRST = {} }};\n{}",
      +c::ANY_REFUSED, +c::RAN_EARLY, +c::LOCAL_DAMAGE, +c::SPINS, +c::TIMES, +c::VALUES,
      +c::MOST_CHILDREN, +c::VALUE_OF_FIRST, embedded::api_kernel_device_graph_cl);
}

constexpr Program graph_program{.kernels = 1,
                                .name = [](u32) { return std::string("graph"); },
                                .source = graph_source,
                                .opencl_c_2 = true,
                                .needs_device_queue = true};

// In the order of the kernel's arguments.
constexpr auto graph_arguments =
    field_list(field::children, field::fan_in, field::nesting, field::block_local_bytes,
               field::by_marker, field::gated, field::timed);

void lower_device_graph(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  Model::require(op[field::children] > 0 && op[field::nesting] > 0,
                 "children and depth must be 1 or more");
  m.need(need::kernels);
  m.need(need::device_enqueue);
  m.plan.work_items += op[field::children] * 4000;
  constexpr u64 size = (u64{c::VALUES} + c::MOST_CHILDREN) * sizeof(u32);
  const Slot kernel = m.slot(object::kernel);
  m.emit(step::GetKernel{kernel, {&graph_program}, false, 1});
  const Slot report = create_report(m, size);
  u64 index = 0;
  const auto set = [&](Arg value) {
    m.call(CLSTRESS_API(clSetKernelArg), {{Arg::slot, kernel}, index++, sizeof(u64), value});
  };
  set(m.slots({report}));
  for (const Field* argument : graph_arguments) set(m.sizes({op[*argument]}));
  const bool valid = command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel),
                                     {{Arg::slot, kernel}, 1, Arg::null, m.sizes({1}), Arg::null});
  keep_report(m, report, size, valid, [op](Model& at_end, Arg bytes) {
    at_end.check(CLSTRESS_CHECK(check_children), {bytes, op[field::children], op[field::timed]});
  });
}

constexpr auto graph_fields =
    std::apply([](auto... each) { return command_fields(*each...); }, graph_arguments);

}  // namespace

constinit const OpKind op::device_graph =
    checked({"device-graph", 3150, graph_fields, lower_device_graph});

}  // namespace clstress
