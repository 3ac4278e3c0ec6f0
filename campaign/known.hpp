#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "triage/bug.hpp"

namespace clstress {

// A list of known bugs, as `name,Fail` lines. Lines that start with `|` give the sites and the
// cases of the bug above them. Any other name is a signature or a replayed case's name, in any
// letter case, and may hold `*` wildcards.
class KnownList {
 public:
  struct Entry {
    Bug bug;
    std::vector<u32> lines;

    // Such an entry excuses a failure on evidence, and any other by its name alone.
    [[nodiscard]] bool carries_bug() const { return !bug.variants.empty() || !bug.sites.empty(); }
    [[nodiscard]] bool always_fails() const { return !bug.flaky && !bug.skipped; }
    [[nodiscard]] bool is_pattern() const { return bug.name.contains('*'); }
  };

  KnownList() = default;
  // Throws InputError.
  KnownList(std::string text, const std::string& source);

  // The entry with just this name; null if none.
  [[nodiscard]] const Entry* named(std::string_view name) const;
  // The entry that excuses this signature by name or by pattern.
  [[nodiscard]] const Entry* excusing(std::string_view signature) const;
  // A case answers to its path within the corpus and to its file name, with or without .clcase.
  [[nodiscard]] const Entry* find_case(std::string_view name) const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // About lines that are read past.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  struct Update {
    Bugs bugs;  // to add, or whose entries to add cases and sites to
    std::vector<std::string> failing_cases;
    std::vector<std::string> fixed;
  };
  // The file's text with these changes. Comments stay.
  [[nodiscard]] std::string updated(const Update& update) const;

 private:
  [[nodiscard]] const Entry* find(std::string_view name) const;
  [[nodiscard]] const Entry* entry_of(const Bug& bug) const;

  std::string text_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::vector<std::pair<std::string, std::size_t>> by_pattern_;
  std::vector<std::string> warnings_;
};

}  // namespace clstress
