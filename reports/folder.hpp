#pragma once

#include "core/worker/posix.hpp"
#include "reports/summary.hpp"

namespace clstress {

struct WriteError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Replaces the file as a whole or not at all, and durably. Throws WriteError.
void write_file(const std::filesystem::path& path, std::string_view text);

// Returns whether it had to make one. Throws WriteError.
bool make_directories(const std::filesystem::path& path);

// The output folder of one run, held against other runs for as long as this lives.
class Folder {
 public:
  // Throws InputError if the folder holds anything. An empty path picks a new one.
  static Folder create(const std::filesystem::path& path);
  static Folder reopen(const std::filesystem::path& path) { return Folder(path); }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // A name under findings/ that is safe in a path and is this signature's alone.
  static std::string place_for(std::string_view signature);
  void write_finding(const Finding& finding, std::string_view original_case) const;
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
