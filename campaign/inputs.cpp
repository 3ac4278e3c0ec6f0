#include "campaign/inputs.hpp"

#include <fmt/format.h>

#include "core/case/text.hpp"
#include "props/source.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

bool has_case_extension(const fs::path& path) {
  return lower_case(path.extension().string()) == ".clcase";
}

bool is_case_file(const fs::path& path) {
  // libFuzzer names its files by their SHA-1.
  const std::string name = path.filename().string();
  return !name.starts_with('.') &&
         (has_case_extension(path) ||
          (name.size() == 40 && name.find_first_not_of("0123456789abcdef") == name.npos));
}

Input read_input(const fs::path& path, fs::path name) {
  if (has_case_extension(name)) name.replace_extension();
  Input input{name.string(), path.string(), parse_case(read_text_file(path), path.string())};
  lower_input(*input.stored, input.source);
  return input;
}

}  // namespace

PlannedCase Input::load(const DeviceInfo& device) const {
  return stored ? PlannedCase{*stored, lower(*stored)} : case_of_token(source, device);
}

std::vector<Input> gather_inputs(const std::vector<std::string>& arguments) {
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    std::error_code error;
    if (!fs::is_directory(argument, error)) {
      const bool token = !fs::exists(argument, error) && looks_like_token(argument);
      const fs::path path = fs::path(argument).lexically_normal();
      inputs.push_back(token ? Input{argument, argument, {}} : read_input(argument, path));
      continue;
    }
    std::vector<fs::path> files;
    for (fs::recursive_directory_iterator entry(argument, error), end; !error && entry != end;
         entry.increment(error)) {
      if (is_case_file(entry->path()) && !entry->is_directory()) files.push_back(entry->path());
    }
    if (error) throw InputError(fmt::format("{}: cannot read: {}", argument, error.message()));
    std::ranges::sort(files, {}, &fs::path::native);
    for (const fs::path& file : files)
      inputs.push_back(read_input(file, file.lexically_relative(argument)));
  }
  return inputs;
}

Input single_input(const std::string& argument) {
  if (std::error_code error; fs::is_directory(argument, error)) {
    throw InputError(fmt::format("{}: this is a folder; name one case file or a token", argument));
  }
  return gather_inputs({argument}).front();
}

}  // namespace clstress
