#include "core/exec/session.hpp"

#include "core/plan/capabilities.hpp"
#include "core/plan/checks.hpp"

namespace clstress {

Session::Session(const Device& device, BinaryStore binaries)
    : device_(device), binaries_(binaries) {
  direct_checks_at(device);
  cl_int status = CL_SUCCESS;
  context_ = cl::Context(device.handle, nullptr, c::note_shortage, nullptr, &status);
  c::check_status("clCreateContext", status);
  queue_ = cl::CommandQueue(clCreateCommandQueue(context_(), device.handle(), 0, &status));
  c::check_status("clCreateCommandQueue", status);
}

cl::Program Session::build(const Program& wanted) {
  if (wanted.needs_device_queue && device_queue_() == nullptr)
    device_queue_ = cl::DeviceCommandQueue(c::create_device_queue(context_()));
  std::string source;
  for (u32 kernel = 0; kernel < wanted.kernels; ++kernel) {
    if (wanted.suits == nullptr || wanted.suits(device_.info, kernel))
      source += wanted.source(kernel);
  }
  const char* options = c::build_options(wanted.opencl_c_2 ? 1 : 0);
  const bool shares = device_.info.has(capability::forgets_builds);
  std::optional<BinaryStore::Claim> claim;
  if (shares) claim.emplace(binaries_, options + source);
  const std::optional<std::string> binary =
      shares ? binaries_.find(options + source) : std::nullopt;
  if (binary) claim.reset();
  cl_int status = CL_SUCCESS;
  cl::Program program = binary ? load(*binary) : cl::Program(context_, source, false, &status);
  c::check_status("clCreateProgramWithSource", status);
  status = program.build(device_.handle, options);
  if (status != CL_SUCCESS) {
    throw CallFailed{"clBuildProgram", status,
                     program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.handle)};
  }
  if (!shares || binary) return program;
  for (const std::vector<u8>& built : program.getInfo<CL_PROGRAM_BINARIES>()) {
    if (!built.empty()) binaries_.add(options + source, std::string(built.begin(), built.end()));
  }
  return program;
}

cl::Program Session::load(const std::string& binary) {
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, {device_.handle}, {{binary.begin(), binary.end()}}, nullptr,
                      &status);
  c::check_status("clCreateProgramWithBinary", status);
  return program;
}

const Session::Kernel& Session::kernel(KernelId id, Pulse& pulse) {
  if (const auto found = kernels_.find(id); found != kernels_.end()) return found->second;
  pulse.enter(Pulse::building);
  cl::Program& program = programs_[id.program];
  if (program() == nullptr) program = build(*id.program);
  // Moved and never copied: nothing may be released while a user event holds a command.
  cl::Kernel handle(fresh_kernel(id));
  cl_int status = CL_SUCCESS;
  const u64 limit = handle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_.handle, &status);
  c::check_status("clGetKernelWorkGroupInfo", status);
  pulse.enter(Pulse::running);
  return kernels_[id] = {std::move(handle), limit};
}

cl_kernel Session::fresh_kernel(KernelId id) {
  cl_int status = CL_SUCCESS;
  cl_kernel made = clCreateKernel(programs_[id.program](), id.name().c_str(), &status);
  c::check_status("clCreateKernel", status);
  return made;
}

}  // namespace clstress
