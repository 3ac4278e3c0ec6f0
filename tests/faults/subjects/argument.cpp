#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "tests/faults/kernel_records.hpp"

namespace clstress::faults {
namespace {

using ArgumentValues = std::map<cl_uint, ArgumentBytes>;

void bind_values(cl_kernel kernel, const ArgumentValues& values) {
  for (const auto& [index, bytes] : values) {
    driver.clSetKernelArg(kernel, index, bytes.size(), bytes.data());
  }
}

void add_clone_truncates(Registry& faults) {
  static constexpr size_t kInlineBytes = 16;
  const KernelRecords<ArgumentValues> wide;
  faults.add(
      {"argument-clone-wide-value-cut", Kind::WrongData, 3,
       "A clone that inherits a by-value argument of more than 16 bytes, and does not set "
       "it again, sees zeros after the first 16",
       /*held_out=*/true},
      wide.upkeep(),
      [wide](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS && call.value && call.size > kInlineBytes) {
          wide.with(call.kernel, [&](auto& values) { values[call.index] = bytes_of(call); });
        }
        return status;
      },
      [wide](CloneKernel call, Next<CloneKernel> next) {
        cl_kernel clone = next(call);
        if (!clone) return clone;
        ArgumentValues values = wide.get(call.kernel);
        for (auto& [index, bytes] : values) {
          std::fill(bytes.begin() + kInlineBytes, bytes.end(), std::byte{});
        }
        bind_values(clone, values);
        return clone;
      });
}

struct BufferSlot {
  cl_mem bound = nullptr;
  cl_mem launched = nullptr;
  // Tells the launched buffer from a later one with the same handle.
  size_t launched_serial = 0;
};

struct BufferSerials {
  std::unordered_map<cl_mem, size_t> unreleased;
  size_t latest = 0;
};

// Only buffers that the application has not released count, so the fault never binds a dead one.
void add_null_keeps_buffer(Registry& faults) {
  const KernelRecords<std::map<cl_uint, BufferSlot>> slots;
  const auto serials = make_guarded<BufferSerials>();
  const auto serial_of = [serials](cl_mem buffer) {
    return serials->with([&](const BufferSerials& all) {
      const auto found = all.unreleased.find(buffer);
      return found == all.unreleased.end() ? size_t{0} : found->second;
    });
  };
  faults.add(
      {"argument-null-keeps-buffer", Kind::WrongData, 3,
       "A buffer argument set to NULL after a launch still points to that launch's buffer in the "
       "next one, if the buffer has not been released",
       /*held_out=*/true},
      slots.upkeep(), on_each<CreateBuffer, CreateSubBuffer>([serials](auto call, auto next) {
        cl_mem buffer = next(call);
        if (buffer) serials->with([&](auto& all) { all.unreleased[buffer] = ++all.latest; });
        return buffer;
      }),
      [serials](ReleaseBuffer call, Next<ReleaseBuffer> next) {
        serials->with([&](BufferSerials& all) { all.unreleased.erase(call.buffer); });
        return next(call);
      },
      [slots](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS || call.size != sizeof(cl_mem)) return status;
        cl_mem buffer = nullptr;
        if (call.value) std::memcpy(&buffer, call.value, sizeof buffer);
        slots.with(call.kernel, [&](auto& all) { all[call.index].bound = buffer; });
        return status;
      },
      on_each<Launch, Task>([slots, serial_of](auto call, auto next) {
        auto stale = slots.get(call.kernel);
        std::erase_if(stale, [&](const auto& entry) {
          const BufferSlot& slot = entry.second;
          return slot.bound || slot.launched_serial == 0 ||
                 slot.launched_serial != serial_of(slot.launched);
        });
        for (const auto& [index, slot] : stale) {
          driver.clSetKernelArg(call.kernel, index, sizeof(cl_mem), &slot.launched);
        }
        const cl_int status = next(call);
        for (const auto& [index, slot] : stale) {
          driver.clSetKernelArg(call.kernel, index, sizeof(cl_mem), &slot.bound);
        }
        if (status != CL_SUCCESS) return status;
        slots.with(call.kernel, [&](auto& all) {
          for (auto& [index, slot] : all) slot = {slot.bound, slot.bound, serial_of(slot.bound)};
        });
        return status;
      }));
}

