#pragma once

#include "campaign/lane.hpp"

namespace clstress {

// `fuzz`: the workers are the libFuzzer targets, one per property.
class Fuzzing : public CaseSource {
 public:
  // `out` is the run's folder.
  Fuzzing(const Context& context, const std::filesystem::path& out);

  [[nodiscard]] std::size_t lanes() const override {
    return context_.options.jobs * context_.options.recipe.properties.size();
  }
  [[nodiscard]] std::optional<Launch> launch(std::size_t lane) const override;
  void feed(Lane& lane) override;
  [[nodiscard]] u64 total_cases() const override { return context_.options.cases; }

 private:
  [[nodiscard]] std::size_t property_of(std::size_t lane) const {
    return context_.options.recipe.properties[lane / context_.options.jobs];
  }
  // How many cases a worker may run in its next turn: 0 to wait, or nothing to stop.
  std::optional<u64> allowance(std::size_t property, Summary& summary);

  const Context& context_;
  std::filesystem::path corpus_;
  u64 promised_ = 0;  // cases that workers have been allowed and have not yet reported
};

// The properties that have a fuzz target.
std::vector<std::size_t> fuzzed_properties();
// Throws InputError if this build has no fuzz targets.
std::filesystem::path fuzz_target(std::size_t property);
// The corpus that is shipped with the program.
std::filesystem::path shipped_corpus();

}  // namespace clstress
