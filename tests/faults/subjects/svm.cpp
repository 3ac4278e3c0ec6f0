#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tests/faults/kernel_records.hpp"
#include "tests/faults/svm_calls.hpp"

namespace clstress::faults {
namespace {

// Where a pointer lies in its allocation.
struct SvmPlace {
  // Tells apart allocations that had the same address.
  size_t serial;
  size_t offset;
  size_t remaining;
};

// The live allocations. Copies share them.
class SvmAllocations {
 public:
  std::optional<SvmPlace> find(const void* pointer) const {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    return state_->with([&](const State& state) -> std::optional<SvmPlace> {
      const auto after = state.live.upper_bound(address);
      if (after == state.live.begin()) return std::nullopt;
      const auto& [base, allocation] = *std::prev(after);
      const size_t offset = address - base;
      if (offset >= allocation.size) return std::nullopt;
      return SvmPlace{allocation.serial, offset, allocation.size - offset};
    });
  }

  Installer upkeep() const {
    return [self = *this](cl_icd_dispatch& table) {
      on_each<SvmAlloc>([self](SvmAlloc call, Next<SvmAlloc> next) {
        void* pointer = next(call);
        if (!pointer) return pointer;
        self.state_->with([&](State& state) {
          state.live[reinterpret_cast<uintptr_t>(pointer)] = {++state.serials, call.size};
        });
        return pointer;
      })(table);
      on_each<SvmFree>([self](SvmFree call, Next<SvmFree> next) {
        self.forget(call.pointer);
        next(call);
      })(table);
      // Forgets first, because the address can come back before the call returns. A callback
      // does its own freeing.
      on_each<SvmEnqueuedFree>([self](SvmEnqueuedFree call, Next<SvmEnqueuedFree> next) {
        if (call.pointers && !call.callback) {
          for (void* pointer : std::span(call.pointers, call.count)) self.forget(pointer);
        }
        return next(call);
      })(table);
    };
  }

 private:
  struct Allocation {
    size_t serial;
    size_t size;
  };
  struct State {
    std::map<uintptr_t, Allocation> live;
    size_t serials = 0;
  };

  void forget(const void* pointer) const {
    state_->with([&](State& state) { state.live.erase(reinterpret_cast<uintptr_t>(pointer)); });
  }

