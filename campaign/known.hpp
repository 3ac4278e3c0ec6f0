#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/exec/verdict.hpp"

namespace clstress {

// A list of known bugs, as `name,Fail` lines. A name is a signature or a replayed case's name, in
// any letter case, and may hold `*` wildcards.
class KnownList {
 public:
  enum Status : u8 { fail, flake, skip };
  struct Entry {
    std::string name;
    Status status;
    u32 line;
  };

  KnownList() = default;
  // Throws InputError.
  explicit KnownList(const std::filesystem::path& path);

  // The entry for a signature, or for a case; null if none.
  [[nodiscard]] const Entry* find(std::string_view name) const;
  // A case answers to its path within the corpus and to its file name, with or without .clcase.
  [[nodiscard]] const Entry* find_case(std::string_view name) const;
  // Whether a failure like this could turn out to be listed, once it is shrunk.
  [[nodiscard]] bool may_cover(const Symptom& symptom) const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  // The file's text with these names added as failures and those removed. Comments stay.
  [[nodiscard]] std::string updated(const std::vector<std::string>& add,
                                    const std::vector<std::string>& remove) const;

 private:
  std::string text_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::vector<std::pair<std::string, std::size_t>> by_pattern_;
};

}  // namespace clstress
