#include "campaign/known.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "core/case/text.hpp"

namespace clstress {
namespace {

// Without the blanks and quotes that an editor or a spreadsheet may have put around it.
std::string_view bare(std::string_view text) {
  constexpr std::string_view padding = " \t\",";
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

bool fits(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
}

}  // namespace

KnownList::KnownList(const std::filesystem::path& path) : text_(read_text_file(path)) {
  // Mesa's lists also tell crashes and time-outs from other failures.
  constexpr std::array<std::pair<std::string_view, Status>, 6> statuses{{{"fail", fail},
                                                                         {"crash", fail},
                                                                         {"timeout", fail},
                                                                         {"flake", flake},
                                                                         {"flaky", flake},
                                                                         {"skip", skip}}};
  for (const Line& line : content_lines(text_, path.string())) {
    const std::string_view text = bare(line.text);
    if (text.empty()) continue;
    const std::size_t comma = text.rfind(',');
    const std::string word = lower_case(bare(text.substr(comma + 1)));
    const auto status =
        std::ranges::find_if(statuses, [&](const auto& row) { return row.first == word; });
    if (comma == text.npos || status == statuses.end()) {
      throw InputError(
          fmt::format("{}:{}: expected 'name,Fail', 'name,Flake' or 'name,Skip', not '{}'",
                      path.string(), line.number, printable(line.text, 200)));
    }
    const std::string_view name = bare(text.substr(0, comma));
    by_name_[lower_case(name)] = entries_.size();
    if (name.find('*') != name.npos) by_pattern_.emplace_back(lower_case(name), entries_.size());
    entries_.push_back({std::string(name), status->second, line.number});
  }
}

const KnownList::Entry* KnownList::find(std::string_view name) const {
  const std::string folded = lower_case(name);
  if (const auto exact = by_name_.find(folded); exact != by_name_.end())
    return &entries_[exact->second];
  for (const auto& [pattern, index] : by_pattern_) {
    if (fits(pattern, folded)) return &entries_[index];
  }
  return nullptr;
}

const KnownList::Entry* KnownList::find_case(std::string_view name) const {
  for (std::string_view rest = name; !entries_.empty(); rest.remove_prefix(rest.find('/') + 1)) {
    if (const Entry* entry = find(rest)) return entry;
    if (const Entry* entry = find(std::string(rest) + ".clcase")) return entry;
    if (rest.find('/') == rest.npos) break;
  }
  return nullptr;
}

bool KnownList::may_cover(const Symptom& symptom) const {
  const std::string start = lower_case(fmt::format("{}:{}", name_of(symptom.kind), symptom.detail));
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const std::string name = lower_case(entry.name);
    return fits(name.substr(0, name.find(':', name.find(':') + 1)), start);
  });
}

std::string KnownList::updated(const std::vector<std::string>& add,
                               const std::vector<std::string>& remove) const {
  std::set<u32> dropped;
  for (const std::string& name : remove) {
    const Entry* entry = find_case(name);
    if (entry != nullptr && entry->name.find('*') == std::string::npos) dropped.insert(entry->line);
  }
  std::string out;
  std::string_view rest = text_;
  for (u32 number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (!dropped.contains(number)) (out += line) += '\n';
  }
  for (const std::string& name : std::set(add.begin(), add.end())) out += name + ",Fail\n";
  return out;
}

}  // namespace clstress
