#pragma once

#include "campaign/backlog.hpp"
#include "campaign/ledger.hpp"

namespace clstress {

// Takes each failure of one lane from first sight to a finding, a repeat, or nothing.
class Inquiry {
 public:
  Inquiry(Context& context, Ledger& ledger)
      : context_(context), ledger_(ledger), triage_(context), backlog_(context) {}

  // Looks into the incident in the background, so that the search goes on. It waits only if the
  // backlog is long. `stuck` is the worker of a suspected hang, left running so that it can prove
  // merely slow.
  void submit(Incident incident, double cost, std::unique_ptr<Worker> stuck);
  // The same at once. Returns the signature, unless the incident came to nothing.
  std::optional<std::string> handle(const Incident& incident);
  // Finishes with a failure that an earlier run left in `place`.
  void take_up(Incident incident, const std::string& place);
  // Records a failure under the signature of the case as it stands.
  void record_unshrunk(const Incident& incident, const std::string& name, bool known);

  // Call now and then. Throws what has gone wrong in the background.
  void tend();
  // Waits for everything in the background.
  void finish();

 private:
  [[nodiscard]] bool is_worth_rating(const std::string& name, const Specimen& specimen) const;
  std::optional<std::string> as_repeat(const Incident& incident, double cost);
  std::optional<std::string> investigate(Triage& triage, Ledger::Ticket ticket,
                                         const Incident& incident, double cost,
                                         std::unique_ptr<Worker> stuck);
  std::optional<std::string> settle_unreproduced(Triage& triage, Ledger::Ticket ticket,
                                                 const Incident& incident, double cost);
  void confirm_hang(Ledger::Ticket ticket, Specimen specimen, const Specimen& whole);

  Context& context_;
  Ledger& ledger_;
  std::atomic<double> seconds_ = 0;  // spent investigating
  Triage triage_;                    // for what is handled at once
  std::mutex confirmations_mutex_;
  std::vector<std::future<void>> confirmations_;
  Backlog backlog_;
};

}  // namespace clstress
