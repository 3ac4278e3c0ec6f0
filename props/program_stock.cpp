#include "props/program_stock.hpp"

#include "core/api/program/program.hpp"
#include "props/shapes.hpp"

namespace clstress {
namespace {

constexpr u64 passing_kinds = 5;  // the first types after `none`: one for each way of passing

u64 draw_parameter_type(Draw& draw, const DeviceInfo& device) {
  for (;;) {
    const u64 type = draw.between(1, draw.percent(55) ? passing_kinds : parameter_types.size() - 1);
    const ElementType* element = parameter_types[type].element;
    if (element == nullptr || element->arithmetic != Arithmetic::double_precision ||
        device.has(capability::doubles))
      return type;
  }
}

u64 largest_small_group(const DeviceInfo& device) {
  return std::min({u64{64}, device[capability::max_group], device[capability::max_local[0]]});
}

bool fits_device(const Op& program, const DeviceInfo& device) {
  if (program[field::copies] * source_of(Op(program).set(field::copies, 1)).arguments.size() >
      max_parameters)
    return false;
  const ProgramSource source = source_of(program);
  return source.parameter_bytes() <= device[capability::max_parameter_bytes] &&
         std::cmp_less_equal(
             std::ranges::count(source.arguments, Passing::constant, &ParameterType::passing),
             device[capability::max_constant_arguments]);
}

// A struct, a global, a constant and a local argument and two elements, from any place on.
void give_every_kind(Draw& draw, Op& program, const DeviceInfo& device) {
  const u64 first = draw.below(max_arguments_named);
  for (u64 i = 0; i < max_arguments_named; ++i) {
    u64 type = i + 2;
    if (type > passing_kinds) {
      do type = draw_parameter_type(draw, device);
      while (type <= passing_kinds);
    }
    program.set(field::parameters[(first + i) % max_arguments_named], type);
  }
  program.set(field::kernels, 2);
}

}  // namespace

Op numbered_program(u64 number, const DeviceInfo& device) {
  Draw draw{rc::Random(number)};
  // One bug in long names or local arrays must not keep a run from every program that it has.
  const bool plain = number % 2 == 0;
  // A simulator steps through every store.
  const u64 largest_array = device.has(capability::simulator)
                                ? 200
                                : std::min(device[capability::local_memory] / 4, 16 * KiB);
  // Left to chance, the few programs that a short run meets would all stay far from the limits.
  const auto limits = std::to_array<std::pair<const Field*, u64>>(
      {{&field::name_length, field::name_length.max},
       {&field::local_array, largest_array},
       {&field::required_size, largest_small_group(device)}});
  const auto& [pushed, limit] = limits[number / 4 % limits.size()];
  for (int tries = 0; tries < 20; ++tries) {
    Op program(op::program,
               {{field::program_origin, draw.below(2)}, {field::kernels, draw.between(1, 3)}});
    for (const Field& parameter :
         std::span(field::parameters).first(draw.between(2, max_arguments_named)))
      program.set(parameter, draw_parameter_type(draw, device));
    if (plain) give_every_kind(draw, program, device);
    if (std::ranges::contains(source_of(program).arguments, Passing::record,
                              &ParameterType::passing)) {
      program
          .set(field::struct_size, draw.edge(1, std::min(device[capability::max_parameter_bytes],
                                                         field::struct_size.max) /
                                                    (draw.one_in(3) ? 1 : 16)))
          .set(field::struct_alignment, u64{1} << draw.below(draw.one_in(2) ? 4 : 8));
    }
    if (plain && fits_device(program, device)) return program;
    if (draw.one_in(2)) program.set(field::name_length, draw.edge(2, field::name_length.max));
    if (draw.one_in(3))
      program.set(field::required_size, draw.edge(1, largest_small_group(device)));
    if (draw.one_in(2)) program.set(field::local_array, draw.edge(1, largest_array));
    if (number % 4 == 3) program.set(*pushed, limit);
    if (!fits_device(program, device)) continue;
    // As many copies as the device takes.
    for (u64 step = draw.one_in(3) ? field::copies.max / 2 : 0; step > 0; step /= 2) {
      const u64 copies = program[field::copies] + step;
      if (fits_device(Op(program).set(field::copies, copies), device))
        program.set(field::copies, copies);
    }
    return program;
  }
  return Op(op::program);
}

Op draw_stock_program(Builder& builder) {
  constexpr u64 cases_per_program = 8192;
  constexpr u64 window = 2;
  const Setup& setup = builder.setup;
  const u64 turn = setup.index / cases_per_program + builder.draw.below(window);
  // Every run starts with the same ones, so that a short run finds them in the driver's cache.
  const u64 number =
      turn < first_programs ? turn : (setup.seed % stock_size * 613 + turn) % stock_size;
  return numbered_program(number, setup.device);
}

u64 group_size_for(const ProgramSource& source, const DeviceInfo& device) {
  if (source.required_size != 0) return source.required_size;
  return Draw(rc::Random(source.report_size())).edge(1, largest_small_group(device));
}

}  // namespace clstress
