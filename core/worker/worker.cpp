#include "core/worker/worker.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "core/case/text.hpp"
#include "core/worker/diagnosis.hpp"

namespace clstress {
namespace {

constexpr std::size_t log_tail = 2000;
// A case that is still running after this many ticks may be about to take the machine down.
constexpr int ticks_before_sync = 5;

// Above the numbers that the worker's copies get, so that one dup2 cannot undo another.
Descriptor high(int fd, const std::string& what) {
  const Descriptor low(checked(fd, what));
  return Descriptor(checked(fcntl(fd, F_DUPFD_CLOEXEC, page_fd + 1), what));
}

Descriptor memory_file(std::size_t size) {
  Descriptor file = high(memfd_create("clstress", MFD_CLOEXEC), "cannot create shared memory");
  checked(ftruncate(file.get(), static_cast<off_t>(size)), "cannot size shared memory");
  return file;
}

std::vector<char*> pointers(std::vector<std::string>& strings) {
  std::vector<char*> list;
  list.reserve(strings.size() + 1);
  for (std::string& text : strings) list.push_back(text.data());
  list.push_back(nullptr);
  return list;
}

std::string read_at(int fd, off_t offset, std::size_t size) {
  std::string text(size, '\0');
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(pread(fd, text.data(), size, offset), 0)));
  return text;
}

}  // namespace

Worker::Worker(Launch launch) : launch_(std::move(launch)), log_(memory_file(0)) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()),
          "cannot create a socket");
  socket_ = Descriptor(ends[0]);
  channel_ = Channel(socket_.get());
  const Descriptor far_end = high(ends[1], "cannot create a socket");
  const Descriptor page = memory_file(sizeof(Page));
  page_ = map_shared<Page>(page.get());
  fcntl(log_.get(), F_SETFL, O_APPEND);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, log_.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log_.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, far_end.get(), channel_fd);
  posix_spawn_file_actions_adddup2(&files, page.get(), page_fd);
  // In a group of its own, Ctrl-C does not reach it, and one kill takes the driver's children too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> environment{fmt::format("{}={}", device_variable, launch_.device)};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    environment.emplace_back(*variable);
  }
  const int error = posix_spawn(&pid_, launch_.command.front().c_str(), &files, &attributes,
                                pointers(launch_.command).data(), pointers(environment).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + launch_.command[0]);
  }
  watchdog_.emplace(pid_, page_->pulse);
}

Worker::~Worker() { reap(); }

int Worker::reap() {
  if (pid_ == 0) return 0;
  const pid_t pid = std::exchange(pid_, 0);
  kill(-pid, SIGKILL);
  // A process that is stuck in a kernel driver may never die, and must not take the run with it.
  int status = SIGKILL;
  const Clock::time_point start = Clock::now();
  while (waitpid(pid, &status, WNOHANG) == 0 && seconds_since(start) < 2) usleep(200);
  return status;
}

const Json& Worker::hello() {
  if (hello_.is_null()) {
    Response response = wait(Patience::full(0));
    if (response.kind != Response::replied) {
      throw DeviceUnavailable(fmt::format(
          "the driver {} while starting\n{}",
          response.kind == Response::died ? describe_exit(response.wait_status) : "hung", log()));
    }
    hello_ = std::move(response.reply);
    serving_ = hello_.at("pid");
    watchdog_.emplace(serving_, page_->pulse);
  }
  return hello_;
}

std::vector<DeviceInfo> Worker::all_devices() {
  if (!hello().contains("devices")) throw DeviceUnavailable(hello().at("error"));
  return hello().at("devices");
}

const DeviceInfo& Worker::device() {
  if (!device_) {
    if (hello().contains("usage")) throw InputError(hello().at("usage"));
    if (hello().contains("error")) throw DeviceUnavailable(hello().at("error"));
    device_ = hello().at("device").get<DeviceInfo>();
  }
  return *device_;
}

void Worker::record_in(const std::filesystem::path& file) {
  device();
  in_flight_ =
      Descriptor(checked(open(file.c_str(), O_RDONLY | O_CLOEXEC), "cannot open " + file.string()));
  // Not as JSON text, which cannot hold every file name.
  const std::string& name = file.native();
  ask({{"in_flight", std::vector<char>(name.begin(), name.end())}}, Patience::full(0));
}

bool Worker::restart() {
  if (!device_ || pid_ == 0 || serving_ == pid_) return false;
  if (!wait_status_) kill(serving_, SIGKILL);
  constexpr int patience_ms = 2000;
  while (!wait_status_) {
    const std::optional<Json> message = channel_.receive(patience_ms);
    if (!message) return false;
    if (message->contains("ended")) wait_status_ = message->at("ended");
  }
  std::construct_at(page_.get());
  channel_.send({{"libraries", hello_.at("libraries")}});
  wait_status_.reset();
  device_.reset();
  hello_ = {};
  return true;
}

Response Worker::ask(const Json& request, Patience patience) {
  device();
  if (lseek(log_.get(), 0, SEEK_END) > 0) checked(ftruncate(log_.get(), 0), "cannot clear a log");
  channel_.send(request);
  watchdog_->reset();
  return wait(patience);
}

Response Worker::wait(Patience patience) {
  u64 beats = 0;
  for (int stalled = 0;;) {
    if (wait_status_) return {.kind = Response::died, .wait_status = *wait_status_};
    std::optional<Json> reply = channel_.receive(Watchdog::tick.count());
    if (reply && !reply->contains("ended")) return {Response::replied, std::move(*reply)};
    if (reply || channel_.closed()) {
      wait_status_ = reply ? reply->at("ended").get<int>() : reap();
      continue;
    }
    if (*launch_.cancel) throw Cancelled{};
    if (watchdog_->expired(patience, device_ && device_->simulator)) return {Response::overdue};
    const u64 before = std::exchange(beats, page_->pulse.beats);
    stalled = before == beats ? stalled + 1 : 0;
    if (stalled == ticks_before_sync) fdatasync(in_flight_.get());
  }
}

Verdict Worker::verdict(const Response& response, const Plan& plan) const {
  Verdict result;
  if (response.kind == Response::overdue) {
    result = diagnose_hang(page_->pulse, plan);
  } else if (response.kind == Response::died) {
    result = diagnose_death(response.wait_status, page_->pulse, plan, log());
  } else if (response.reply.contains("verdict")) {
    result = response.reply.at("verdict");
  }
  if (result.status == Verdict::failed && result.failure.log.empty()) result.failure.log = log();
  return result;
}

std::string Worker::in_flight() const { return read_at(in_flight_.get(), 0, sizeof(InFlight)); }

std::string Worker::log() const {
  const off_t size = lseek(log_.get(), 0, SEEK_END);
  return read_at(log_.get(), std::max<off_t>(size - static_cast<off_t>(log_tail), 0), log_tail);
}

u64 Worker::resident_bytes() const {
  u64 total = 0;
  u64 resident = 0;
  std::ifstream(fmt::format("/proc/{}/statm", serving_)) >> total >> resident;
  return resident * static_cast<u64>(getpagesize());
}

}  // namespace clstress
