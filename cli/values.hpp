#pragma once

#include "campaign/options.hpp"

// The values of options. Each throws InputError, naming the option.
namespace clstress {

u64 parse_count(std::string_view option, std::string_view text, u64 low, u64 high);
// "500ms", "30s", "10m", "8h", "2d" or "1h30m", in seconds.
double parse_duration(std::string_view option, std::string_view text);
// "4096", "4K", "64MiB".
u64 parse_size(std::string_view option, std::string_view text, u64 high);
Shard parse_shard(std::string_view text);
std::vector<std::size_t> parse_properties(const std::vector<std::string>& names);

}  // namespace clstress
