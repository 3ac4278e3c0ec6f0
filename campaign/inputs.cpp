#include "campaign/inputs.hpp"

#include <deque>
#include <format>
#include <set>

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

// Links to folders are followed. Each folder is read once, by its own path if it has one here.
std::vector<fs::path> case_files_in(const fs::path& root) {
  std::vector<fs::path> files;
  std::set<fs::path> visited;
  std::deque<fs::path> folders{root};
  while (!folders.empty()) {
    const fs::path folder = folders.front();
    folders.pop_front();
    std::error_code error;
    if (!visited.insert(fs::canonical(folder, error)).second) continue;
    std::set<fs::path> entries;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
      entries.insert(entry->path());
    if (error)
      throw InputError(std::format("{}: cannot read: {}", folder.string(), error.message()));
    for (const fs::path& path : entries) {
      if (fs::is_directory(path, error)) {
        folders.insert(fs::is_symlink(path) ? folders.end() : folders.begin(), path);
      } else if (is_case_file(path)) {
        files.push_back(path);
      } else if (error && !path.filename().string().starts_with('.')) {
        // It may be a link to a folder of cases that has moved.
        throw InputError(std::format("{}: cannot read: {}", path.string(), error.message()));
      }
    }
  }
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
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
    for (const fs::path& file : case_files_in(argument))
      inputs.push_back(read_input(file, file.lexically_relative(argument)));
  }
  return inputs;
}

Input single_input(const std::string& argument) {
  if (std::error_code error; fs::is_directory(argument, error)) {
    throw InputError(std::format("{}: this is a folder; name one case file or a token", argument));
  }
  return gather_inputs({argument}).front();
}

}  // namespace clstress
