#include "core/worker/backtrace.hpp"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <format>
#include <map>
#include <mutex>
#include <thread>

#include "core/schema/joined.hpp"
#include "core/worker/threads.hpp"

namespace clstress {
namespace {
namespace fs = std::filesystem;

constexpr std::size_t most_frames = 48;

bool is_system(std::string_view module) {
  constexpr auto starts =
      words("libc.so", "libm.so", "libpthread.so", "ld-linux", "libstdc++", "libc++", "libgcc_s",
            "libOpenCL.so", "[vdso", "libasan", "libtsan", "libubsan", "libclang_rt");
  return std::ranges::any_of(starts, [&](auto start) { return module.starts_with(start); });
}

// Without its parameters, and without the suffix that an optimiser gives a part of a function.
std::string function_name(std::string symbol) {
  symbol.resize(std::min(symbol.find_first_of(".@"), symbol.size()));
  const std::unique_ptr<char, decltype(&free)> demangled(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      free);
  if (!demangled) return symbol;
  std::string name = demangled.get();
  int depth = 0;
  for (std::size_t i = name.rfind(')') + 1; i-- > 0;) {
    depth += name[i] == ')' ? 1 : name[i] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

// Each unit is asked in turn, since Clang does not write the index that libdw would use.
std::string source_line(Dwfl_Module* module, Dwarf_Addr address) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) != 1) continue;
    Dwarf_Line* row = dwarf_getsrc_die(unit, address - bias);
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    int line = 0;
    if (file != nullptr && dwarf_lineno(row, &line) == 0) return std::format("{}:{}", file, line);
  }
  return {};
}

Frame describe(Dwfl* process, Dwarf_Addr address, const fs::path& program) {
  Dwfl_Module* module = dwfl_addrmodule(process, address);
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  const char* file =
      dwfl_module_info(module, nullptr, &start, &end, nullptr, nullptr, nullptr, nullptr);
  if (file == nullptr || address >= end) return {};

  // Shrinking a crash unwinds the same stack many times, and reading debugging information is slow.
  static std::mutex mutex;
  static std::map<std::pair<std::string, u64>, Frame> cache;
  const std::lock_guard lock(mutex);
  const auto [place, fresh] = cache.try_emplace({file, address - start});
  Frame& frame = place->second;
  if (!fresh) return frame;

  // libdw puts the process's number in the name of the kernel's shared object.
  const std::string name =
      std::string_view(file).starts_with("[vdso") ? "[vdso]" : fs::path(file).filename();
  frame.owner = file == program ? Frame::ours : is_system(name) ? Frame::system : Frame::driver;
  if (frame.owner == Frame::driver && !name.starts_with("lib") &&
      std::string_view(file).contains("cache/"))
    frame.owner = Frame::kernel;
  frame.module = name.substr(0, name.find(".so") == name.npos ? name.npos : name.find(".so") + 3);
  frame.offset = address - start;
  if (frame.owner == Frame::ours) return frame;
  GElf_Off within = 0;
  GElf_Sym symbol{};
  const char* found =
      dwfl_module_addrinfo(module, address, &within, &symbol, nullptr, nullptr, nullptr);
  if (found != nullptr && within < symbol.st_size) frame.function = function_name(found);
  if (frame.owner == Frame::driver) frame.source = source_line(module, address);
  return frame;
}

int collect_address(Dwfl_Frame* frame, void* data) {
  auto& addresses = *static_cast<std::vector<Dwarf_Addr>*>(data);
  Dwarf_Addr address = 0;
  bool interrupted = false;
  if (!dwfl_frame_pc(frame, &address, &interrupted)) return DWARF_CB_ABORT;
  // What lies above an interrupted frame is a signal handler.
  if (interrupted) addresses.clear();
  // Any other address is that of the instruction after a call, which may be on another line.
  addresses.push_back(interrupted ? address : address - 1);
  return addresses.size() < most_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

std::vector<ThreadState> stop(pid_t process) {
  constexpr int most_milliseconds = 200;
  kill(process, SIGSTOP);
  std::vector<ThreadState> threads = thread_states(process);
  for (int i = 0; i < most_milliseconds && !std::ranges::all_of(threads, &ThreadState::is_stopped);
       ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    threads = thread_states(process);
  }
  return threads;
}

std::string format_frames(std::span<const Frame> frames) {
  if (frames.empty()) return "no frames: ptrace is not allowed, or it is stuck in the kernel\n";
  std::string text;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Frame& frame = frames[i];
    // How clstress came to make the call tells a driver's developer nothing.
    if (frame.owner == Frame::ours &&
        !std::ranges::contains(frames.subspan(i), Frame::driver, &Frame::owner))
      return text + std::format("#{} clstress\n", i);
    const std::string place = frame.module.empty()
                                  ? "generated code"
                                  : std::format("{}+{:#x}", frame.module, frame.offset);
    text += std::format("#{} {}{}{}\n", i, frame.function, frame.function.empty() ? "" : " at ",
                        frame.source.empty() ? place : frame.source);
  }
  return text;
}

}  // namespace

std::vector<Stack> unwind(pid_t process, pid_t thread) {
  static constexpr Dwfl_Callbacks callbacks{dwfl_linux_proc_find_elf, dwfl_standard_find_debuginfo,
                                            nullptr, nullptr};
  const std::vector<ThreadState> threads = stop(process);
  std::error_code gone;
  const fs::path program = fs::read_symlink(std::format("/proc/{}/exe", process), gone);
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&callbacks), dwfl_end);
  const bool attached = session && dwfl_linux_proc_report(session.get(), process) == 0 &&
                        dwfl_report_end(session.get(), nullptr, nullptr) == 0 &&
                        dwfl_linux_proc_attach(session.get(), process, false) == 0;
  std::vector<Stack> stacks;
  for (const ThreadState& each : threads) {
    if (thread != 0 && each.id != thread) continue;
    std::vector<Dwarf_Addr> addresses;
    // Attaching to a thread that cannot stop would wait for ever.
    if (attached && each.is_stopped())
      dwfl_getthread_frames(session.get(), each.id, collect_address, &addresses);
    Stack& stack = stacks.emplace_back(Stack{each.id, {}});
    for (const Dwarf_Addr address : addresses)
      stack.frames.push_back(describe(session.get(), address, program));
  }
  return stacks;
}

std::string format_stacks(std::span<const Stack> stacks) {
  if (stacks.size() == 1) return format_frames(stacks.front().frames);
  std::vector<std::pair<std::string, std::vector<pid_t>>> groups;
  for (const Stack& stack : stacks) {
    std::string frames = format_frames(stack.frames);
    auto group = std::ranges::find_if(groups, [&](const auto& g) { return g.first == frames; });
    if (group == groups.end())
      group = groups.emplace(group, std::move(frames), std::vector<pid_t>());
    group->second.push_back(stack.thread);
  }
  std::string text;
  for (const auto& [frames, threads] : groups) {
    text += std::format("thread{} {}:\n{}", threads.size() > 1 ? "s" : "", joined(threads, ", "),
                        frames);
  }
  return text;
}

}  // namespace clstress