  std::shared_ptr<Guarded<State>> state_ = make_guarded<State>();
};

void add_svm_download_offset_lost(Registry& faults) {
  const SvmAllocations allocations;
  faults.add(
      {"svm-download-offset-lost", Kind::WrongData, 3,
       "A non-blocking SVM memcpy, from inside an allocation, to ordinary host memory, "
       "reads from the allocation's first byte",
       /*held_out=*/true},
      allocations.upkeep(), [allocations](SvmCopy call, Next<SvmCopy> next) {
        const auto src = allocations.find(call.src);
        if (!call.blocking && src && call.size <= src->remaining && !allocations.find(call.dst)) {
          call.src = static_cast<const std::byte*>(call.src) - src->offset;
        }
        return next(call);
      });
}

void add_svm_fill_to_end_refused(Registry& faults) {
  const SvmAllocations allocations;
  faults.add({"svm-fill-to-end-refused", Kind::WrongStatus, 3,
              "An SVM fill with a pattern of 2 bytes or more, that starts inside an allocation and "
              "ends at its last byte, returns CL_INVALID_VALUE",
              /*held_out=*/true},
             allocations.upkeep(), [allocations](SvmFill call, Next<SvmFill> next) {
               const auto place = allocations.find(call.pointer);
               const bool refused = place && place->offset > 0 && call.size == place->remaining &&
                                    call.pattern_size >= 2;
               return refused ? CL_INVALID_VALUE : next(call);
             });
}

struct SvmBinding {
  SvmPlace place;
  bool launched = false;
};

using SvmBindings = std::map<cl_uint, SvmBinding>;

// Models a cache of arguments that is keyed by allocation. Only a move upwards is lost, so that
// the kernel stays within the allocation.
void add_svm_argument_offset_stale(Registry& faults) {
  const SvmAllocations allocations;
  const KernelRecords<SvmBindings> kernels;
  faults.add(
      {"svm-argument-offset-stale", Kind::WrongData, 3,
       "An SVM pointer argument keeps its old value when it is set, after a launch, to a higher "
       "address in the same allocation",
       /*held_out=*/true},
      allocations.upkeep(), kernels.upkeep(),
      [allocations, kernels](SetSvmArg call, Next<SetSvmArg> next) {
        const auto place = allocations.find(call.pointer);
        const bool cached = place && kernels.with(call.kernel, [&](const SvmBindings& bindings) {
          const auto old = bindings.find(call.index);
          return old != bindings.end() && old->second.launched &&
                 old->second.place.serial == place->serial &&
                 old->second.place.offset < place->offset;
        });
        if (cached) return CL_SUCCESS;
        const cl_int status = next(call);
        if (status != CL_SUCCESS) return status;
        kernels.with(call.kernel, [&](SvmBindings& bindings) {
          bindings.erase(call.index);
          if (place) bindings.emplace(call.index, SvmBinding{*place});
        });
        return status;
      },
      [kernels](SetArg call, Next<SetArg> next) {
        kernels.with(call.kernel, [&](SvmBindings& bindings) { bindings.erase(call.index); });
        return next(call);
      },
      on_each<Launch, Task>([kernels](auto call, auto next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS) return status;
        kernels.with(call.kernel, [](SvmBindings& bindings) {
          for (auto& [index, binding] : bindings) binding.launched = true;
        });
        return status;
      }));
}

// Models a driver that recognises SVM only by an exact match of address and size.
void add_svm_short_buffer_detached(Registry& faults) {
  const SvmAllocations allocations;
  faults.add({"svm-short-buffer-detached", Kind::WrongData, 3,
              "A USE_HOST_PTR buffer, over an SVM allocation, that is smaller than the allocation, "
              "gets a copy of the bytes as under COPY_HOST_PTR",
              /*held_out=*/true},
             allocations.upkeep(), [allocations](CreateBuffer call, Next<CreateBuffer> next) {
               constexpr cl_mem_flags kStorage =
                   CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;
               const auto place = allocations.find(call.host);
               if ((call.flags & kStorage) == CL_MEM_USE_HOST_PTR && place &&
                   call.size < place->offset + place->remaining && call.size <= place->remaining) {
                 call.flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
               }
               return next(call);
             });
}

// Models the shortcut of a device on which a map has nothing to move.
cl_int map_svm_without_waiting(SvmMap call, Next<SvmMap> next) {
  if (call.flags == CL_MAP_READ && !call.event) call.blocking = CL_FALSE;
  return next(call);
}

void CL_CALLBACK free_svm_from_stale_list(cl_command_queue queue, cl_uint count, void** pointers,
                                          void* registration) {
  const std::unique_ptr<SvmEnqueuedFree> call(static_cast<SvmEnqueuedFree*>(registration));
  std::vector<void*> stale(pointers, pointers + count);
  read_stale(stale.data(), call->pointers, count * sizeof(void*));
  call->callback(queue, count, stale.data(), call->user_data);
}

cl_int keep_svm_free_list(SvmEnqueuedFree call, Next<SvmEnqueuedFree> next) {
  if (!call.callback || call.count < 2) return next(call);
  auto* registration = new SvmEnqueuedFree(call);
  call.callback = free_svm_from_stale_list;
  call.user_data = registration;
  const cl_int status = next(call);
  if (status != CL_SUCCESS) delete registration;
  return status;
}

}  // namespace

void add_svm_faults(Registry& faults) {
  add_svm_download_offset_lost(faults);
  add_svm_fill_to_end_refused(faults);
  add_svm_argument_offset_stale(faults);
  add_svm_short_buffer_detached(faults);

  faults.add({"svm-read-map-returns-early", Kind::WrongOrder, 4,
              "A blocking SVM map, for reading only, that asks for no event, returns although "
              "earlier commands are unfinished",
              /*held_out=*/true},
             map_svm_without_waiting);

  faults.add({"svm-free-list-kept", Kind::WrongData, 3,
              "An enqueued SVM free of two or more pointers, with a callback, reads the "
              "application's array when it runs, which may have been reused by then",
              /*held_out=*/true},
             keep_svm_free_list);
}

}  // namespace clstress::faults
