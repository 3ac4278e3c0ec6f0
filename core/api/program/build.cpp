// Creating programs, and the ways to make one executable.
#include <format>

#include "core/api/program/checks.hpp"
#include "core/api/program/program.hpp"
#include "core/api/program/query.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

constexpr std::string_view releases_while_held =
    "it releases a program while a command waits for a user event";
constexpr std::string_view argument_info_option = "-cl-kernel-arg-info";

constexpr Requirement has_linker{&capability::linker, Requirement::at_least, "it has no linker"};
constexpr Requirement opencl_2{&capability::major_version, Requirement::below,
                               "OpenCL C 2.0 is optional from OpenCL 3.0"};

// A build with a callback may return before it has failed.
constexpr Mistake failing(cl_int code, cl_int or_code) {
  return {"broken-source", {code, or_code}, "a source with an #error directive"};
}
constexpr std::array failing_builds{failing(CL_BUILD_PROGRAM_FAILURE, CL_BUILD_PROGRAM_FAILURE),
                                    failing(CL_BUILD_PROGRAM_FAILURE, CL_SUCCESS)};
constexpr std::array failing_compilations{
    failing(CL_COMPILE_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE),
    failing(CL_COMPILE_PROGRAM_FAILURE, CL_SUCCESS)};

Slot create_from(Model& m, const std::string& text, Id id = 0) {
  const Slot slot = m.slot(object::program, id);
  m.call(CLSTRESS_API(clCreateProgramWithSource), {Arg::context, 1, m.texts({text}), Arg::null},
         slot);
  return slot;
}

// The first two pieces have a length, and go on past it. The last ends at its NUL.
Slot create_from_pieces(Model& m, const std::string& text, Id id) {
  const u64 third = text.size() / 3;
  const std::string beyond = "\n#error this is past the length of its string\n";
  const Slot slot = m.slot(object::program, id);
  m.call(CLSTRESS_API(clCreateProgramWithSource),
         {Arg::context, 3,
          m.texts({text.substr(0, third) + beyond, text.substr(third, third) + beyond,
                   text.substr(2 * third)}),
          m.sizes({third, third, 0})},
         slot);
  return slot;
}

void lower_program(Model& m, const Op& op) {
  ProgramSource source = source_of(op);
  const auto origin = op.as<Origin>(field::program_origin);
  const Id id = op.id(field::new_program);
  const bool stock = origin < Origin::source;
  need_for(m, source);
  Model::require(!stock || !source.variable,
                 "a stock program would keep its variable from case to case");
  Model::require(!stock || (m.threads.current() == 0 && m.context.has_one_device()),
                 "only the main thread takes a stock program, and only in a context of one device");
  m.inject(mistake::null_pointer);
  if (const Mistake& made = m.mistake(); !m.flawless()) {
    m.call(CLSTRESS_API(clCreateProgramWithSource), {Arg::context, 1, m.slots({0}), Arg::null},
           m.slot(object::program, id), made);
    return;
  }
  const bool with_info = origin == Origin::stock_with_info;
  const std::string options(with_info ? argument_info_option : "");
  Slot slot = 0;
  if (stock) {
    m.require_not_held(releases_while_held);
    slot = m.slot(object::program, id);
    m.call(CLSTRESS_CHECK(stock_program),
           {Arg::context, m.literal(options), m.literal(source.text())}, slot);
    m.may_build();
  } else {
    slot = (origin == Origin::pieces ? create_from_pieces : create_from)(m, source.text(), id);
  }
  ProgramObject& program = m.define<ProgramObject>(id, slot);
  program.source = std::move(source);
  program.options = options;
  program.has_argument_info = with_info;
  if (!stock) return;
  program.creation = ProgramObject::from_stock;
  program.stage = ProgramObject::executable;
}

// The arguments that builds, compilations and links have in common, and the wait for their end.
class BuildCall {
 public:
  BuildCall(Model& m, const Op& op)
      : m_(m),
        listed_(op.as<bool>(field::names_device)),
        miscounted_(!listed_ && m.inject(mistake::device_count)),
        notifies_(op.as<bool>(field::notify)) {
    if (notifies_ || m.inject(mistake::user_data)) record_ = m.slot(object::callback);
  }

