#pragma once

#include <list>

#include "campaign/triage.hpp"
#include "reports/folder.hpp"

namespace clstress {

struct TooManyFindings : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The results of a run, shared by its threads and kept on disk as they come.
class Ledger {
 public:
  // `summary` may be that of a run to resume. Without a folder nothing is written.
  Ledger(Context& context, Summary summary, std::optional<Folder> folder);

  [[nodiscard]] const std::optional<Folder>& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path folder_path() const { return folder_ ? folder_->path() : ""; }

  // Calls edit(summary) under the lock.
  template <typename Edit>
  auto with_summary(Edit edit) {
    const std::lock_guard lock(mutex_);
    return edit(summary_);
  }
  // Adds a worker's counts and clears them. `also` runs under the same lock, so that a checkpoint
  // never has the counts of cases that it lists as still to do.
  void collect(Tally& tally, const std::function<void()>& also = {});
  void count_inconclusive(const std::string& reason);

  // One failure on its way to becoming a finding.
  struct Entry;
  using Ticket = Entry*;

  // Counts the incident against the finding that it repeats, if there is one, and returns that
  // finding's signature. `cost` is the time it lost.
  std::optional<std::string> count_repeat(const Incident& incident, double cost, bool may_audit);
  // Whether this symptom has been looked for at length, and in vain, too recently to try again.
  bool is_elusive(const Symptom& symptom);
  void note_elusive(const Symptom& symptom);
  // Puts the incident on disk as it is.
  Ticket open(const Incident& incident);
  // Names the entry. Returns false if a finding has that name already, and then folds it into that.
  bool name(Ticket ticket, const std::string& name, const Incident& incident,
            const Specimen* specimen, double cost);
  void publish(Ticket ticket, const Specimen& specimen);
  // All three steps at once, for a case that is taken as it stands.
  void record(const Incident& incident, const std::string& name, bool known);
  // A case that is not listed makes its finding new, whatever listed cases share the signature.
  void mark_new(const std::string& name);
  bool has(const std::string& name);
  // The case passes after all.
  void dismiss(Ticket ticket);
  // The case and its repeats have no verdict after all. Returns those that were kept, to be run
  // again.
  std::vector<Incident> withdraw(Ticket ticket, const std::string& reason);

  [[nodiscard]] bool matches_a_finding(const Case& c, const Plan& plan);
  // The detours, if they have changed since `version`.
  std::optional<std::vector<Detour>> detours(u64& version);

  // Samples progress, and writes what is due.
  void tick();
  void write_summary();
  void write_everything();
  // New and known.
  std::pair<u64, u64> finding_counts();
  // Called under the lock.
  std::function<Json()> resume_state;
  Summary snapshot();

 private:
  void fill(Finding& finding, const PlannedCase& planned, const Failure& failure) const;
  // In repeats.cpp.
  void learn(Entry& entry, const Incident& incident, const Specimen* specimen);
  void note_repeat(Entry& entry, const Incident& incident, double cost);
  void fade_detours(double now);

  Context& context_;
  std::optional<Folder> folder_;
  std::recursive_mutex mutex_;
  std::mutex writing_;
  Summary summary_;
  std::list<Entry> entries_;
  std::map<std::string, u64> searches_in_vain_;
  u64 opened_ = 0;
  u64 detour_version_ = 1;

  double sample_interval_ = 0.25;
  double next_summary_ = 1;
  double next_documents_ = 2;
};

struct Ledger::Entry {
  // A pending entry is reported as it stands if the run dies, unless it is `doubtful`: it may yet
  // turn out to be a repeat, a known bug, or mere slowness.
  enum State : u8 { pending, doubtful, published };
  State state;
  Finding finding;
  std::string original_text = {};
  std::string name = {};  // its signature, once that is known
  std::vector<std::pair<Symptom, Trigger>> triggers = {};
  // Steered around while the case is shrunk, so that the search does not keep falling over it.
  std::optional<Trigger> precaution = {};
  std::vector<u32> looks = {};
  std::vector<Incident> suspects = {};  // what is counted against it, until it is published
  u64 one_in = 1;
  double last_repeat = 0;
  double cost = 0;
};

}  // namespace clstress
