#pragma once

#include "core/model/model.hpp"

namespace clstress {

// A case that the user named: a file, which is read at once, or a token, which needs the device.
struct Input {
  std::string name;
  std::string source;  // its path, or the token
  std::optional<Case> stored;

  // Throws InputError.
  [[nodiscard]] PlannedCase load(const DeviceInfo& device) const;
};

// Folders are searched, in order of name, for .clcase files and for libFuzzer's corpus files.
// Throws InputError unless every file holds a legal case.
std::vector<Input> gather_inputs(const std::vector<std::string>& arguments);
Input single_input(const std::string& argument);

}  // namespace clstress
