#pragma once

#include "campaign/known.hpp"
#include "reports/folder.hpp"
#include "triage/triage.hpp"

namespace clstress {

// A failure as the store is told of it.
struct Sighting {
  std::shared_ptr<const Incident> incident;
  double cost = 0;                         // the seconds of searching that it lost
  std::optional<std::size_t> result = {};  // the replayed case that it belongs to
};

// The results of a run. Each failure in it is pending, or has been closed as one bug's or as no
// failure after all; only then does its case leave the disk. One thread owns it.
class Store {
 public:
  using Ticket = u64;
  struct Pending : Sighting {
    Finding finding;        // as it is reported if the run ends now
    bool has_suspect;       // it holds the trigger of a bug with its symptom
    bool given_up = false;  // triage has had its time
    bool listed = false;    // in the summary on disk
  };
  struct Listeners {
    std::function<double()> now;
    // A finding is on record, or has been shrunk since.
    std::function<void(const Finding&)> on_finding = [](const Finding&) {};
    // A bug was met, or may have been, and cost this many seconds.
    std::function<void(std::size_t, double)> on_cost = [](std::size_t, double) {};
    std::function<Json()> resume_state = [] { return Json(); };
  };

  // `summary` may be that of a run to resume, whose unjudged failures are then pending again.
  // Without a folder nothing is written.
  Store(Summary summary, std::optional<Folder> folder, const KnownList& known, Listeners listeners);

  // Everything but the findings.
  [[nodiscard]] Summary& counts() { return summary_; }
  [[nodiscard]] const std::optional<Folder>& folder() const { return folder_; }
  [[nodiscard]] const Bugs& bugs() const { return bugs_; }
  [[nodiscard]] const std::map<Ticket, Pending>& pending() const { return pending_; }
  // Null until the run has met the bug.
  [[nodiscard]] const Finding* finding_of(std::size_t bug) const;

  // Returns the bug that the failure plainly repeats. Otherwise it is now pending, and on disk.
  std::optional<std::size_t> see(Sighting sighting);
  // A ticket that is not pending, as in an audit, can only add to what is known of a bug.
  void conclude(Ticket ticket, const Incident& incident, Conclusion conclusion);
  // Reports a replayed case as it stands. It is no evidence about any other.
  void record_unshrunk(const Incident& incident, const std::string& name, bool known);
  // A listed bug's cases pass, so its triggers no longer explain anything.
  void mark_fixed(std::size_t bug);

  Summary snapshot() const;
  void write_summary(bool final = false);

 private:
  struct Record {
    std::optional<Finding> finding = {};
    bool excused = false;  // by the name of the replayed case that it came from
    bool fixed = false;
  };

  template <typename Edit>
  void edit_bug(std::size_t bug, Edit edit) {
    Bug changed = *bugs_[bug];
    edit(changed);
    bugs_[bug] = std::make_shared<const Bug>(std::move(changed));
  }
  std::size_t add_bug(Bug bug);
  [[nodiscard]] bool is_known(std::size_t bug) const;
  [[nodiscard]] Finding first_sight(const Incident& incident) const;
  void take_up(Finding finding);
  void count(std::size_t bug, const Sighting& sighting);
  void close(Ticket ticket, std::optional<std::size_t> bug);
  void publish(std::size_t bug, Finding finding, const Incident& incident,
               const Specimen& specimen);
  std::size_t confirm(const Finding& first, const Incident& incident, const Conclusion& conclusion);
  std::size_t keep_unreproduced(const Pending& pending, const Specimen& specimen);
  void announce();
  void write_history(const std::string& place, const Incident& incident, std::size_t count) const;

  Summary summary_;
  std::optional<Folder> folder_;
  const KnownList& known_;
  Listeners listeners_;
  Bugs bugs_;
  std::vector<Record> records_;  // one for each bug
  std::map<Ticket, Pending> pending_;
  Ticket last_ticket_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> result_bugs_;
  // Folders that go once no summary on disk names them.
  std::vector<std::string> obsolete_;
  std::vector<std::size_t> unannounced_;
};

}  // namespace clstress
