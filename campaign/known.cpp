#include "campaign/known.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/case/text.hpp"
#include "core/reduce/signature.hpp"
#include "core/reduce/trigger_text.hpp"

namespace clstress {
namespace {

// Without the blanks and quotes that an editor or a spreadsheet may have put around it.
std::string_view bare(std::string_view text) {
  constexpr std::string_view padding = " \t\",";
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

InputError error_at(const std::string& source, const Line& line, std::string_view expected) {
  return InputError(std::format("{}:{}: expected {}, not '{}'", source, line.number, expected,
                                printable(line.text, 200)));
}

KnownList::Entry read_head(const Line& line, const std::string& source) {
  enum Status : u8 { fail, flake, skip };
  // Mesa's lists also tell crashes and time-outs from other failures.
  static const std::map<std::string, Status> statuses{{"fail", fail},    {"crash", fail},
                                                      {"timeout", fail}, {"flake", flake},
                                                      {"flaky", flake},  {"skip", skip}};
  const std::size_t comma = line.text.rfind(',');
  const auto status = statuses.find(lower_case(bare(line.text.substr(comma + 1))));
  if (comma == line.text.npos || status == statuses.end())
    throw error_at(source, line, "'name,Fail', 'name,Flake' or 'name,Skip'");
  Bug bug{.name = std::string(bare(line.text.substr(0, comma))),
          .flaky = status->second == flake,
          .listed = true,
          .skipped = status->second == skip};
  return {std::move(bug), {line.number}};
}

PlannedCase read_case(std::span<const Line> lines, const std::string& source) {
  const auto read = [&](u32 first_number) {
    std::string text;
    for (u32 number = first_number; const Line& line : lines) {
      text.append(line.number - std::exchange(number, line.number), '\n') += line.text;
    }
    return parse_planned(text, source);
  };
  try {
    return read(lines.front().number);
  } catch (const InputError&) {
    // Again, after as many blank lines as make the message name the line of the list.
    return read(1);
  }
}

// `lines` are those under the entry, without their `|`.
void read_details(Bug& bug, std::span<const Line> lines, const std::string& source) {
  std::string name = bug.name;
  std::vector<Line> case_lines;
  const auto end_case = [&] {
    if (case_lines.empty()) return;
    if (!symptom_in(name))
      throw error_at(source, case_lines.front(), "'variant: kind:detail:shape' before this case");
    bug.add_variant(name, read_case(std::exchange(case_lines, {}), source));
  };
  for (const Line& line : lines) {
    const std::size_t colon = line.text.find(':');
    const std::string label = lower_case(bare(line.text.substr(0, colon)));
    if (label == "site") {
      bug.add_site(std::string(bare(line.text.substr(colon + 1))));
    } else if (label == "avoid") {
      const std::optional<Trigger> trigger = parse_trigger(line.text.substr(colon + 1));
      if (!trigger)
        throw error_at(source, line, "operations such as 'migrate to=host + user-event'");
      bug.avoided.push_back(*trigger);
    } else if (label == "variant") {
      end_case();
      name = bare(line.text.substr(colon + 1));
    } else if (!line.text.empty()) {
      case_lines.push_back(line);
    }
  }
  end_case();
}

// What `bug` has that `listed` lacks, as lines for under its entry.
std::string details_text(const Bug& bug, const Bug& listed) {
  std::string out;
  for (const std::string& site : bug.sites) {
    if (!listed.has_site(site)) out += std::format("| site: {}\n", site);
  }
  // What the run learnt beyond the minimal cases, so that the next need not shrink its way there.
  constexpr std::size_t most_avoided = 16;
  Bug implied = listed;
  for (const Variant& variant : bug.variants)
    implied.add_variant(variant.signature, {variant.minimal, lower(variant.minimal)});
  for (const Trigger& trigger : bug.triggers()) {
    if (implied.avoided.size() >= most_avoided ||
        std::ranges::contains(implied.triggers(), trigger))
      continue;
    implied.avoided.push_back(trigger);
    out += std::format("| avoid: {}\n", format_trigger(trigger));
  }
  bool first = listed.variants.empty();
  for (const Variant& variant : bug.variants) {
    if (listed.has_variant(variant.signature)) continue;
    if (!std::exchange(first, false) || variant.signature != listed.name)
      out += std::format("| variant: {}\n", variant.signature);
    const std::string text = format_case(variant.minimal);
    for (std::string_view rest = text; !rest.empty();)
      out += std::format("| {}\n", take_line(rest));
  }
  return out;
}

// A bug that was never reproduced has nothing but its site.
std::string entry_text(const Bug& bug) {
  Bug head{bug.name};
  if (bug.variants.empty()) {
    head.name =
        signature(*symptom_in(bug.name), std::format("at-{:08x}", stable_hash(bug.sites.front())));
  }
  const bool flaky = bug.flaky || bug.variants.empty();
  return std::format("{},{}\n{}", head.name, flaky ? "Flake" : "Fail", details_text(bug, head));
}

}  // namespace

KnownList::KnownList(std::string text, const std::string& source) : text_(std::move(text)) {
  std::vector<Line> lines = content_lines(text_, source);
  for (Line& line : lines) line.text = bare(line.text);
  std::erase_if(lines, [](const Line& line) { return line.text.empty(); });
  for (std::size_t i = 0; i < lines.size();) {
    Entry entry = read_head(lines[i++], source);
    std::vector<Line> details;
    for (; i < lines.size() && lines[i].text.starts_with('|'); ++i) {
      details.push_back({lines[i].number, bare(lines[i].text.substr(1))});
      entry.lines.push_back(lines[i].number);
    }
    read_details(entry.bug, details, source);
    const std::string name = lower_case(entry.bug.name);
    if (!entry.carries_bug() &&
        (has_shape(name, unreproduced_shape) || has_shape(name, unshrunk_shape))) {
      warnings_.push_back(
          std::format("{}:{}: '{}' names no bug, and excuses nothing; delete the line", source,
                      entry.lines.front(), printable(entry.bug.name, 200)));
      continue;
    }
    by_name_[name] = entries_.size();
    if (entry.is_pattern()) by_pattern_.emplace_back(name, entries_.size());
    entries_.push_back(std::move(entry));
  }
}

const KnownList::Entry* KnownList::named(std::string_view name) const {
  const auto found = by_name_.find(lower_case(name));
  return found == by_name_.end() ? nullptr : &entries_[found->second];
}

const KnownList::Entry* KnownList::find(std::string_view name) const {
  if (const Entry* entry = named(name)) return entry;
  const std::string folded = lower_case(name);
  for (const auto& [pattern, index] : by_pattern_) {
    if (fnmatch(pattern.c_str(), folded.c_str(), FNM_NOESCAPE) == 0) return &entries_[index];
  }
  return nullptr;
}

const KnownList::Entry* KnownList::excusing(std::string_view signature) const {
  // What follows an @ only tells two bugs of one name apart.
  const Entry* entry = find(signature.substr(0, signature.find('@')));
  return entry != nullptr && (entry->is_pattern() || !entry->carries_bug()) ? entry : nullptr;
}

const KnownList::Entry* KnownList::find_case(std::string_view name) const {
  for (std::string_view rest = name; !entries_.empty(); rest.remove_prefix(rest.find('/') + 1)) {
    if (const Entry* entry = find(rest)) return entry;
    if (const Entry* entry = find(std::string(rest) + ".clcase")) return entry;
    if (!rest.contains('/')) break;
  }
  return nullptr;
}

const KnownList::Entry* KnownList::entry_of(const Bug& bug) const {
  const Entry* entry = named(bug.name);
  for (const Variant& variant : bug.variants) {
    if (entry == nullptr) entry = named(variant.signature);
  }
  return entry;
}

std::string KnownList::updated(const Update& update) const {
  std::set<u32> dropped;
  for (const std::string& name : update.fixed) {
    const Entry* entry = named(name);
    if (entry != nullptr && !entry->is_pattern())
      dropped.insert(entry->lines.begin(), entry->lines.end());
  }
  std::map<u32, std::string> after_line;
  std::set<std::string> added;
  for (const auto& bug : update.bugs) {
    if (const Entry* entry = entry_of(*bug)) {
      after_line[entry->lines.back()] += details_text(*bug, entry->bug);
    } else {
      added.insert(entry_text(*bug));
    }
  }
  for (const std::string& name : update.failing_cases) added.insert(name + ",Fail\n");

  std::string out;
  std::string_view rest = text_;
  for (u32 number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (!dropped.contains(number)) ((out += line) += '\n') += after_line[number];
  }
  for (const std::string& entry : added) out += entry;
  return out;
}

}  // namespace clstress
