#pragma once

#include "campaign/lane.hpp"

namespace clstress {

// `fuzz`: the workers are the libFuzzer targets, one per property.
class Fuzzing : public Activity {
 public:
  Fuzzing(Context& context, Ledger& ledger);

  void work(std::size_t job, Inquiry& inquiry, std::unique_ptr<Worker> first) override;
  [[nodiscard]] u64 total_cases() const override { return context_.options.cases; }

 private:
  [[nodiscard]] Launch launch(std::size_t property, std::size_t job, u64 restarts) const;

  Context& context_;
  Ledger& ledger_;
  std::filesystem::path corpus_;
};

// The properties that have a fuzz target.
std::vector<std::size_t> fuzzed_properties();
// Throws InputError if this build has no fuzz targets.
std::filesystem::path fuzz_target(std::size_t property);
// The corpus that is shipped with the program.
std::filesystem::path shipped_corpus();

}  // namespace clstress
