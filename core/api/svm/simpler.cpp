#include "core/api/svm/simpler.hpp"

#include "core/api/event/event.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/svm/svm.hpp"

namespace clstress {
namespace {

using KindPair = std::pair<const OpKind*, const OpKind*>;
constexpr auto on_buffers = std::to_array<KindPair>({
    {&op::svm, &op::buffer},
    {&op::svm_buffer, &op::sub_buffer},
    {&op::svm_fill, &op::fill},
    {&op::svm_write, &op::write},
    {&op::svm_store, &op::write},
    {&op::svm_read, &op::read},
    {&op::svm_load, &op::read},
    {&op::svm_copy, &op::copy},
    {&op::svm_map, &op::map},
    {&op::svm_migrate, &op::migrate},
    {&op::svm_free, &op::marker},
    {&op::svm_kernel_store, &op::kernel_store},
    {&op::svm_kernel_copy, &op::kernel_copy},
    {&op::svm_kernel_follow, &op::kernel_copy},
});

}  // namespace

void pass::use_buffers(Reduction& reducer) {
  if (!std::ranges::contains(reducer.best().ops, &op::svm, &Op::kind)) return;
  reducer.attempt_edit([](Case& c) {
    for (u64 seed = 0; Op& op : c.ops) {
      const auto found = std::ranges::find(on_buffers, op.kind, &KindPair::first);
      if (found == on_buffers.end()) continue;
      const Id created = created_by(op);
      op = recast(op, *found->second);
      if (created != 0) op.values[0] = created;
      // No two may hold the same bytes, or a copy that went astray would not show.
      if (op.is(op::buffer)) op.set(field::seed, c.ops.size() + seed++);
    }
    std::erase_if(c.ops,
                  [](const Op& op) { return op.is(op::svm_release) || op.is(op::query_svm); });
  });
}

}  // namespace clstress
