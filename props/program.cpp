// The generators of programs, kernels and their arguments, and the properties that have them.
#include "core/api/program/program.hpp"

#include "core/api/event/event.hpp"
#include "core/api/object/object.hpp"
#include "props/operands.hpp"
#include "props/program_stock.hpp"

namespace clstress {
namespace {

// Programs and kernels.

bool propose_program(Composer& composer, Op& op) {
  op = draw_stock_program(composer.builder).set(field::new_program, composer.builder.new_id());
  return true;
}

bool is_executable(const ProgramObject& program) {
  return program.stage == ProgramObject::executable;
}

void ensure_a_program(Composer& composer) {
  if (composer.pick<ProgramObject>(is_executable) == nullptr) composer.step(op::program);
}

void ensure_a_kernel(Composer& composer) {
  const bool careless = std::exchange(composer.careless, false);
  if (composer.pick<KernelObject>() == nullptr) composer.step(op::kernel);
  composer.careless = careless;
}

bool propose_on_program(Composer& composer, Op& op) {
  const ProgramObject* program = composer.pick<ProgramObject>();
  if (program != nullptr) op.set(field::program, program->id);
  return program != nullptr;
}

bool propose_kernel(Composer& composer, Op& op) {
  const ProgramObject* program = composer.pick<ProgramObject>(is_executable);
  if (program == nullptr) return false;
  op.set(field::new_kernel, composer.builder.new_id())
      .set(field::program, program->id)
      .set(field::kernel_number, composer.draw.below(program->source.kernels))
      .set(field::among_all, composer.model.held.empty() && composer.draw.one_in(3));
  return true;
}

// Sets the operation's kernel. Null if there is none.
const KernelObject* pick_kernel(Composer& composer, Op& op) {
  const KernelObject* kernel = composer.pick<KernelObject>();
  if (kernel != nullptr) op.set(field::kernel, kernel->id);
  return kernel;
}

bool propose_clone(Composer& composer, Op& op) {
  op.set(field::new_kernel, composer.builder.new_id());
  return composer.device[capability::version] >= 21 && pick_kernel(composer, op) != nullptr;
}

// Arguments and launches.

// Sets the operation's argument to any of its kernel's. Null if it has none.
const ParameterType* pick_argument(Composer& composer, Op& op) {
  const KernelObject* kernel = pick_kernel(composer, op);
  if (kernel == nullptr || kernel->program->source.arguments.empty()) return nullptr;
  const std::vector<const ParameterType*>& types = kernel->program->source.arguments;
  const u64 number = composer.draw.below(types.size());
  op.set(field::argument, number + 1);
  return types[number];
}

bool propose_set_argument(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const DeviceInfo& device = composer.device;
  const ParameterType* type = pick_argument(composer, op);
  if (type == nullptr) return false;
  if (type->element != nullptr && type->element->arithmetic != Arithmetic::integer)
    op.set(field::style, Style::finite);
  if (type->by_value()) return true;
  op.set(field::style, 0).set(field::seed, 0);
  if (type->passing == Passing::local) {
    // The kernel's array may have a quarter of the memory, and every argument as much as this.
    const u64 most =
        device[capability::local_memory] * 3 / 4 / max_arguments_named - 2 * local_memory_margin;
    op.set(field::local_bytes, draw.edge(1, std::min(most, device.has(capability::simulator) ? 200
                                                           : draw.one_in(20) ? most
                                                                             : 2 * KiB)));
    return true;
  }
  const Buffer* buffer = draw.one_in(4) ? nullptr : composer.pick<Buffer>([&](const Buffer& b) {
    return (b.flags & CL_MEM_WRITE_ONLY) == 0 &&
           (type->passing != Passing::constant || b.size <= device[capability::max_constant_bytes]);
  });
  op.set(field::argument_buffer, buffer != nullptr ? buffer->id : 0)
      .set(field::null_value, buffer == nullptr && draw.one_in(2));
  return true;
}

bool takes_reports(Model& model, const Buffer& buffer, const KernelObject& kernel) {
  const auto is_given = [&](const std::optional<KernelObject::Argument>& argument) {
    return argument && argument->buffer != 0 &&
           model.find<Buffer>(argument->buffer)->storage == buffer.storage;
  };
  return buffer.size >= kernel.program->source.report_size() &&
         (buffer.flags & CL_MEM_READ_ONLY) == 0 && is_unmapped(model, buffer, true) &&
         std::ranges::none_of(kernel.arguments, is_given);
}

void prepare_launch(Composer& composer) {
  ensure_a_kernel(composer);
  const KernelObject* kernel = composer.pick<KernelObject>();
  const auto suits = [&](const Buffer& buffer) {
    return takes_reports(composer.model, buffer, *kernel);
  };
  if (kernel == nullptr || composer.pick<Buffer>(suits) != nullptr) return;
  Op buffer(op::buffer, {{field::new_buffer, composer.builder.new_id()},
                         {field::size, 16 * kernel->program->source.report_size()}});
  composer.builder.try_add(composer.builder.with_data(buffer, Style::noise));
}

bool propose_launch(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const KernelObject* kernel = pick_kernel(composer, op);
  if (kernel == nullptr) return false;
  const Buffer* buffer = composer.pick<Buffer>(
      [&](const Buffer& b) { return takes_reports(composer.model, b, *kernel); });
  if (buffer == nullptr) return false;
  const ProgramSource& source = kernel->program->source;
  const u64 local = group_size_for(source, composer.device);
  const u64 most = source.variable || composer.device.has(capability::simulator) ? 1 : 9;
  const u64 groups =
      draw.one_in(2) ? 1 : draw.edge(1, std::min(most, buffer->size / source.report_size()));
  op.set(field::buffer, buffer->id)
      .set(field::groups, groups)
      .set(field::local_size[0], local)
      .set(field::offset, draw.between(0, buffer->size - groups * source.report_size()));
  // Either may have it compiled once more, so only a program's first kernel is run so.
  if (kernel->number == 0 && source.required_size <= 1 && draw.one_in(4)) {
    op.set(field::task, true).set(field::groups, 1).set(field::local_size[0], 1);
  } else if (kernel->number == 0 && draw.one_in(3)) {
    op.set(field::global_offset[0], draw.edge(1, 255));
  }
  // A driver may take a short cut if no argument has changed since the last launch.
  if (kernel->reports == buffer->id && op[field::groups] == 1 && draw.one_in(2))
    op.set(field::offset, kernel->offset.value_or(0));
  return true;
}

bool propose_native_kernel(Composer& composer, Op& op) {
  const Buffer* dst = composer.pick<Buffer>([&](const Buffer& b) {
    return is_unmapped(composer.model, b, true) && (b.flags & CL_MEM_READ_ONLY) == 0;
  });
  if (dst == nullptr) return false;
  const Buffer* src = pick_source<Buffer>(composer, *dst, [&](const Buffer& b) {
    return !b.aliases(*dst) && (b.flags & CL_MEM_WRITE_ONLY) == 0;
  });
  if (src == nullptr) return false;
  // Both ranges fit both buffers, so that a driver that mixes them up damages no other memory.
  const u64 room = std::min({dst->size, src->size, composer.swarm.size_cap});
  const Extent to = composer.draw.extent(room);
  set_operands(op, *dst, *src);
  op.set(field::size, to.size)
      .set(field::dst_offset, to.offset)
      .set(field::src_offset, composer.draw.edge(0, room - to.size));
  return true;
}

bool changes_the_source(const Op& /*op*/, const Field& field) {
  return &field != &field::new_program;
}

bool changes_the_group(const Op& /*op*/, const Field& field) {
  return &field == field::local_size.data() || &field == &field::task ||
         &field == field::global_offset.data();
}

// Queries, and mistakes.

bool propose_query_program(Composer& composer, Op& op) {
  op.set(field::program_question, composer.draw.below(choices::program_question.size()));
  return propose_on_program(composer, op);
}

bool propose_query_kernel(Composer& composer, Op& op) {
  op.set(field::kernel_question, composer.draw.below(choices::kernel_question.size()));
  return pick_kernel(composer, op) != nullptr;
}

bool propose_query_argument(Composer& composer, Op& op) {
  op.set(field::argument_question, composer.draw.below(choices::argument_question.size()));
  return pick_argument(composer, op) != nullptr;
}

Id add_source(Builder& builder, Op program) {
  program.set(field::new_program, builder.new_id())
      .set(field::program_origin, builder.draw.one_in(3) ? Origin::pieces : Origin::source);
  return builder.try_add(program) ? program.id(field::new_program) : 0;
}

// The plainest, in case the driver goes ahead and builds it.
void on_a_new_source(Builder& builder, Op& op) {
  op.set(field::program, add_source(builder, Op(op::program)))
      .set_if_present(&field::kernel_number, 0)
      .set_if_present(&field::among_all, false);
}

void by_name(Builder& /*builder*/, Op& op) { op.set(field::among_all, false); }

// The properties.

constexpr std::array kernel_calls{&op::set_argument,  &op::launch,       &op::kernel,
                                  &op::clone_kernel,  &op::query_kernel, &op::query_argument,
                                  &op::query_program, &op::release,      &op::user_event};

// Arguments are changed, kept and cloned between launches, which a user event may hold in flight.
void use_kernels(Composer& composer, u64 calls) {
  for (u64 n = composer.draw.below(5); n > 0; --n) composer.step(op::set_argument);
  composer.step(op::launch);
  for (; calls > 0; --calls)
    composer.step(*kernel_calls[composer.draw.weighted({12, 10, 2, 2, 2, 2, 1, 2, 1})]);
  composer.inspect();
}

void create_small_buffers(Composer& composer) {
  composer.swarm.keep_sizes_within(18 * KiB);
  for (u64 n = composer.draw.between(1, 3); n > 0; --n) composer.step(op::buffer);
  if (composer.draw.one_in(3)) composer.step(op::sub_buffer);
  if (composer.draw.one_in(3)) composer.step(op::queue);
}

void build_arguments(Builder& builder) {
  Composer composer(builder);
  create_small_buffers(composer);
  use_kernels(composer, builder.draw.below(12));
}

// Takes one program from its source to an executable, by any route, asking about it on the way.
class BuildRoute {
 public:
  BuildRoute(Builder& builder, Draw& draw, const Op& program)
      : builder_(builder),
        draw_(draw),
        program_(add_source(builder, program)),
        variable_(program.as<bool>(field::variable)) {}

