#pragma once

#include "props/properties.hpp"

namespace clstress {

inline constexpr u64 max_generated_size = 512 * MiB;

// The recipe for a numbered series of cases. With a device, it decides every one of them.
struct Recipe {
  std::vector<std::size_t> properties;
  u64 seed = 0;
  u64 elements = 0;  // not 0: the sweep, at this many elements
  u64 min_size = 1;
  u64 max_size = 0;
  bool operator==(const Recipe&) const = default;
};

class Source {
 public:
  Source(Recipe recipe, const DeviceInfo& device);

  // The number of cases; max_u64 unless it is the sweep.
  [[nodiscard]] u64 size() const;
  [[nodiscard]] std::size_t property_at(u64 number) const { return locate(number).first; }
  PlannedCase make(u64 number);

  // "fill:42:1093": the property, the seed and the case's index. Sweep elements follow the
  // property after '@', size bounds after '~'.
  [[nodiscard]] std::string token(u64 number) const;

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }

 private:
  // The property, and the case's index for it.
  [[nodiscard]] std::pair<std::size_t, u64> locate(u64 number) const;

  Recipe recipe_;
  Setup setup_;
  std::vector<std::size_t> rota_;
};

// The token with a check of its case, so that it is refused once it has gone stale.
std::string checked_token(const std::string& token, const Case& c);
bool looks_like_token(std::string_view text);
// Throws InputError if the token is malformed or stale.
PlannedCase case_of_token(std::string_view token, const DeviceInfo& device);

}  // namespace clstress
