#pragma once

#include "core/worker/posix.hpp"
#include "reports/summary.hpp"

namespace clstress {

struct WriteError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Replaces the file as a whole or not at all. Throws WriteError.
// One that need not outlast a power cut is written much faster.
void write_file(const std::filesystem::path& path, std::string_view text, bool durably = true);

// Returns whether it had to make one. Throws WriteError.
bool make_directories(const std::filesystem::path& path);

// The output folder of one run, held against other runs for as long as this lives.
class Folder {
 public:
  // Throws InputError if the folder holds anything. An empty path picks a new one.
  static Folder create(const std::filesystem::path& path);
  static Folder reopen(const std::filesystem::path& path) { return Folder(path); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // A name under findings/ that is safe in a path, tells of the signature, and is not yet taken.
  [[nodiscard]] std::string free_place(std::string_view signature) const;
  // Where failures wait to be judged.
  static constexpr std::string_view draft_prefix = "findings/unshrunk-";
  [[nodiscard]] std::string draft_place(u64 number) const;
  // What is needed to judge a failure later: its case as found, and what was seen.
  void write_draft(const Finding& finding, std::string_view original_case, bool durably) const;
  // The rest of its files.
  void write_finding(const Finding& finding) const;
  void write_history(const std::string& place, std::string_view joined_cases) const;
  // Copies a finding's files, from this run or another, to a place in this one.
  void copy(const std::filesystem::path& from, const std::string& place) const;
  // A free place for one more failure that is reported under a finding.
  [[nodiscard]] std::string place_under(const std::string& finding) const;
  void remove(const std::string& place) const;
  void write_summary(const Summary& summary) const;
  void write_documents(const Summary& summary) const;
  // A file for one worker to record its case in flight.
  [[nodiscard]] std::filesystem::path in_flight_file(std::size_t number) const;
  void clear_in_flight() const;

 private:
  explicit Folder(std::filesystem::path path);

  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace clstress