  [[nodiscard]] Arg count() const { return listed_ || miscounted_ ? 1 : 0; }
  [[nodiscard]] Arg devices() const { return listed_ ? Arg::devices : Arg::null; }
  [[nodiscard]] Arg function() const {
    return notifies_ ? CLSTRESS_ADDRESS_OF(on_build) : Arg::null;
  }
  [[nodiscard]] Arg data() const { return {Arg::slot, record_}; }

  void await(Slot program, cl_build_status status) const {
    if (notifies_) {
      m_.check(CLSTRESS_CHECK(await_build), {{Arg::slot, program}});
      m_.may_build();
      m_.emit(step::AwaitCallback{record_});
      m_.check(CLSTRESS_CHECK(expect_build_seen), {data(), build_status(status)});
    }
    m_.check(CLSTRESS_CHECK(expect_build_answer), {{Arg::slot, program},
                                                   {CL_PROGRAM_BUILD_STATUS, program_symbols},
                                                   sizeof status,
                                                   build_status(status),
                                                   0});
  }

 private:
  Model& m_;
  bool listed_;
  bool miscounted_;
  bool notifies_;
  Slot record_ = 0;
};

std::string options_of(Model& m, const Op& op, const ProgramSource& source) {
  constexpr auto options =
      words("", argument_info_option, "-cl-opt-disable", "-w", "-cl-fast-relaxed-math",
            "-cl-denorms-are-zero -cl-mad-enable -cl-no-signed-zeros");
  const auto standard = op.as<Standard>(field::standard);
  const auto from = op.as<MarkFrom>(field::mark_from);
  Model::require(!source.variable || standard >= Standard::c_2_0,
                 "a variable needs standard=2.0 or 3.0");
  Model::require(from != MarkFrom::external || op[field::mark] == 0,
                 "an external mark is given by the link");
  if (standard >= Standard::c_2_0) m.need(need::version, standard == Standard::c_2_0 ? 20 : 30);
  if (standard == Standard::c_2_0) m.need(opencl_2, 3);
  std::vector<std::string> all;
  if (from == MarkFrom::macro && op[field::mark] != 0)
    all.push_back(std::format("-D MARK={}", op[field::mark]));
  if (from != MarkFrom::macro)
    all.emplace_back(from == MarkFrom::header ? "-D HEADER" : "-D EXTERNAL");
  if (op.as<bool>(field::broken)) all.emplace_back("-DBROKEN");
  if (standard != Standard::unset)
    all.push_back(std::format("-cl-std=CL{}", choices::standard[op[field::standard]]));
  if (op[field::build_option] != 0) all.emplace_back(options[op[field::build_option]]);
  if (op.is(op::build) && m.inject(mistake::build_options)) all.emplace_back("-cl-no-such-option");
  return joined(all, " ");
}

// Notes if it has kernels. Those that the case has released may or may not linger.
ProgramObject& program_to_build(Model& m, const Op& op) {
  ProgramObject& program = m.get<ProgramObject>(op.id(field::program));
  Model::require(program.thread == m.threads.current(), "a thread may build only its own program");
  Model::require(m.context.has_one_device() || program.stage == ProgramObject::unbuilt,
                 "in a context of two devices a program is built once");
  bool has_kernels = false;
  m.each<KernelObject>([&](const KernelObject& kernel) {
    has_kernels |= kernel.program == &program && kernel.references > 0;
  });
  m.flaw(mistake::has_kernels, has_kernels);
  Model::require(
      has_kernels || (!program.had_kernels && program.creation != ProgramObject::from_stock),
      "a stock program, or one that has had kernels, cannot be built again");
  Model::require(program.creation != ProgramObject::by_linking, "a linked program cannot be built");
  return program;
}

void finish_building(ProgramObject& program, const Op& op, const BuildCall& call,
                     std::string options, ProgramObject::Stage stage) {
  const bool broken = op.as<bool>(field::broken);
  call.await(program.slot, broken ? CL_BUILD_ERROR : CL_BUILD_SUCCESS);
  program.stage = broken ? ProgramObject::failed : stage;
  program.for_first_device = op.as<bool>(field::names_device);
  program.was_executable |= program.stage == ProgramObject::executable;
  if (program.creation == ProgramObject::from_binary) {
    program.options.reset();
    return;
  }
  program.options = std::move(options);
  program.mark = op.as<u8>(field::mark);
  program.lacks_mark = op.as<MarkFrom>(field::mark_from) == MarkFrom::external;
  program.has_argument_info = op.as<BuildOption>(field::build_option) == BuildOption::argument_info;
}

