// The generators of launches, and the properties that need a kernel.
#include "props/sweep.hpp"
#include "props/typed_launch.hpp"

namespace clstress {
namespace {

bool propose_typed(Composer& composer, Op& op) {
  const Buffer* dst = composer.pick<Buffer>([&](const Buffer& b) {
    return is_unmapped(composer.model, b, true) && (b.flags & CL_MEM_READ_ONLY) == 0;
  });
  const Buffer* src = dst;
  if (dst != nullptr && op.is(op::kernel_copy)) {
    src = pick_source<Buffer>(composer, *dst, [&](const Buffer& b) {
      return (b.id == dst->id || !b.aliases(*dst)) && (b.flags & CL_MEM_WRITE_ONLY) == 0;
    });
  }
  return src != nullptr && shape_typed(composer, op, *src, *dst);
}

bool propose_ndrange(Composer& composer, Op& op) {
  shape_range(composer.builder, op, composer.device.has(capability::simulator) ? 32 : 256);
  if (composer.device[capability::version] >= 21 && !composer.careless && composer.draw.one_in(12))
    op.set(field::global_size[composer.draw.below(op[field::dimensions])], 0);
  return true;
}

bool range_is_compiled(const Op& /*op*/, const Field& field) { return &field != &field::queue; }

void past_the_group_limit(Builder& builder, Op& op) {
  const DeviceInfo& device = builder.setup.device;
  const u64 dimensions = op[field::dimensions];
  for (u64 d = 0; d < dimensions; ++d) {
    // In one dimension, or only as a product.
    const u64 size = dimensions == 1 ? device[capability::max_group] + 1
                     : d == 0        ? device[capability::max_group] / 2 + 1
                                     : 2;
    op.set(field::global_size[d], size).set(field::local_size[d], size);
  }
  op.set(field::local, Local::given);
}

void with_a_fresh_kernel(Builder& /*builder*/, Op& op) {
  op.set(field::arguments, Arguments::fresh_kernel);
}

template <Route route>
void build_route(Builder& builder) {
  build_typed(builder, random_typed(builder, route));
}

template <Route route>
void build_route_cell(Builder& builder, u64 cell, u64 elements) {
  build_typed_cell(builder, route, cell, elements);
}

u64 item_cap(Builder& builder) {
  if (builder.setup.device.has(capability::simulator)) return 48;
  constexpr std::array<u64, 4> caps{256, 2048, 20'000, 280'000};
  // The report has a word for each work-item, and sizes are rounded up to whole groups.
  return std::min(caps[builder.draw.weighted({300, 150, 12, 3})], builder.room() / 8);
}

void build_ndrange(Builder& builder) {
  Draw& draw = builder.draw;
  Op launch(op::ndrange);
  if (draw.one_in(30)) {
    // In one shape only, which keeps it to one more compilation.
    launch.set(field::global_size[0], draw.edge(1, 32));
    launch.set(field::beyond, draw.between(1, choices::beyond.size() - 1));
  } else {
    shape_range(builder, launch, item_cap(builder));
  }
  builder.add(launch);
}

// PoCL compiles a kernel for each local size, so only the first of them has two.
bool propose_print(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const u64 room = std::min(
      composer.device[capability::printf_buffer] / KiB,
      draw.one_in(30) && !composer.device.has(capability::simulator) ? field::lines.max : 8);
  if (room == 0 || !composer.model.held.empty()) return false;
  const u64 items = draw.one_in(2) ? 1 : draw.edge(1, room);
  op.set(field::printed, draw.below(choices::printed.size()))
      .set(field::global_size[0], items)
      .set(field::lines, draw.edge(1, room / items))
      .set(field::seed, draw.seed());
  if (op[field::printed] == 0 && items % 2 == 0 && composer.device[capability::max_group] >= 2)
    op.set(field::local_size[0], 2);
  return true;
}

bool print_is_compiled(const Op& /*op*/, const Field& field) {
  return &field == field::local_size.data();
}

// A second launch must not repeat the output of the first.
void build_print(Builder& builder) {
  Composer composer(builder);
  if (builder.draw.one_in(3)) composer.step(op::queue);
  for (u64 n = builder.draw.between(1, 3); n > 0; --n) composer.step(op::print);
}

bool propose_device_graph(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const u64 children = draw.between(1, field::children.max);
  op.set(field::children, children)
      .set(field::fan_in, draw.below(children))
      .set(field::nesting, draw.between(1, field::nesting.max))
      .set(field::block_local_bytes,
           draw.one_in(2) ? 0 : draw.edge(1, field::block_local_bytes.max));
  for (const Field* flag : {&field::by_marker, &field::gated, &field::timed})
    op.set(*flag, draw.one_in(3));
  return true;
}

void build_device_enqueue(Builder& builder) {
  Draw& draw = builder.draw;
  if (draw.one_in(2)) {
    Composer(builder).step(op::device_graph);
    return;
  }
  Op launch(op::device_enqueue);
  const u64 parents = draw.one_in(2) ? 1 : draw.between(1, 8);
  shape_range(builder, launch, item_cap(builder) / parents);
  launch.set(field::parents, parents)
      .set(field::child_start, draw.below(choices::child_start.size()));
  builder.add(launch);
}

}  // namespace

constinit const Generators generators::kernel{
    .operations =
        {
            {.kind = &op::kernel_store,
             .weight = 8,
             .percent_on = 50,
             .propose = propose_typed,
             .needs = &capability::kernels,
             .is_compiled = typed_is_compiled,
             .injections = {{&mistake::unset_argument, with_a_fresh_kernel},
                            {&mistake::argument_index},
                            {&mistake::argument_size}}},
            {.kind = &op::kernel_copy,
             .weight = 8,
             .percent_on = 45,
             .propose = propose_typed,
             .needs = &capability::kernels,
             .is_compiled = typed_is_compiled},
            {.kind = &op::ndrange,
             .weight = 3,
             .percent_on = 40,
             .propose = propose_ndrange,
             .needs = &capability::kernels,
             .is_compiled = range_is_compiled,
             .fallibility = 2,
             .injections = {{&mistake::group_limit, past_the_group_limit}}},
            {.kind = &op::print,
             .weight = 2,
             .percent_on = 10,
             .propose = propose_print,
             .needs = &capability::kernels,
             .is_compiled = print_is_compiled},
            {.kind = &op::device_graph,
             .weight = 2,
             .percent_on = 10,
             .propose = propose_device_graph,
             .needs = &capability::device_enqueue,
             .is_compiled = never_compiled},
        },
    .properties = {
        {"write",
         2,
         {{&need::kernels}},
         build_route<Route::write>,
         typed_matrix_size(Route::write),
         build_route_cell<Route::write>},
        {"map-write",
         2,
         {{&need::kernels}},
         build_route<Route::map_write>,
         typed_matrix_size(Route::map_write),
         build_route_cell<Route::map_write>},
        {"fill",
         2,
         {{&need::kernels}},
         build_route<Route::fill>,
         typed_matrix_size(Route::fill),
         build_route_cell<Route::fill>},
        {"profile-write",
         1,
         {{&need::kernels}},
         build_route<Route::profile_write>,
         typed_matrix_size(Route::profile_write),
         build_route_cell<Route::profile_write>},
        {"profile-read",
         1,
         {{&need::kernels}},
         build_route<Route::profile_read>,
         typed_matrix_size(Route::profile_read),
         build_route_cell<Route::profile_read>},
        {"ndrange", 3, {{&need::kernels}}, build_ndrange, ndrange_matrix_size, build_ndrange_cell},
        {"print", 1, {{&need::kernels}}, build_print},
        {"device-enqueue",
         1,
         {{&need::kernels}, {&need::device_enqueue}},
         build_device_enqueue,
         device_enqueue_matrix_size,
         build_device_enqueue_cell},
    }};

}  // namespace clstress