struct ArgumentBlock {
  ArgumentValues current;
  ArgumentValues launched;
  cl_command_queue queue = nullptr;
  // The user event that holds the last launch back, with a reference of its own.
  std::shared_ptr<_cl_event> gate;
};

std::shared_ptr<_cl_event> hold_first_gate(std::span<const cl_event> events) {
  const auto gate = std::ranges::find_if(events, is_unset_user_event);
  if (gate == events.end()) return nullptr;
  driver.clRetainEvent(*gate);
  return {*gate, driver.clReleaseEvent};
}

// Values of a handle's size are left alone, because an old handle may be dead.
void add_busy_block_reused(Registry& faults) {
  const KernelRecords<ArgumentBlock> blocks;
  faults.add(
      {"argument-busy-block-reused", Kind::WrongData, 4,
       "While a kernel's last launch waits directly on a user event, a launch of it on "
       "another queue gets the earlier values of by-value arguments that are not 8 bytes",
       /*held_out=*/true},
      blocks.upkeep(),
      [blocks](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS && call.value && call.size != sizeof(cl_mem)) {
          blocks.with(call.kernel,
                      [&](auto& block) { block.current[call.index] = bytes_of(call); });
        }
        return status;
      },
      [blocks](Launch call, Next<Launch> next) {
        const ArgumentBlock last = blocks.get(call.kernel);
        const bool busy =
            last.gate && last.queue != call.queue && is_unset_user_event(last.gate.get());
        if (busy) bind_values(call.kernel, last.launched);
        const cl_int status = next(call);
        if (busy) bind_values(call.kernel, last.current);
        if (status != CL_SUCCESS) return status;
        const auto gate = hold_first_gate(awaited(call));
        blocks.with(call.kernel, [&](ArgumentBlock& block) {
          block = {last.current, last.current, call.queue, gate};
        });
        return status;
      });
}

void add_local_size_stale(Registry& faults) {
  const KernelRecords<std::optional<cl_ulong>> launched;
  faults.add(
      {"argument-local-size-stale", Kind::WrongStatus, 3,
       "CL_KERNEL_LOCAL_MEM_SIZE of a kernel that has been launched ignores growth of its "
       "local arguments since that launch",
       /*held_out=*/true},
      launched.upkeep(),
      [launched](Launch call, Next<Launch> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS) return status;
        const auto device =
            query<cl_device_id>(driver.clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE);
        cl_ulong size = 0;
        if (driver.clGetKernelWorkGroupInfo(call.kernel, device, CL_KERNEL_LOCAL_MEM_SIZE,
                                            sizeof size, &size, nullptr) == CL_SUCCESS) {
          launched.with(call.kernel, [&](auto& last) { last = size; });
        }
        return status;
      },
      [launched](GetWorkGroupInfo call, Next<GetWorkGroupInfo> next) {
        return edit_answer<cl_ulong>(call, next, CL_KERNEL_LOCAL_MEM_SIZE, [&](cl_ulong size) {
          return std::min(size, launched.get(call.kernel).value_or(size));
        });
      });
}

void add_batch_size_unchecked(Registry& faults) {
  const KernelRecords<bool> unchecked;
  faults.add(
      {"argument-batch-size-unchecked", Kind::WrongStatus, 3,
       "A kernel from clCreateKernelsInProgram, other than the first, ignores an argument "
       "of the wrong size without returning CL_INVALID_ARG_SIZE",
       /*held_out=*/true},
      unchecked.upkeep(),
      [unchecked](CreateAllKernels call, Next<CreateAllKernels> next) {
        cl_uint count = 0;
        if (!call.count_ret) call.count_ret = &count;
        const cl_int status = next(call);
        if (status != CL_SUCCESS || !call.kernels) return status;
        for (cl_uint index = 1; index < *call.count_ret; ++index) {
          unchecked.with(call.kernels[index], [](bool& flag) { flag = true; });
        }
        return status;
      },
      [unchecked](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        return status == CL_INVALID_ARG_SIZE && unchecked.get(call.kernel) ? CL_SUCCESS : status;
      });
}

}  // namespace

void add_argument_faults(Registry& faults) {
  add_clone_truncates(faults);
  add_null_keeps_buffer(faults);
  add_busy_block_reused(faults);
  add_local_size_stale(faults);
  add_batch_size_unchecked(faults);
}

}  // namespace clstress::faults
