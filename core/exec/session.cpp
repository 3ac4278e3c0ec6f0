#include "core/exec/session.hpp"

#include <cstring>

namespace clstress {
namespace {

void check(std::string_view function, cl_int status) {
  if (status != CL_SUCCESS) throw SetupError{function, status};
}

// The only way in which a driver can tell of the fate of a command that has no event.
void CL_CALLBACK on_error(const char* text, const void* /*details*/, size_t /*size*/,
                          void* shortage) {
  for (const char* code :
       {"CL_OUT_OF_RESOURCES", "CL_OUT_OF_HOST_MEMORY", "CL_MEM_OBJECT_ALLOCATION_FAILURE"}) {
    if (text != nullptr && std::strstr(text, code) != nullptr)
      *static_cast<std::atomic<bool>*>(shortage) = true;
  }
}

std::string family_source(Family family, const DeviceInfo& device) {
  if (!is_typed(family)) return kernel_source({family});
  // One program for all types: most drivers charge far more per build than per kernel.
  std::string source;
  for (std::size_t type = 0; type < element_types.size(); ++type) {
    if (device.doubles || element_types[type].arithmetic != Arithmetic::double_precision) {
      source += kernel_source({family, static_cast<u8>(type)});
    }
  }
  return source;
}

}  // namespace

Session::Session(const Device& device) : device_(device) {
  cl_int status = CL_SUCCESS;
  context_ = cl::Context(device.handle, nullptr, on_error, &shortage_, &status);
  check("clCreateContext", status);
  queue_ = cl::CommandQueue(clCreateCommandQueue(context_(), device.handle(), 0, &status));
  check("clCreateCommandQueue", status);
}

cl::Program Session::build(Family family) {
  cl_int status = CL_SUCCESS;
  if (family == Family::device_enqueue) {
    const u64 size = std::min<u64>(device_.handle.getInfo<CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE>(),
                                   device_queue_bytes);
    const std::array<cl_queue_properties, 5> properties{
        CL_QUEUE_PROPERTIES,
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        CL_QUEUE_SIZE, size, 0};
    device_queue_ = cl::DeviceCommandQueue(clCreateCommandQueueWithProperties(
        context_(), device_.handle(), properties.data(), &status));
    check("clCreateCommandQueueWithProperties", status);
  }
  cl::Program program(context_, family_source(family, device_.info), false, &status);
  check("clCreateProgramWithSource", status);
  const char* options = !is_modern(family)                ? ""
                        : device_.info.major_version == 2 ? "-cl-std=CL2.0"
                                                          : "-cl-std=CL3.0";
  status = program.build(device_.handle, options);
  if (status != CL_SUCCESS) {
    throw SetupError{"clBuildProgram", status,
                     program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.handle)};
  }
  return program;
}

const Session::Kernel& Session::kernel(KernelId id, Pulse& pulse) {
  if (const auto found = kernels_.find(id); found != kernels_.end()) return found->second;
  pulse.enter(Pulse::building);
  cl::Program& program = programs_[static_cast<std::size_t>(id.family)];
  if (program() == nullptr) program = build(id.family);
  const cl::Kernel handle(fresh_kernel(id));
  cl_int status = CL_SUCCESS;
  const u64 limit = handle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.handle, &status);
  check("clGetKernelWorkGroupInfo", status);
  pulse.enter(Pulse::running);
  return kernels_[id] = {handle, limit};
}

cl_kernel Session::fresh_kernel(KernelId id) {
  cl_int status = CL_SUCCESS;
  cl_kernel made = clCreateKernel(programs_[static_cast<std::size_t>(id.family)](),
                                  kernel_name(id).c_str(), &status);
  check("clCreateKernel", status);
  return made;
}

}  // namespace clstress
