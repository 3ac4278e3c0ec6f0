#pragma once

#include "campaign/inputs.hpp"
#include "campaign/lane.hpp"

namespace clstress {

// `replay`: stored cases and tokens, each with a result of its own.
class Replay : public Activity {
 public:
  Replay(Context& context, Ledger& ledger, std::vector<Input> inputs);

  [[nodiscard]] std::size_t threads() const override { return context_.options.jobs; }
  void work(std::size_t thread, Inquiry& inquiry, std::unique_ptr<Worker> first) override;
  [[nodiscard]] u64 total_cases() const override { return inputs_.size(); }
  // Orders the results, and tells of known bugs that now pass.
  void conclude() override;

 private:
  CaseResult replay(const Input& input, Runner& runner, Inquiry& inquiry);
  Verdict run(const PlannedCase& planned, Runner& runner);

  Context& context_;
  Ledger& ledger_;
  std::vector<Input> inputs_;
  std::vector<std::optional<CaseResult>> results_;
  std::atomic<std::size_t> next_ = 0;
  std::vector<Symptom> listed_symptoms_;
};

}  // namespace clstress
