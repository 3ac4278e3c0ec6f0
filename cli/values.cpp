#include "cli/values.hpp"

#include <charconv>
#include <format>
#include <map>

#include "core/case/text.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

InputError bad_value(std::string_view option, std::string_view text, std::string_view wanted) {
  return InputError(std::format("{}: expected {}, not '{}'", option, wanted, printable(text)));
}

// Takes a number, and the unit after it, off the front of `text`. Returns their product, or 0.
double take_quantity(std::string_view& text, const std::map<std::string, double>& units) {
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  const std::string_view unit = text.substr(0, text.find_first_of("0123456789"));
  text.remove_prefix(unit.size());
  const auto found = units.find(lower_case(unit));
  return error == std::errc() && found != units.end() && number > 0 ? number * found->second : 0;
}

}  // namespace

u64 parse_count(std::string_view option, std::string_view text, u64 low, u64 high) {
  u64 value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < low || value > high) {
    throw bad_value(option, text, std::format("a whole number from {} to {}", low, high));
  }
  return value;
}

double parse_duration(std::string_view option, std::string_view text) {
  constexpr double day = 86400;
  double total = 0;
  std::string_view rest = text;
  do {
    const double part =
        take_quantity(rest, {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", day}});
    total += part;
    if (part == 0 || total > 366 * day)
      throw bad_value(option, text, "a duration such as 30s, 10m or 8h");
  } while (!rest.empty());
  return total;
}

u64 parse_size(std::string_view option, std::string_view text, u64 high) {
  std::string_view rest = text;
  const double bytes = take_quantity(
      rest,
      {{"", 1}, {"k", KiB}, {"kib", KiB}, {"m", MiB}, {"mib", MiB}, {"g", GiB}, {"gib", GiB}});
  if (bytes < 1 || bytes > static_cast<double>(high) || !rest.empty()) {
    throw bad_value(option, text,
                    std::format("a size such as 4096, 4K or 64M, up to {}M", high / MiB));
  }
  return static_cast<u64>(bytes);
}

Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == text.npos) throw bad_value("--shard", text, "I/N, such as 2/8");
  const u64 count = parse_count("--shard I/N, N", text.substr(slash + 1), 1, 1'000'000);
  return {parse_count("--shard I/N, I", text.substr(0, slash), 1, count) - 1, count};
}

std::vector<std::size_t> parse_properties(const std::vector<std::string>& names) {
  std::vector<std::string_view> known;
  for (const Property& property : properties()) known.push_back(property.name);
  std::vector<std::size_t> chosen;
  for (const std::string& name : names) {
    const std::size_t index = property_index(lower_case(name));
    if (index == known.size())
      throw bad_value("--only", name, std::format("one of {}", joined(known, ", ")));
    if (!std::ranges::contains(chosen, index)) chosen.push_back(index);
  }
  // The order on the command line must not change which cases a seed gives.
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace clstress