  // A query costs next to nothing beside a build, so every one that has an answer is asked.
  void ask() {
    const u64 count = choices::program_question.size();
    for (u64 first = draw_.below(count), n = 0; n < count; ++n)
      builder_.try_add(Op(op::query_program, {{field::program, program_},
                                              {field::program_question, (first + n) % count}}));
  }

  void follow() {
    const bool links = builder_.setup.device.has(capability::linker) && draw_.one_in(2);
    Op call = with_options(Op(links ? op::compile : op::build, {{field::program, program_}}));
    const u64 from = links ? draw_.weighted({1, 1, 3}) : 0;
    const bool external = from == static_cast<u64>(MarkFrom::external);
    const u64 mark = draw_mark();
    call.set_if_present(&field::mark_from, from).set(field::mark, external ? 0 : mark);
    // An earlier build, failed or not, must leave nothing behind.
    if (!links || draw_.one_in(2))
      add(Op(call).set(field::broken, draw_.one_in(3)).set(field::mark, external ? 0 : mark + 1));
    if (draw_.one_in(4)) builder_.try_add(Op(op::unload_compiler));
    add(call);
    if (links && draw_.one_in(3)) derive(Op(op::reload));
    if (links && draw_.one_in(2)) derive(Op(op::link, {{field::as_library, true}}));
    if (links)
      derive(Op(op::link, {{field::link_with, external ? draw_.between(1, 2) : 0},
                           {field::mark, external ? draw_mark() : 0}}));
    if (draw_.one_in(2)) return;
    derive(Op(op::reload));
    add(Op(op::build, {{field::program, program_}}));
  }

