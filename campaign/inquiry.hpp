#pragma once

#include "campaign/ledger.hpp"

namespace clstress {

// Takes each failure of one lane from first sight to a finding, a repeat, or nothing.
class Inquiry {
 public:
  Inquiry(Context& context, Ledger& ledger)
      : context_(context), ledger_(ledger), triage_(context) {}

  // `stuck` is the worker of a suspected hang, left running so that it can prove merely slow.
  // Returns the signature, unless the incident came to nothing.
  std::optional<std::string> handle(const Incident& incident, double cost,
                                    std::unique_ptr<Worker> stuck = nullptr);
  // Finishes with a failure that an earlier run left in `place`.
  void take_up(Incident incident, const std::string& place);
  // Records a failure under the signature of the case as it stands.
  void record_unshrunk(const Incident& incident, const std::string& name, bool known);
  // For a case whose worker was killed from outside.
  Verdict run_again(const PlannedCase& planned) {
    return triage_.run_patiently(planned, planned.c.repeat);
  }

  // Ends its worker if that has not been needed for a while.
  void idle();
  // Waits for the hangs that are still being confirmed.
  void finish();

 private:
  std::optional<std::string> investigate(const Incident& incident, double cost,
                                         std::unique_ptr<Worker> stuck);
  std::optional<std::string> settle_unreproduced(Ledger::Ticket ticket, const Incident& incident,
                                                 double cost);
  void confirm_hang(Ledger::Ticket ticket, Specimen specimen, const Specimen& whole,
                    u64 executions);

  Context& context_;
  Ledger& ledger_;
  Triage triage_;
  Clock::time_point last_used_;
  double seconds_ = 0;  // spent here so far
  std::vector<std::future<void>> confirmations_;
};

}  // namespace clstress
