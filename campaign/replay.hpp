#pragma once

#include "campaign/inputs.hpp"
#include "campaign/lane.hpp"

namespace clstress {

// `replay`: stored cases and tokens, each with a result of its own.
class Replay : public CaseSource {
 public:
  Replay(Context& context, std::vector<Input> inputs);

  [[nodiscard]] std::size_t lanes() const override { return context_.options.jobs; }
  [[nodiscard]] u64 total_cases() const override { return inputs_.size(); }
  void begin(Store& store) override;
  void feed(Lane& lane) override;

 private:
  [[nodiscard]] const KnownList::Entry* entry_for(const Input& input,
                                                  const PlannedCase& planned) const;
  [[nodiscard]] bool passes_all_cases(const KnownList::Entry& entry, Supervisor& supervisor) const;
  void replay(std::size_t index, Lane& lane);
  void report(std::size_t index, Incident incident, Supervisor& supervisor) const;

  Context& context_;
  std::vector<Input> inputs_;
  std::atomic<std::size_t> next_ = 0;
  std::vector<Symptom> listed_symptoms_;
};

}  // namespace clstress