 private:
  // Few, since each makes another program for the driver's cache.
  u64 draw_mark() { return draw_.between(1, 2); }

  Op with_options(Op call) {
    const u64 version = builder_.setup.device[capability::version];
    const Standard newest = version >= 30   ? Standard::c_3_0
                            : version >= 20 ? Standard::c_2_0
                                            : Standard::c_1_2;
    if (variable_ || draw_.one_in(3))
      call.set(field::standard, variable_ || draw_.one_in(2) ? newest : Standard::c_1_2);
    return call.set(field::build_option, draw_.weighted({4, 2, 1, 1, 1, 1}));
  }

  void add(Op call) {
    call.set_if_present(&field::notify, !draw_.one_in(3))
        .set_if_present(&field::names_device, draw_.one_in(2));
    builder_.try_add(call);
    ask();
  }

  void derive(Op call) {
    const Id earlier = std::exchange(program_, builder_.new_id());
    add(call.set(field::new_program, program_).set(field::program, earlier));
    if (draw_.one_in(2)) builder_.try_add(Op(op::release, {{field::object, earlier}}));
  }

  Builder& builder_;
  Draw& draw_;
  Id program_;
  bool variable_;
};

// Most of its cases build nothing, or they would take most of a run.
void build_builds(Builder& builder) {
  // Every run starts with the same routes, so that a short run finds its programs in the driver's
  // cache, and makes no build that a longer one would leave out.
  constexpr u64 cases_with_fixed_routes = 100'000;
  const u64 index = builder.setup.index;
  Draw fixed{rc::Random(index)};
  Draw& draw = index < cases_with_fixed_routes ? fixed : builder.draw;
  const DeviceInfo& device = builder.setup.device;
  // More often at first, so that a short run links and reloads programs too.
  const bool builds = draw.one_in(std::clamp<u64>(index / 32, 4, 100));
  Op program = numbered_program(draw.below(first_programs), device);
  program.set(field::kernels, 2)
      .set(field::variable, device.has(capability::program_variables) && draw.one_in(2));
  BuildRoute route(builder, draw, program);
  route.ask();
  if (!builds) return;
  route.follow();
  Composer composer(builder);
  create_small_buffers(composer);
  use_kernels(composer, builder.draw.below(8));
}

}  // namespace

// A build in a sequence would cost a thousand others, so `build` is drawn only as a mistake.
constinit const Generators generators::program{
    .operations =
        {
            {.kind = &op::program,
             .weight = 0,
             .percent_on = 0,
             .propose = propose_program,
             .needs = &capability::kernels,
             .is_compiled = changes_the_source,
             .injections = {{&mistake::null_pointer}}},
            {.kind = &op::build,
             .weight = 0,
             .percent_on = 0,
             .propose = propose_on_program,
             .prepare = ensure_a_kernel,
             .needs = &capability::kernels,
             .is_compiled = never_compiled,
             .injections = {{&mistake::has_kernels},
                            {&mistake::build_options, on_a_new_source},
                            {&mistake::device_count, on_a_new_source},
                            {&mistake::user_data, on_a_new_source}}},
            {.kind = &op::kernel,
             .weight = 2,
             .percent_on = 70,
             .propose = propose_kernel,
             .prepare = ensure_a_program,
             .only_with = &op::launch,
             .needs = &capability::kernels,
             .is_compiled = never_compiled,
             .fallibility = 1,
             .injections = {{&mistake::not_built, on_a_new_source},
                            {&mistake::null_pointer, by_name}}},
            {.kind = &op::clone_kernel,
             .weight = 2,
             .percent_on = 50,
             .propose = propose_clone,
             .prepare = ensure_a_kernel,
             .only_with = &op::launch,
             .needs = &capability::kernels,
             .is_compiled = never_compiled,
             .injections = {{&mistake::null_kernel}}},
            {.kind = &op::set_argument,
             .weight = 10,
             .percent_on = 90,
             .propose = propose_set_argument,
             .prepare = ensure_a_kernel,
             .only_with = &op::launch,
             .needs = &capability::kernels,
             .is_compiled = never_compiled,
             .fallibility = 1,
             .injections = {{&mistake::argument_size}, {&mistake::null_kernel}}},
            {.kind = &op::launch,
             .weight = 10,
             .percent_on = 12,
             .propose = propose_launch,
             .prepare = prepare_launch,
             .needs = &capability::kernels,
             .is_compiled = changes_the_group,
             .fallibility = 1,
             .injections = {{&mistake::null_kernel}, {&mistake::unset_argument}}},
            {.kind = &op::native_kernel,
             .weight = 6,
             .percent_on = 20,
             .propose = propose_native_kernel,
             .needs = &capability::native_kernels},
            {.kind = &op::query_program,
             .weight = 1,
             .percent_on = 50,
             .propose = propose_query_program,
             .prepare = ensure_a_program,
             .only_with = &op::launch,
             .needs = &capability::kernels,
             .is_compiled = never_compiled,
             .injections = {{&mistake::short_result}}},
            {.kind = &op::query_kernel,
             .weight = 1,
             .percent_on = 50,
             .propose = propose_query_kernel,
             .prepare = ensure_a_kernel,
             .only_with = &op::launch,
             .needs = &capability::kernels,
             .is_compiled = never_compiled,
             .injections = {{&mistake::short_result}}},
            {.kind = &op::query_argument,
             .weight = 1,
             .percent_on = 70,
             .propose = propose_query_argument,
             .prepare = ensure_a_kernel,
             .only_with = &op::launch,
             .needs = &capability::kernels,
             .is_compiled = never_compiled},
        },
    .properties = {{"arguments", 3, {{&need::kernels}}, build_arguments},
                   {"build", 1, {{&need::kernels}}, build_builds}}};

}  // namespace clstress