// A refused build may leave the program as it was, or as one that has failed.
void forget_state(ProgramObject& program, const Mistake& made) {
  if (&made != &mistake::build_options) return;
  program.stage = ProgramObject::failed;
  program.options.reset();
}

void lower_build(Model& m, const Op& op) {
  ProgramObject& program = program_to_build(m, op);
  const BuildCall call(m, op);
  const bool from_binary = program.creation == ProgramObject::from_binary;
  std::string options = options_of(m, op, from_binary ? ProgramSource() : program.source);
  Model::require(!from_binary || (options.empty() && program.was_executable),
                 "only an executable's binary can be built, and with no options");
  const Mistake& made = m.mistake();
  const bool broken = op.as<bool>(field::broken);
  const bool notifies = op.as<bool>(field::notify);
  Model::require(m.flawless() || !(broken || notifies),
                 "an invalid build has no other way to fail, and no callback");
  m.call(CLSTRESS_API(clBuildProgram),
         {{Arg::slot, program.slot},
          call.count(),
          call.devices(),
          options.empty() ? Arg::null : m.text(options),
          call.function(),
          call.data()},
         0, broken ? failing_builds[op[field::notify]] : made);
  m.may_build();
  if (m.flawless()) {
    finish_building(program, op, call, std::move(options), ProgramObject::executable);
  } else {
    forget_state(program, made);
  }
}

void lower_compile(Model& m, const Op& op) {
  require_one_device(m);
  ProgramObject& program = program_to_build(m, op);
  Model::require(m.flawless() && program.creation == ProgramObject::from_source,
                 "only a program from source, with no kernels, can be compiled");
  const BuildCall call(m, op);
  std::string options = options_of(m, op, program.source);
  m.need(has_linker);
  const bool embeds = op.as<MarkFrom>(field::mark_from) == MarkFrom::header;
  if (embeds) m.require_not_held(releases_while_held);
  const Slot header =
      embeds ? create_from(m, std::format("#define MARK {}\n", op[field::mark])) : 0;
  m.call(CLSTRESS_API(clCompileProgram),
         {{Arg::slot, program.slot},
          call.count(),
          call.devices(),
          options.empty() ? Arg::null : m.text(options),
          embeds ? 1U : 0U,
          embeds ? m.slots({header}) : Arg::null,
          embeds ? m.texts({"marks/mark.h"}) : Arg::null,
          call.function(),
          call.data()},
         0, op.as<bool>(field::broken) ? failing_compilations[op[field::notify]] : mistake::none);
  m.may_build();
  finish_building(program, op, call, std::move(options), ProgramObject::compiled);
  if (embeds) m.release(header);
}

// A compiled object, or a library, that defines the mark.
Slot unit_with_mark(Model& m, u64 mark, LinkWith form) {
  const Slot unit =
      create_from(m, std::format("uchar external_mark(void) {{ return {}; }}\n", mark));
  m.call(
      CLSTRESS_API(clCompileProgram),
      {{Arg::slot, unit}, 0, Arg::null, Arg::null, 0, Arg::null, Arg::null, Arg::null, Arg::null});
  m.may_build();
  if (form == LinkWith::object) return unit;
  const Slot library = m.slot(object::program);
  m.call(CLSTRESS_API(clLinkProgram),
         {Arg::context, 0, Arg::null, m.text("-create-library"), 1, m.slots({unit}), Arg::null,
          Arg::null},
         library);
  m.may_build();
  m.release(unit);
  return library;
}

ProgramObject& derive(Model& m, const Op& op, Slot slot, const ProgramObject& from,
                      ProgramObject::Creation creation) {
  ProgramObject& program = m.define<ProgramObject>(op.id(field::new_program), slot);
  program.source = from.source;
  program.creation = creation;
  program.mark = from.mark;
  program.lacks_mark = from.lacks_mark;
  return program;
}

