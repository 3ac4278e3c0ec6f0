#include "props/properties.hpp"

#include <rapidcheck/shrinkable/Create.h>

#include "props/errors.hpp"
#include "props/sweep.hpp"

namespace clstress {
namespace {

template <Route route>
void build_route(Builder& builder) {
  build_typed(builder, random_typed(builder, route));
}

u64 item_cap(Builder& builder) {
  if (builder.setup.device.simulator) return 48;
  constexpr std::array<u64, 4> caps{256, 2048, 20'000, 280'000};
  return caps[builder.draw.weighted({300, 150, 12, 3})];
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

void build_device_enqueue(Builder& builder) {
  Draw& draw = builder.draw;
  Op launch(op::device_enqueue);
  const u64 parents = draw.one_in(2) ? 1 : draw.between(1, 8);
  shape_range(builder, launch, item_cap(builder) / parents);
  launch.set(field::parents, parents)
      .set(field::child_start, draw.below(choices::child_start.size()));
  builder.add(launch);
}

template <Route route>
constexpr Property typed(std::string_view name, u32 share) {
  return {name,
          share,
          {.kernels = true},
          build_route<route>,
          typed_matrix_size(route),
          [](Builder& builder, u64 cell, u64 elements) {
            build_typed_cell(builder, route, cell, elements);
          }};
}

constexpr std::array table{
    typed<Route::write>("write", 2),
    typed<Route::map_write>("map-write", 2),
    typed<Route::fill>("fill", 2),
    typed<Route::profile_write>("profile-write", 1),
    typed<Route::profile_read>("profile-read", 1),
    Property{
        "ndrange", 3, {.kernels = true}, build_ndrange, ndrange_matrix_size, build_ndrange_cell},
    Property{"device-enqueue",
             1,
             {.kernels = true, .device_enqueue = true},
             build_device_enqueue,
             device_enqueue_matrix_size,
             build_device_enqueue_cell},
    Property{"sequence", 12, {}, build_sequence, 0, nullptr},
    Property{"errors", 9, {}, build_errors, 0, nullptr, true},
};

}  // namespace

std::span<const Property> properties() { return table; }

std::size_t property_index(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(table, name, &Property::name) - table.begin());
}

rc::Gen<PlannedCase> generator(const Property& property, const Setup& setup) {
  return [&property, &setup](const rc::Random& random, int /*size*/) {
    // Lazily, so that the case is built once, straight into the caller's hands.
    return rc::shrinkable::lambda([&property, &setup, random] {
      Builder builder(setup, random);
      property.build(builder);
      return std::move(builder).finish();
    });
  };
}

}  // namespace clstress
