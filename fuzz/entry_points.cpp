// libFuzzer's entry points, for the targets that run a driver.
#include <csignal>
#include <print>

#include "core/worker/nursery.hpp"
#include "fuzz/harness.hpp"

namespace {

using clstress::u8;

// Never destroyed: drivers do not expect calls from a global destructor.
clstress::Harness* harness = nullptr;

std::string_view text(const u8* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  try {
    const bool supervised = *argc > 1 && (*argv)[1] == clstress::worker_flag;
    if (supervised) {
      // The sanitizer runtime that comes with libFuzzer would turn these into a plain exit.
      for (const int fault : {SIGSEGV, SIGBUS, SIGFPE}) std::signal(fault, SIG_DFL);
      clstress::run_nursery();
    }
    harness = new clstress::Harness(supervised);
    return 0;
  } catch (const clstress::CallFailed& error) {
    std::println(stderr, "clstress: the device cannot be opened: status {}", error.status);
  } catch (const std::exception& error) {
    std::println(stderr, "clstress: {}", error.what());
  }
  std::_Exit(3);
}

extern "C" int LLVMFuzzerTestOneInput(const u8* data, std::size_t size) {
  return harness->test(text(data, size)) ? 0 : -1;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(u8* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  return harness->mutate(text(data, size), std::nullopt, {data, max_size}, seed);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const u8* first, std::size_t first_size,
                                                 const u8* second, std::size_t second_size, u8* out,
                                                 std::size_t max_size, unsigned seed) {
  return harness->mutate(text(first, first_size), text(second, second_size), {out, max_size}, seed);
}
