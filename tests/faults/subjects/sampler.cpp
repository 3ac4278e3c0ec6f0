#include <cstring>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tests/faults/helpers.hpp"
#include "tests/faults/image_calls.hpp"

namespace clstress::faults {
namespace {

struct SamplerModes {
  cl_bool normalized = CL_FALSE;
  cl_addressing_mode addressing = CL_ADDRESS_NONE;
  cl_filter_mode filter = 0;
};

SamplerModes modes_of(cl_sampler sampler) {
  return {query<cl_bool>(driver.clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS),
          query<cl_addressing_mode>(driver.clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE),
          query<cl_filter_mode>(driver.clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE)};
}

struct SamplerSlot {
  cl_sampler bound = nullptr;
  // What the argument's latest launch sampled with.
  SamplerModes cached;
};

using SamplerSlots = std::map<cl_uint, SamplerSlot>;

// Any release forgets its object, last reference or not, so no handle kept here can dangle.
struct SamplerBindings {
  // Nothing else tells a sampler argument from another value of the same size.
  std::unordered_set<cl_sampler> live;
  std::unordered_map<cl_kernel, SamplerSlots> kernels;

  void bind(const SetArg& call) {
    cl_sampler sampler = nullptr;
    if (call.value && call.size == sizeof sampler)
      std::memcpy(&sampler, call.value, sizeof sampler);
    if (live.contains(sampler)) {
      kernels[call.kernel][call.index].bound = sampler;
    } else if (kernels.contains(call.kernel)) {
      kernels[call.kernel].erase(call.index);
    }
  }

  void forget(cl_sampler sampler) {
    live.erase(sampler);
    for (auto& [kernel, slots] : kernels) {
      for (auto& [index, slot] : slots) {
        if (slot.bound == sampler) slot.bound = nullptr;
      }
    }
  }

  // Brings the cache up to date, and returns the arguments for which that wrongly changed nothing.
  SamplerSlots refresh(cl_kernel kernel) {
    SamplerSlots stale;
    if (!kernels.contains(kernel)) return stale;
    for (auto& [index, slot] : kernels[kernel]) {
      if (!slot.bound) continue;
      const SamplerModes wanted = modes_of(slot.bound);
      // Keeping CL_ADDRESS_NONE could send the kernel out of bounds.
      if (slot.cached.addressing == CL_ADDRESS_NONE || slot.cached.filter != wanted.filter ||
          slot.cached.normalized != wanted.normalized) {
        slot.cached = wanted;
      }
      if (slot.cached.addressing != wanted.addressing) stale[index] = slot;
    }
    return stale;
  }
};

void CL_CALLBACK release_stand_in(cl_event /*event*/, cl_int /*status*/, void* sampler) {
  driver.clReleaseSampler(static_cast<cl_sampler>(sampler));
}

// The application may have released the earlier sampler, so a stand-in has its modes for one
// launch.
cl_int launch_with_stale_samplers(Launch call, Next<Launch> next, const SamplerSlots& stale) {
  const auto context = query<cl_context>(driver.clGetKernelInfo, call.kernel, CL_KERNEL_CONTEXT);
  std::vector<cl_sampler> stand_ins;
  for (const auto& [index, slot] : stale) {
    cl_sampler sampler = call_driver(CreateSampler{
        context, slot.cached.normalized, slot.cached.addressing, slot.cached.filter, nullptr});
    if (!sampler) continue;
    stand_ins.push_back(sampler);
    call_driver(SetArg{call.kernel, index, sizeof sampler, &sampler});
  }
  cl_event hidden = nullptr;
  if (!call.event) call.event = &hidden;
  const cl_int status = next(call);
  for (const auto& [index, slot] : stale) {
    call_driver(SetArg{call.kernel, index, sizeof slot.bound, &slot.bound});
  }
  for (cl_sampler sampler : stand_ins) {
    if (status == CL_SUCCESS) {
      driver.clSetEventCallback(*call.event, CL_COMPLETE, release_stand_in, sampler);
    } else {
      driver.clReleaseSampler(sampler);
    }
  }
  if (hidden) release_when_finished(hidden);
  return status;
}

}  // namespace

void add_sampler_faults(Registry& faults) {
  const auto bindings = make_guarded<SamplerBindings>();
  faults.add(
      {"sampler-rebind-keeps-addressing", Kind::WrongData, 3,
       "When a kernel is launched again with a sampler that differs only in its addressing mode, "
       "it keeps the earlier mode, unless that is CL_ADDRESS_NONE",
       /*held_out=*/true},
      on_each<CreateSampler, CreateSamplerWithProperties>([bindings](auto call, auto next) {
        cl_sampler sampler = next(call);
        if (sampler) bindings->with([&](SamplerBindings& state) { state.live.insert(sampler); });
        return sampler;
      }),
      [bindings](ReleaseSampler call, Next<ReleaseSampler> next) {
        bindings->with([&](SamplerBindings& state) { state.forget(call.sampler); });
        return next(call);
      },
      [bindings](ReleaseKernel call, Next<ReleaseKernel> next) {
        bindings->with([&](SamplerBindings& state) { state.kernels.erase(call.kernel); });
        return next(call);
      },
      [bindings](SetArg call, Next<SetArg> next) {
        const cl_int status = next(call);
        if (status == CL_SUCCESS) bindings->with([&](SamplerBindings& state) { state.bind(call); });
        return status;
      },
      [bindings](Launch call, Next<Launch> next) {
        const SamplerSlots stale =
            bindings->with([&](SamplerBindings& state) { return state.refresh(call.kernel); });
        return stale.empty() ? next(call) : launch_with_stale_samplers(call, next, stale);
      });
}

}  // namespace clstress::faults
