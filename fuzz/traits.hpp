#pragma once

#include "props/guide.hpp"

namespace clstress {

// The conditions under which an operation runs, each with only a few values: its own fields, and
// the state and history of the objects that it uses. Only what departs from the plainest call is a
// trait, since that is what sends a driver down another path.
class Traits {
 public:
  explicit Traits(const Candidate& candidate);

  // Each is a hash of the operation's kind, the trait and its value.
  [[nodiscard]] std::span<const u64> all() const { return std::span(hashes_).first(count_); }
  // Roughly, the bytes that the operation touches.
  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  void add(u64 value);  // 0 is plain
  void add_fields();
  void add_memory(const Memory& memory, u64 offset, u64 size);
  void add_event(const Event& event);
  void add_ordering();
  void add_objects();
  [[nodiscard]] u64 last_use(Id id) const;

  Model& model_;
  std::span<const Op> before_;
  const Op& op_;
  u64 kind_;
  u64 bytes_ = 0;
  std::array<u64, 2 * max_fields + 16> hashes_;
  std::size_t count_ = 0;
  u64 place_ = 0;  // of the next condition, plain or not
};

}  // namespace clstress
