#pragma once

#include <cstddef>
#include <memory>
#include <unordered_map>
#include <vector>

#include "tests/faults/helpers.hpp"
#include "tests/faults/image_calls.hpp"
#include "tests/faults/program_calls.hpp"

namespace clstress::faults {

using ArgumentBytes = std::vector<std::byte>;

// Empty for a local argument and for a buffer that is set through a null pointer.
inline ArgumentBytes bytes_of(const SetArg& call) {
  const auto* first = static_cast<const std::byte*>(call.value);
  return first ? ArgumentBytes(first, first + call.size) : ArgumentBytes{};
}

// What a fault remembers about each kernel. Copies share their records.
template <class Record>
class KernelRecords {
 public:
  template <class Action>
  auto with(cl_kernel kernel, const Action& action) const {
    return records_->with([&](auto& records) { return action(records[kernel]); });
  }

  Record get(cl_kernel kernel) const {
    return with(kernel, [](const Record& record) { return record; });
  }

  // The hooks that drop records. A launch in flight hides which release is the last, so a record
  // is also dropped when its handle comes back. List these first: a fault's later hooks wrap
  // its earlier ones, so what they record about a new kernel is kept.
  Installer upkeep() const {
    return [self = *this](cl_icd_dispatch& table) {
      on_each<CreateKernel, CloneKernel>([self](auto call, auto next) {
        cl_kernel kernel = next(call);
        self.forget(kernel);
        return kernel;
      })(table);
      on_each<CreateAllKernels>([self](CreateAllKernels call, Next<CreateAllKernels> next) {
        cl_uint count = 0;
        if (!call.count_ret) call.count_ret = &count;
        const cl_int status = next(call);
        if (status != CL_SUCCESS || !call.kernels) return status;
        for (cl_kernel kernel : std::span(call.kernels, *call.count_ret)) self.forget(kernel);
        return status;
      })(table);
      on_each<ReleaseKernel>([self](ReleaseKernel call, Next<ReleaseKernel> next) {
        if (query<cl_uint>(driver.clGetKernelInfo, call.kernel, CL_KERNEL_REFERENCE_COUNT) == 1) {
          self.forget(call.kernel);
        }
        return next(call);
      })(table);
    };
  }

 private:
  void forget(cl_kernel kernel) const {
    records_->with([&](auto& records) { records.erase(kernel); });
  }

  using Records = std::unordered_map<cl_kernel, Record>;
  std::shared_ptr<Guarded<Records>> records_ = make_guarded<Records>();
};

}  // namespace clstress::faults
