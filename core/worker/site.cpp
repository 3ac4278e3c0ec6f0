#include "core/worker/site.hpp"

#include <algorithm>
#include <format>
#include <regex>
#include <set>

#include "core/case/text.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

constexpr std::size_t site_frames = 3;
constexpr std::string_view assertion_mark = ": Assertion ";

// From the last `mark` to the end of its line.
std::string_view from_mark(std::string_view log, std::string_view mark) {
  log.remove_prefix(std::min(log.rfind(mark), log.size()));
  return take_line(log);
}

// Plain text with no comment mark, so that it can stand in a known-bug list.
std::string plain(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::string out = printable(text, longest);
  if (text.size() > longest) out += std::format("{:08x}", stable_hash(text));
  std::erase(out, '#');
  out.erase(out.find_last_not_of(" \",") + 1);
  return out;
}

// Paths and line numbers change from build to build, and addresses from run to run.
std::string without_details(std::string_view line) {
  static const std::regex details(R"([^ (]*/|\b(0x[0-9a-f]+|[0-9]+)\b)");
  return std::regex_replace(std::string(line.substr(0, 400)), details, "");
}

}  // namespace

// glibc prints "file:line: function: Assertion `...' failed".
std::string failed_assertion(std::string_view log) {
  log = log.substr(0, log.rfind(assertion_mark) == log.npos ? 0 : log.rfind(assertion_mark));
  log = log.substr(log.rfind(": ") == log.npos ? log.size() : log.rfind(": ") + 2);
  log = log.substr(0, log.find('('));
  const auto start = std::ranges::find_if_not(log.rbegin(), log.rend(), [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  });
  return {start.base(), log.end()};
}

std::string crash_site(std::span<const Frame> frames, std::string_view log) {
  if (const std::string_view assertion = from_mark(log, assertion_mark); !assertion.empty())
    return plain(failed_assertion(log) += assertion);
  // The top frames of these are those of the code that reports them, whatever the cause.
  for (const std::string_view mark : {"panicked at ", "SUMMARY: ", "what(): "}) {
    if (const std::string_view line = from_mark(log, mark); !line.empty())
      return plain(without_details(line));
  }
  // Its name and offsets change with the case, and the frames below it are those of every launch.
  if (!frames.empty() && frames.front().owner == Frame::kernel) return {};
  std::vector<std::string> names;
  for (const Frame& frame : frames) {
    if (frame.owner == Frame::ours || names.size() == site_frames) break;
    if (frame.owner == Frame::system || frame.module.empty()) continue;
    names.push_back(plain(frame.function.empty()
                              ? std::format("{}+{:#x}", frame.module, frame.offset)
                              : frame.function));
  }
  return joined(names, " < ");
}

std::vector<std::string> thread_sites(std::span<const Stack> stacks, pid_t first) {
  std::set<std::string> sites;
  for (const Stack& stack : stacks) {
    if (stack.thread != first) sites.insert(crash_site(stack.frames, ""));
  }
  sites.erase("");
  return {sites.begin(), sites.end()};
}

}  // namespace clstress
