#pragma once

#include "core/model/memory_flags.hpp"
#include "core/model/model.hpp"
#include "props/draw.hpp"
#include "props/guide.hpp"

namespace clstress {

// What a generator needs to know besides its random numbers.
struct Setup {
  DeviceInfo device;
  u64 index = 0;  // of the case in its run: later cases use more kernel shapes
  u64 seed = 0;
  // Bounds on buffer sizes; a max_size of 0 leaves them to the generator.
  u64 min_size = 1;
  u64 max_size = 0;
  Guide* guide = nullptr;
  bool launches = true;  // whether sequences may have any
};

// Grows a case and its model together, so that a generator cannot make an illegal one.
class Builder {
 public:
  Builder(const Setup& for_setup, const rc::Random& random)
      : setup(for_setup), draw(random), model(&setup.device) {
    c_.ops.reserve(12);
    // On a driver that gets this wrong it would be a race in every other sequence, in no one shape
    // that a search could steer around. So it has a shape of its own.
    model.counts_on_blocking_writes = false;
  }

  Id new_id() { return ++last_id_; }
  void reserve_ids(Id highest) { last_id_ = std::max(last_id_, highest); }
  // Throws Illegal.
  void add(Op op);
  bool try_add(const Op& op);
  [[nodiscard]] std::size_t size() const { return c_.ops.size(); }
  [[nodiscard]] std::span<const Op> ops() const { return c_.ops; }
  void repeat(u64 times) { c_.repeat = times; }
  Candidate candidate(const Op& op) { return {model, c_.ops, op}; }
  PlannedCase finish() && { return {std::move(c_), std::move(model).finish()}; }

  // The largest buffer that the device has room for, leaving as much again for the rest of the
  // case.
  [[nodiscard]] u64 room() const;
  // The largest buffer that this case should have. Small cases are cheap and so are common.
  u64 size_cap();
  Style style();
  u64 pattern_size();
  // Gives an operation that has contents a seed and a style.
  Op& with_data(Op& op, Style chosen) {
    const u64 seed = draw.seed();
    return op.has(field::seed) ? op.set(field::style, chosen).set(field::seed, seed) : op;
  }

  const Setup& setup;
  Draw draw;
  Model model;
  // Which makes the operations that are added. Going back to the main one joins the others.
  u64 thread = 0;

 private:
  Case c_;
  Id last_id_ = 0;
};

constexpr bool has_contents(Alloc alloc) { return alloc != Alloc::none && alloc != Alloc::alloc; }

}  // namespace clstress
