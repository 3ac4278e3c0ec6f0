#pragma once

#include "core/api/buffer/buffer.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/program/source.hpp"

// Programs and kernels as objects of a case: building them, their arguments, and their launches.
namespace clstress {

namespace op {
extern const OpKind program, build, compile, link, reload, unload_compiler;
extern const OpKind kernel, clone_kernel, set_argument, launch, native_kernel;
extern const OpKind query_program, query_kernel, query_argument;
}  // namespace op

namespace object {
extern const ObjectKind program, named_kernel;
}

// A stock program is built already. A worker keeps it for later cases, so it cannot be changed.
enum class Origin : u8 { stock, stock_with_info, source, pieces };
enum class Standard : u8 { unset, c_1_2, c_2_0, c_3_0 };
enum class BuildOption : u8 { none, argument_info, unoptimised, no_warnings };
enum class MarkFrom : u8 { macro, header, external };
enum class LinkWith : u8 { nothing, object, library };

struct ProgramObject : Handle {
  static constexpr const ObjectKind& object_kind = object::program;
  enum Stage : u8 { unbuilt, failed, compiled, library, executable };
  enum Creation : u8 { from_stock, from_source, from_binary, by_linking };

  ProgramSource source;
  Creation creation = from_source;
  Stage stage = unbuilt;
  std::optional<std::string> options;  // of its last build, if the case can know them
  u8 mark = 0;
  bool lacks_mark = false;  // another unit must define it
  bool has_argument_info = false;
  bool was_executable = false;
  bool for_first_device = false;  // its build named that device of the context, and no other
  bool had_kernels = false;
  // Its variable, which orders its launches as a buffer would. It counts them.
  Memory variable;
  u8 launches = 0;
};

struct KernelObject : Handle {
  static constexpr const ObjectKind& object_kind = object::named_kernel;
  struct Argument {
    Style style = Style::noise;
    u64 seed = 0;
    Id buffer = 0;
    u64 local_bytes = 1;
    bool as_null_pointer = false;  // rather than as a pointer to NULL
  };