void lower_link(Model& m, const Op& op) {
  const ProgramObject& input = m.get<ProgramObject>(op.id(field::program));
  const auto with = op.as<LinkWith>(field::link_with);
  const bool as_library = op.as<bool>(field::as_library);
  const bool adds_mark = with != LinkWith::nothing;
  Model::require(input.stage == ProgramObject::compiled || input.stage == ProgramObject::library,
                 "only a compiled program or a library can be linked");
  Model::require(
      adds_mark ? input.lacks_mark : op[field::mark] == 0 && (as_library || !input.lacks_mark),
      "an external mark must be linked in, once");
  if (adds_mark) m.require_not_held(releases_while_held);
  const BuildCall call(m, op);
  const Slot unit = adds_mark ? unit_with_mark(m, op[field::mark], with) : 0;
  const Slot slot = m.slot(object::program, op.id(field::new_program));
  const std::string options = as_library ? "-create-library" : "";
  m.call(CLSTRESS_API(clLinkProgram),
         {Arg::context, call.count(), call.devices(), as_library ? m.text(options) : Arg::null,
          adds_mark ? 2U : 1U, adds_mark ? m.slots({input.slot, unit}) : m.slots({input.slot}),
          call.function(), call.data()},
         slot);
  m.may_build();
  call.await(slot, CL_BUILD_SUCCESS);
  ProgramObject& program = derive(m, op, slot, input, ProgramObject::by_linking);
  program.options = options;
  program.stage = as_library ? ProgramObject::library : ProgramObject::executable;
  if (!adds_mark) return;
  m.release(unit);
  program.mark = op.as<u8>(field::mark);
  program.lacks_mark = false;
}

void lower_reload(Model& m, const Op& op) {
  require_one_device(m);
  const ProgramObject& original = m.get<ProgramObject>(op.id(field::program));
  Model::require(original.stage > ProgramObject::failed, "the program has no binary");
  const Slot slot = m.slot(object::program, op.id(field::new_program));
  m.call(CLSTRESS_CHECK(program_from_binary), {Arg::context, {Arg::slot, original.slot}}, slot);
  m.may_build();
  ProgramObject& program = derive(m, op, slot, original, ProgramObject::from_binary);
  program.was_executable = original.stage == ProgramObject::executable;
  program.stage = program.was_executable ? ProgramObject::unbuilt : original.stage;
}

void lower_unload_compiler(Model& m, const Op& /*op*/) {
  m.check(CLSTRESS_CHECK(unload_compiler), {Arg::device});
}

template <typename... Fields>
constexpr auto building_fields(const Fields&... own) {
  return field_list(field::program, field::mark, field::standard, field::build_option,
                    field::broken, field::notify, field::names_device, own...);
}

constexpr auto program_fields = field_list(
    field::new_program, field::program_origin, field::parameters[0], field::parameters[1],
    field::parameters[2], field::parameters[3], field::parameters[4], field::parameters[5],
    field::struct_size, field::struct_alignment, field::copies, field::name_length, field::kernels,
    field::required_size, field::local_array, field::variable, field::invalid, field::thread);
constexpr auto build_fields = building_fields(field::invalid, field::thread);
constexpr auto compile_fields = building_fields(field::mark_from);
constexpr auto link_fields =
    field_list(field::new_program, field::program, field::link_with, field::mark, field::as_library,
               field::notify, field::names_device);
constexpr auto reload_fields = field_list(field::new_program, field::program);

}  // namespace

// It is here since each file has its own copy of the stock that checks.hpp keeps.
void release_stock_programs(Model& m) { m.check(CLSTRESS_CHECK(forget_programs), {Arg::context}); }

constinit const ObjectKind object::program{.name = "program",
                                           .c_type = "cl_program ",
                                           .prefix = "p",
                                           .own_prefix = "unit",
                                           .retain = &CLSTRESS_API(clRetainProgram),
                                           .release = &CLSTRESS_API(clReleaseProgram)};

constinit const OpKind op::program = checked({.name = "program",
                                              .rank = 6000,
                                              .fields = program_fields,
                                              .lower = lower_program,
                                              .standing = Standing::usual});
constinit const OpKind op::build = checked({"build", 6100, build_fields, lower_build});
constinit const OpKind op::compile = checked({"compile", 6110, compile_fields, lower_compile});
constinit const OpKind op::link = checked({"link", 6120, link_fields, lower_link});
constinit const OpKind op::reload = checked({"reload", 6130, reload_fields, lower_reload});
constinit const OpKind op::unload_compiler =
    checked({"unload-compiler", 6140, {}, lower_unload_compiler});

}  // namespace clstress
