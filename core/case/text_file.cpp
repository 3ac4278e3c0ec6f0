#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>

#include "core/case/text.hpp"

namespace clstress {

std::string read_text_file(const std::filesystem::path& path) {
  std::ifstream in(path, std::ios::binary);
  std::string text;
  std::array<char, 16 * KiB> chunk;
  // Reading in chunks bounds pipes and devices too, whose size is not known beforehand.
  while (in && text.size() <= max_input_bytes) {
    in.read(chunk.data(), chunk.size());
    text.append(chunk.data(), static_cast<std::size_t>(in.gcount()));
  }
  if (text.size() > max_input_bytes) {
    throw InputError(std::format("{}: the file is larger than the limit of {} MiB", path.string(),
                                 max_input_bytes / MiB));
  }
  if (!in.eof()) {
    throw InputError(std::format("{}: cannot read: {}", path.string(), std::strerror(errno)));
  }
  return text;
}

std::string_view take_line(std::string_view& text) {
  const auto end = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end);
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

std::vector<Line> content_lines(std::string_view text, std::string_view source) {
  if (text.contains('\0')) {
    throw InputError(std::format("{}:1: this is not UTF-8 text; save the file as UTF-8", source));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Line> lines;
  for (u32 number = 1; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    line = line.substr(0, line.find('#'));
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string_view::npos) continue;
    lines.push_back({number, line.substr(first, line.find_last_not_of(" \t") - first + 1)});
  }
  return lines;
}

std::string printable(std::string_view text, std::size_t limit) {
  std::string out;
  for (const char c : text.substr(0, limit)) {
    if (c >= ' ' && c <= '~') {
      out += c;
    } else {
      out += std::format("\\x{:02x}", static_cast<u8>(c));
    }
  }
  return text.size() > limit ? out + "..." : out;
}

u32 stable_hash(std::string_view text) {
  u32 hash = 2166136261U;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<u8>(c)) * 16777619U;
  return hash;
}

std::string lower_case(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

}  // namespace clstress