  ProgramObject* program = nullptr;
  u64 number = 0;
  std::array<std::optional<Argument>, max_arguments_named> arguments;
  // The common parameters, once a launch has set them.
  Id reports = 0;
  std::optional<u64> offset;
};

enum class ProgramQuestion : u8 {
  context,
  device_count,
  device,
  source,
  kernel_count,
  kernel_names,
  status,
  options,
  binary_type
};
enum class KernelQuestion : u8 { context, program, name, arguments, required_size, local_memory };
enum class ArgumentQuestion : u8 { address, access, qualifiers, type, name };

namespace choices {
inline constexpr auto parameter = names_of(parameter_types);
inline constexpr auto program_origin = words("stock", "stock-with-info", "source", "pieces");
inline constexpr auto standard = words("default", "1.2", "2.0", "3.0");
inline constexpr auto build_option =
    words("none", "argument-info", "unoptimised", "no-warnings", "relaxed-math", "inexact-math");
inline constexpr auto mark_from = words("macro", "header", "external");
inline constexpr auto link_with = words("nothing", "object", "library");
inline constexpr auto program_question =
    words("context", "device-count", "device", "source", "kernel-count", "kernel-names", "status",
          "options", "binary-type");
inline constexpr auto kernel_question =
    words("context", "program", "name", "arguments", "required-size", "local-memory");
inline constexpr auto argument_question = words("address", "access", "qualifiers", "type", "name");
}  // namespace choices

namespace field {
inline constexpr Field new_program = definition_field("id", object::program);
inline constexpr Field new_kernel = definition_field("id", object::named_kernel);
inline constexpr Field program = reference_field("program", object::program);
inline constexpr Field kernel = reference_field("kernel", object::named_kernel);

inline constexpr Field program_origin = choice_field("from", choices::program_origin);
inline constexpr std::array parameters{compiled(choice_field("arg1", choices::parameter)),
                                       compiled(choice_field("arg2", choices::parameter)),
                                       compiled(choice_field("arg3", choices::parameter)),
                                       compiled(choice_field("arg4", choices::parameter)),
                                       compiled(choice_field("arg5", choices::parameter)),
                                       compiled(choice_field("arg6", choices::parameter))};
inline constexpr Field struct_size = compiled(extent_field("struct-size", 4096));
inline constexpr Field struct_alignment = compiled(setting_field("struct-alignment", 1, 128));
inline constexpr Field copies = compiled(extent_field("copies", 128));
inline constexpr Field name_length = compiled(extent_field("name-length", 1023));
inline constexpr Field kernels = compiled(extent_field("kernels", 4));
inline constexpr Field required_size = compiled(offset_field("required-size", MiB));
inline constexpr Field local_array = compiled(offset_field("local-array", GiB));
inline constexpr Field variable = flag_field("variable");

inline constexpr Field mark = compiled(offset_field("mark", 255));
inline constexpr Field mark_from = choice_field("mark-from", choices::mark_from);
inline constexpr Field standard = choice_field("standard", choices::standard);
inline constexpr Field build_option = choice_field("option", choices::build_option);
inline constexpr Field broken = flag_field("broken");
inline constexpr Field notify = flag_field("callback");
inline constexpr Field names_device = flag_field("device-list");
inline constexpr Field link_with = choice_field("with", choices::link_with);
inline constexpr Field as_library = flag_field("library");

inline constexpr Field kernel_number = offset_field("number", kernel_letters.size() - 1);
inline constexpr Field among_all = flag_field("among-all");
inline constexpr Field argument = extent_field("argument", max_arguments_named + 1);
inline constexpr Field argument_buffer = reference_field("buffer", object::buffer, false);
inline constexpr Field local_bytes = extent_field("local-bytes", GiB);
inline constexpr Field null_value = flag_field("null-value");
inline constexpr Field groups = extent_field("groups", 4096);
inline constexpr Field task = flag_field("task");

inline constexpr Field program_question = choice_field("what", choices::program_question);
inline constexpr Field kernel_question = choice_field("what", choices::kernel_question);
inline constexpr Field argument_question = choice_field("what", choices::argument_question);
}  // namespace field

namespace mistake {
inline constexpr Mistake has_kernels =
    dangerous("has-kernels", CL_INVALID_OPERATION, "building a program that has kernels");
// It is also a failure to build.
inline constexpr Mistake build_options{"build-options",
                                       {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE},
                                       "an option that no compiler has"};
inline constexpr Mistake device_count =
    dangerous("device-count", CL_INVALID_VALUE, "a NULL list of devices with a count");
inline constexpr Mistake user_data =
    harmless("user-data", CL_INVALID_VALUE, "data for a callback, and no callback");
// No name is found in such a program, either.
inline constexpr Mistake not_built{"not-built",
                                   {CL_INVALID_PROGRAM_EXECUTABLE, CL_INVALID_KERNEL_NAME},
                                   "a kernel of a program that has not been built",
                                   true};
inline constexpr Mistake kernel_name =
    harmless("kernel-name", CL_INVALID_KERNEL_NAME, "a name that no kernel of the program has");
inline constexpr Mistake unbuilt_device =
    dangerous("unbuilt-device", CL_INVALID_PROGRAM_EXECUTABLE,
              "a launch on a device that the program was not built for");
inline constexpr Mistake null_kernel = dangerous("null-kernel", CL_INVALID_KERNEL, "a NULL kernel");
inline constexpr Mistake required_size = dangerous("required-size", CL_INVALID_WORK_GROUP_SIZE,
                                                   "a local size other than the kernel requires");
}  // namespace mistake

namespace capability {
extern const Capability linker, native_kernels, program_variables;
extern const Capability max_parameter_bytes, local_memory, max_constant_bytes,
    max_constant_arguments;
}  // namespace capability

namespace need {
inline constexpr Requirement local_memory{&capability::local_memory, Requirement::at_least,
                                          "a kernel is past its local memory"};
}  // namespace need

// What a driver may add to each stretch of local memory, to align it and for itself.
inline constexpr u64 local_memory_margin = 256;

ProgramSource source_of(const Op& program);
// Notes what the source asks of a device.
void need_for(Model& m, const ProgramSource& source);

inline void require_one_device(const Model& m) {
  Model::require(m.context.has_one_device(), "it needs a context of one device");
}

// Those that have been built in the context in use.
void release_stock_programs(Model& m);

}  // namespace clstress
