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
  const auto built = [&](cl::Program program) {
    if (const cl_int status = clBuildProgram(program(), 0, nullptr, options, nullptr, nullptr);
        status != CL_SUCCESS) {
      throw CallFailed{"clBuildProgram", status,
                       program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl::Device(c::device, true))};
    }
    return program;
  };
  // A stored binary is for the chosen device alone.
  if (!device_.info.has(capability::forgets_builds) ||
      context_.getInfo<CL_CONTEXT_NUM_DEVICES>() > 1)
    return built(from_source(source));

  cl::Program program;
  const std::string binary = binaries_.find_or_add(options + source, [&] {
    program = built(from_source(source));
    for (const std::vector<u8>& bytes : program.getInfo<CL_PROGRAM_BINARIES>()) {
      if (!bytes.empty()) return std::string(bytes.begin(), bytes.end());
    }
    return std::string();
  });
  return program() != nullptr ? program : built(from_binary(binary));
}

cl::Program Session::from_source(const std::string& source) {
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, source, false, &status);
  c::check_status("clCreateProgramWithSource", status);
  return program;
}

cl::Program Session::from_binary(const std::string& binary) {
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
  std::size_t limit = 0;
  c::check_status("clGetKernelWorkGroupInfo",
                  clGetKernelWorkGroupInfo(handle(), c::device, CL_KERNEL_WORK_GROUP_SIZE,
                                           sizeof limit, &limit, nullptr));
  pulse.enter(Pulse::running);
  return kernels_[id] = {std::move(handle), limit};
}

cl_kernel Session::fresh_kernel(KernelId id) {
  cl_int status = CL_SUCCESS;
  cl_kernel made = clCreateKernel(programs_.at(id.program)(), id.name().c_str(), &status);
  c::check_status("clCreateKernel", status);
  return made;
}

}  // namespace clstress
