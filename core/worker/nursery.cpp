#include "core/worker/nursery.hpp"

#include <dlfcn.h>
#include <sys/wait.h>

#include <filesystem>

#include "core/worker/posix.hpp"
#include "core/worker/protocol.hpp"

namespace clstress {

void run_nursery() {
  Channel channel(channel_fd);
  for (;;) {
    const pid_t worker = checked(fork(), "cannot start a worker");
    if (worker == 0) return;
    int status = 0;
    for (;;) {
      const bool changed = waitpid(worker, &status, WUNTRACED) >= 0;
      if (changed ? !WIFSTOPPED(status) : errno != EINTR) break;
      // A worker that has crashed stops itself. The supervisor would notice, but a tick later.
      if (changed) channel.send({{"stopped", true}});
    }
    channel.send({{"ended", status}});

    // Any other request was meant for the worker.
    std::optional<Json> request;
    do {
      request = channel.receive(-1);
      if (!request) _exit(0);
    } while (!request->contains("libraries"));
    for (const std::string library : request->at("libraries")) dlopen(library.c_str(), RTLD_LAZY);
    // A thread would not survive the fork. The supervisor then starts workers the slow way.
    const std::filesystem::directory_iterator threads("/proc/self/task");
    if (std::distance(begin(threads), end(threads)) > 1) _exit(0);
  }
}

}  // namespace clstress
