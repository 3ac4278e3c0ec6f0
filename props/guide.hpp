#pragma once

#include "core/model/model.hpp"

namespace clstress {

// An operation that may be added to a case, which so far is `before` and has left `model`.
struct Candidate {
  Model& model;
  std::span<const Op> before;
  const Op& op;
};

// Tells the composer which of several proposals would do most that has not been done.
class Guide {
 public:
  virtual ~Guide() = default;
  // Higher is better.
  [[nodiscard]] virtual float appeal(const Candidate& candidate) const = 0;
  // It was chosen. Whether or not it proves legal and gets to run, it should not be for ever.
  virtual void note(const Candidate& candidate) = 0;
};

}  // namespace clstress
