#pragma once

#include <ranges>

#include "core/api/kernel/kernel.hpp"
#include "core/model/model.hpp"

namespace clstress {

// A kernel of one of the worker's own programs, which the launches of a case share.
struct StockKernel : Handle {
  static constexpr const ObjectKind& object_kind = object::kernel;
  KernelId kernel;
  bool created = false;        // for this case, which then releases it; or else it is the worker's
  std::vector<u64> arguments;  // what the case has set each to, where a launch may keep them

  // Null if the case has not launched it yet.
  static StockKernel* find(Model& m, KernelId wanted) {
    for (Handle* object : std::views::reverse(m.current)) {
      auto* earlier = Model::as<StockKernel>(object);
      if (earlier != nullptr && earlier->kernel == wanted) return earlier;
    }
    return nullptr;
  }

  // Only once the model can no longer refuse the operation.
  static StockKernel& keep(Model& m, KernelId kernel, Slot slot, bool created) {
    StockKernel* earlier = find(m, kernel);
    return earlier != nullptr ? *earlier : add(m, kernel, slot, created);
  }
  // The same, but it takes the place of an earlier one.
  static StockKernel& add(Model& m, KernelId kernel, Slot slot, bool created) {
    StockKernel& kept = m.define<StockKernel>(0, slot);
    kept.kernel = kernel;
    kept.created = created;
    return kept;
  }
};

}  // namespace clstress
