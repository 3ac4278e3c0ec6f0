#include "props/builder.hpp"

#include "core/api/buffer/buffer.hpp"
#include "core/api/thread/thread.hpp"

namespace clstress {

void Builder::add(Op op) {
  if (thread != 0) {
    op.set_if_present(&field::thread, thread);
  } else if (model.threads.running() && op[field::thread] == 0 && !op.kind->joins_threads) {
    add(Op(op::join));
  }
  model.apply(op);
  c_.ops.push_back(std::move(op));
}

bool Builder::try_add(const Op& op) {
  try {
    add(op);
    return true;
  } catch (const Illegal&) {
    return false;
  }
}

u64 Builder::room() const {
  const DeviceInfo& device = setup.device;
  const u64 left = device[capability::global_memory] -
                   std::min(model.live_memory + staging_bytes, device[capability::global_memory]);
  return std::max<u64>(std::min(left / 2, device[capability::max_allocation]), 1);
}

u64 Builder::size_cap() {
  // The weights fall about as the cost rises, so that each class gets a like share of the time.
  constexpr std::array<u64, 7> caps{96, 1200, 18 * KiB, 280 * KiB, 2100 * KiB, 9 * MiB, 34 * MiB};
  const u64 cap = setup.max_size != 0 ? setup.max_size
                                      : caps[draw.weighted({700, 1300, 1300, 900, 130, 12, 2})];
  return std::min(cap, room());
}

u64 Builder::pattern_size() {
  return u64{1} << draw.below(setup.device.has(capability::wide_patterns) ? 8 : 7);
}

Style Builder::style() {
  constexpr std::array styles{Style::noise, Style::runs, Style::finite, Style::zeros, Style::ones};
  return styles[draw.weighted({10, 7, 1, 1, 1})];
}

}  // namespace clstress
