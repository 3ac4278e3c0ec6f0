#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "tests/faults/helpers.hpp"
#include "tests/faults/program_calls.hpp"

namespace clstress::faults {
namespace {

// A cache key that takes the names of macros and forgets their values.
std::string without_macro_values(std::string_view options) {
  std::string key;
  bool in_value = false;
  for (const char letter : options) {
    if (letter == ' ') in_value = false;
    if (!in_value) key += letter;
    if (letter == '=' && !key.ends_with("-cl-std=")) in_value = true;
  }
  return key;
}

void add_rebuild_keeps_macros(Registry& faults) {
  const auto built = make_guarded<std::unordered_map<cl_program, std::string>>();
  faults.add(
      {"program-rebuild-keeps-macros", Kind::WrongData, 3,
       "Rebuilding a program whose last build succeeded, with options that differ only in "
       "the values of macros, keeps the old values",
       /*held_out=*/true},
      [built](BuildProgram call, Next<BuildProgram> next) {
        std::string options = call.options ? call.options : "";
        const auto last = built->with([&](auto& all) { return all.extract(call.program); });
        if (last && call.options &&
            without_macro_values(last.mapped()) == without_macro_values(options)) {
          options = last.mapped();
          call.options = options.c_str();
        }
        const cl_int status = next(call);
        if (status == CL_SUCCESS) built->with([&](auto& all) { all[call.program] = options; });
        return status;
      },
      // The handle of a released program can come back.
      on_each<CreateSourceProgram, CreateBinaryProgram>([built](auto call, auto next) {
        cl_program program = next(call);
        built->with([&](auto& all) { all.erase(program); });
        return program;
      }));
}

bool is_library(cl_program program) {
  const auto device = query<cl_device_id>(driver.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  if (device) {
    driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type,
                                 nullptr);
  }
  return type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
}

void add_link_callback_lost(Registry& faults) {
  faults.add({"program-link-callback-lost", Kind::WrongStatus, 3,
              "A link of two or more inputs, one of them a library, never calls its callback",
              /*held_out=*/true},
             [](LinkProgram call, Next<LinkProgram> next) {
               if (call.callback && call.inputs && call.input_count >= 2 &&
                   std::ranges::any_of(std::span(call.inputs, call.input_count), is_library)) {
                 call.callback = nullptr;
                 call.user_data = nullptr;
               }
               return next(call);
             });
}

void add_binary_names_short(Registry& faults) {
  const auto loaded = make_guarded<std::unordered_set<cl_program>>();
  faults.add(
      {"program-binary-names-short", Kind::WrongStatus, 3,
       "CL_PROGRAM_KERNEL_NAMES of a program made from a binary, with two or more kernels, "
       "omits the last name",
       /*held_out=*/true},
      [loaded](CreateBinaryProgram call, Next<CreateBinaryProgram> next) {
        cl_program program = next(call);
        if (program) loaded->with([&](auto& all) { all.insert(program); });
        return program;
      },
      // The handle of a released program can come back.
      on_each<CreateSourceProgram, LinkProgram>([loaded](auto call, auto next) {
        cl_program program = next(call);
        loaded->with([&](auto& all) { all.erase(program); });
        return program;
      }),
      [loaded](GetProgramInfo call, Next<GetProgramInfo> next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS && call.name == CL_PROGRAM_KERNEL_NAMES && call.value &&
            loaded->with([&](auto& all) { return all.contains(call.program); })) {
          if (char* last = std::strrchr(static_cast<char*>(call.value), ';')) *last = '\0';
        }
        return status;
      });
}

}  // namespace

void add_program_faults(Registry& faults) {
  add_rebuild_keeps_macros(faults);
  add_link_callback_lost(faults);
  add_binary_names_short(faults);
}

}  // namespace clstress::faults
