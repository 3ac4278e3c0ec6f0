// Kernels on shared virtual memory.
#include "core/api/kernel/typed_kernel.hpp"
#include "core/api/svm/svm.hpp"
#include "embedded/api/svm/follow.cl.hpp"

namespace clstress {
namespace {

constexpr Program follow_program{1, [](u32) { return std::string("follow"); },
                                 [](u32) { return std::string(embedded::api_svm_follow_cl); }};
constexpr Requirement wide_pointers{&capability::address_bits, Requirement::at_least,
                                    "its pointers are narrower than the host's"};

void lower_svm_kernel_store(Model& m, const Op& op) {
  launch_typed_store(m, op, shared_with_device(m, op, field::svm));
}

void lower_svm_kernel_copy(Model& m, const Op& op) {
  launch_typed_copy(m, op, shared_with_device(m, op, field::src_svm),
                    shared_with_device(m, op, field::dst_svm));
}

// The kernel finds its pointers in a buffer, so the driver learns of them only from a list.
void lower_svm_kernel_follow(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Svm& src = shared_with_device(m, op, field::src_svm);
  const Svm& dst = shared_with_device(m, op, field::dst_svm);
  const u64 size = op[field::size];
  const Region from = range_in(src, op[field::src_offset], size);
  const Region to = range_in(dst, op[field::dst_offset], size);
  Model::require(size > 0 && size <= max_work_items && &src != &dst,
                 "it copies from 1 to 2^26 bytes between two allocations");
  Model::require((src.flags & CL_MEM_WRITE_ONLY) == 0 && (dst.flags & CL_MEM_READ_ONLY) == 0,
                 "the allocation's flags forbid what the kernel does");
  command.require_not_held("it releases a kernel while a command waits for a user event");
  m.need(need::kernels);
  m.need(wide_pointers, 64);
  m.plan.work_items += size;
  command.does(Effect::copy(from, to));

  std::vector<u64> stored;
  std::vector<u64> listed;
  for (const Region& region : {to, from}) {
    const std::array<u64, 2> pointer{region.memory->slot, region.rect.begin()};
    stored.append_range(pointer);
    if (static_cast<const Svm*>(region.memory)->grain != Grain::system)
      listed.append_range(pointer);
  }
  const Slot kernel = m.slot(object::kernel);
  const Slot route = m.slot(object::buffer);
  m.emit(step::GetKernel{kernel, {&follow_program}, true, 1});
  m.call(CLSTRESS_API(clCreateBuffer),
         {Arg::context,
          {CL_MEM_COPY_HOST_PTR, symbols::mem_flags},
          2 * sizeof(void*),
          m.array(Arg::pointers, stored)},
         route);
  m.call(CLSTRESS_API(clSetKernelArg), {{Arg::slot, kernel}, 0, sizeof(cl_mem), m.slots({route})});
  if (!listed.empty()) {
    m.call(CLSTRESS_API(clSetKernelExecInfo), {{Arg::slot, kernel},
                                               {CL_KERNEL_EXEC_INFO_SVM_PTRS, symbols::name},
                                               listed.size() / 2 * sizeof(void*),
                                               m.array(Arg::pointers, listed)});
  }
  command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel),
                  {{Arg::slot, kernel}, 1, Arg::null, m.sizes({size}), m.sizes({1})});
  m.release(kernel);
  m.release(route);
}

constexpr auto svm_kernel_store_fields = recordable_fields(
    field::svm, field::offset, field::size, field::interior, field::type, field::local,
    field::local_size[0], field::arguments, field::style, field::seed);
constexpr auto svm_kernel_copy_fields = recordable_fields(
    field::src_svm, field::dst_svm, field::src_offset, field::dst_offset, field::size,
    field::interior, field::type, field::local, field::local_size[0], field::arguments);
constexpr auto svm_kernel_follow_fields =
    command_fields(field::src_svm, field::dst_svm, field::src_offset, field::dst_offset,
                   field::size, field::thread);

}  // namespace

constinit const OpKind op::svm_kernel_store = checked({.name = "svm-kernel-store",
                                                       .rank = 3480,
                                                       .fields = svm_kernel_store_fields,
                                                       .lower = lower_svm_kernel_store,
                                                       .target = {&field::svm, &field::offset},
                                                       .size = &field::size,
                                                       .element = &field::type,
                                                       .unit = element_size,
                                                       .reach = Reach::pointers});
constinit const OpKind op::svm_kernel_copy =
    checked({.name = "svm-kernel-copy",
             .rank = 3490,
             .fields = svm_kernel_copy_fields,
             .lower = lower_svm_kernel_copy,
             .source = {&field::src_svm, &field::src_offset},
             .target = {&field::dst_svm, &field::dst_offset},
             .size = &field::size,
             .element = &field::type,
             .unit = element_size,
             .reach = Reach::pointers});
constinit const OpKind op::svm_kernel_follow =
    checked({.name = "svm-kernel-follow",
             .rank = 3500,
             .fields = svm_kernel_follow_fields,
             .lower = lower_svm_kernel_follow,
             .source = {&field::src_svm, &field::src_offset},
             .target = {&field::dst_svm, &field::dst_offset},
             .size = &field::size,
             .reach = Reach::pointers});

}  // namespace clstress
