// Passes that only take operations away.
#include <bit>

#include "core/reduce/passes.hpp"

namespace clstress {

// Along with the operations that create its objects.
void pass::keep_only(Reduction& reducer, std::size_t index) {
  const std::vector<Op>& ops = reducer.best().ops;
  std::vector<bool> needed(highest_id(reducer.best()) + 1);
  Case kept;
  for (std::size_t i = index + 1; i-- > 0;) {
    bool keep = i == index;
    ops[i].each([&](const Field& field, u64 id) {
      keep |= field.type == FieldType::definition && id != 0 && needed[id];
    });
    if (!keep) continue;
    ops[i].each([&](const Field& field, u64 id) {
      if (field.type == FieldType::reference) needed[id] = true;
    });
    kept.ops.insert(kept.ops.begin(), ops[i]);
  }
  reducer.attempt_edit([&](Case& c) { c.ops = std::move(kept.ops); });
}

void pass::delete_chunks(Reduction& reducer) {
  for (std::size_t size = std::bit_floor(reducer.best().ops.size()); size > 0; size /= 2) {
    trim_large_allocations(reducer);
    // From the end, since later operations depend on earlier ones.
    for (std::size_t end = reducer.best().ops.size(); end > 0;) {
      const std::size_t count = std::min(size, end);
      const std::size_t first = end - count;
      for (const bool pass_waits_on : {false, true}) {
        if (pass_waits_on && size > 1) break;
        if (reducer.attempt_edit([&](Case& c) { erase_ops(c, first, count, pass_waits_on); }))
          break;
      }
      end = std::min(first, reducer.best().ops.size());
    }
  }
}

void pass::delete_pairs(Reduction& reducer) {
  const auto size = [&] { return reducer.best().ops.size(); };
  for (std::size_t second = 1; second < size() && size() <= short_case; ++second) {
    for (std::size_t first = 0; first < second && second < size(); ++first) {
      reducer.attempt_edit([&](Case& c) {
        erase_ops(c, second, 1, true);
        erase_ops(c, first, 1, true);
      }) ||
          // A call that blocks can stand in for a later wait.
          reducer.attempt_edit([&](Case& c) {
            c.ops[first].set_if_present(&field::blocking, true);
            erase_ops(c, second, 1, true);
          });
    }
  }
}

}  // namespace clstress
