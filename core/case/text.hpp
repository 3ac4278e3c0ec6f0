#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "core/case/case.hpp"

namespace clstress {

// Something the user gave us cannot be used. The message names the place and the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr u64 max_input_bytes = 16 * MiB;

// The whole of a text file; refuses one past max_input_bytes without reading it.
std::string read_text_file(const std::filesystem::path& path);

// Removes the first line from `text` and returns it without its line end: LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

// The lines of a file as people save it: without BOM, line ends, comments and outer blanks.
struct Line {
  u32 number;
  std::string_view text;
};
std::vector<Line> content_lines(std::string_view text, std::string_view source);

// Makes untrusted text safe and short enough to quote in a message.
std::string printable(std::string_view text, std::size_t limit = 60);
std::string lower_case(std::string_view text);
// Unlike std::hash, the same on every machine.
u32 stable_hash(std::string_view text);

// Checks syntax and names only; the model decides whether the case is legal.
Case parse_case(std::string_view text, std::string_view source);

// The printed name of each object, by id: b0, q0, e0, m0 and so on.
std::vector<std::string> object_names(const Case& c);
std::string format_op(const Op& op, const std::vector<std::string>& names);
std::string format_case(const Case& c);

}  // namespace clstress
