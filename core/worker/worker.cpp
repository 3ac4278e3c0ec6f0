#include "core/worker/worker.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <format>
#include <fstream>

#include "core/case/text.hpp"
#include "core/exec/device.hpp"
#include "core/worker/diagnosis.hpp"
#include "core/worker/site.hpp"

namespace clstress {
namespace {

constexpr std::size_t log_tail = 2000;
// A driver that logs every call would fill the memory in a night.
constexpr u64 log_kept_between_requests = MiB;
constexpr u64 longest_output = 64 * MiB;
// A case that is still running after this many ticks may be about to take the machine down.
constexpr int ticks_before_sync = 5;

// Above the numbers that the worker's copies get, so that one dup2 cannot undo another.
Descriptor high(int fd, const std::string& what) {
  const Descriptor low(checked(fd, what));
  return Descriptor(checked(fcntl(fd, F_DUPFD_CLOEXEC, binaries_fd + 1), what));
}

Descriptor memory_file(std::size_t size) {
  Descriptor file = high(memfd_create("clstress", MFD_CLOEXEC), "cannot create shared memory");
  checked(ftruncate(file.get(), static_cast<off_t>(size)), "cannot size shared memory");
  return file;
}

// One for all workers. It ends with the command, so no binary outlives the driver that made it.
int binaries_file() {
  static const Descriptor file = memory_file(0);
  checked(fcntl(file.get(), F_SETFL, O_APPEND), "cannot share binaries");
  return file.get();
}

std::vector<char*> pointers(std::vector<std::string>& strings) {
  std::vector<char*> list;
  list.reserve(strings.size() + 1);
  for (std::string& text : strings) list.push_back(text.data());
  list.push_back(nullptr);
  return list;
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
  posix_spawn_file_actions_adddup2(&files, binaries_file(), binaries_fd);
  // In a group of its own, Ctrl-C does not reach it, and one kill takes the driver's children too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> environment;
  environment.reserve(device_variables.size());
  for (std::size_t i = 0; i < device_variables.size(); ++i) {
    environment.push_back(std::format("{}={}", device_variables[i],
                                      i < launch_.devices.size() ? launch_.devices[i] : ""));
  }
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

const Json& Worker::hello(const std::stop_token& stop) {
  // A worker says who it is before it calls the driver, and then what it has found.
  while (hello_.is_null()) {
    Response response = wait(Patience::start_up(launch_.start_up_seconds), stop);
    if (response.kind == Response::overdue && serving_ != 0) stacks_ = unwind(serving_, 0);
    if (response.kind != Response::replied) {
      throw DeviceUnavailable(
          std::format("the driver {} while starting\n{}{}",
                      response.kind == Response::died
                          ? describe_exit(response.wait_status)
                          : std::format("hung for {:g}s (a longer --timeout allows more)",
                                        launch_.start_up_seconds),
                      format_stacks(stacks_), log()));
    }
    if (response.reply.contains("pid")) {
      serving_ = response.reply.at("pid");
      watchdog_.emplace(serving_, page_->pulse);
    } else {
      hello_ = std::move(response.reply);
      start_up_seconds_ = seconds_since(started_);
    }
  }
  return hello_;
}

std::vector<DeviceInfo> Worker::all_devices() {
  if (!hello().contains("devices")) throw DeviceUnavailable(hello().at("error"));
  return hello().at("devices");
}

const DeviceInfo& Worker::device(const std::stop_token& stop) {
  if (!device_) {
    if (hello(stop).contains("usage")) throw InputError(hello().at("usage"));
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
  page_->reset();
  checked(ftruncate(log_.get(), 0), "cannot clear a log");
  channel_.send({{"libraries", hello_.at("libraries")}});
  started_ = Clock::now();
  serving_ = 0;
  request_start_ = 0;
  wait_status_.reset();
  crash_status_.reset();
  stacks_.clear();
  device_.reset();
  hello_ = {};
  watchdog_.emplace(pid_, page_->pulse);
  return true;
}

Response Worker::ask(const Json& request, Patience patience) {
  device();
  request_start_ = lseek(log_.get(), 0, SEEK_END);
  // What a worker printed as it crashed between two requests belongs to that crash.
  if (page_->crash.thread != 0) request_start_ = 0;
  if (static_cast<u64>(request_start_) > log_kept_between_requests)
    checked(ftruncate(log_.get(), request_start_ = 0), "cannot clear a log");
  channel_.send(request);
  watchdog_->reset();
  return wait(patience);
}

void Worker::take_crash() {
  crash_status_ = page_->crash.wait_status;
  stacks_ = unwind(serving_, page_->crash.thread);
  kill(serving_, SIGKILL);
  if (stacks_.empty() || !WIFEXITED(*crash_status_)) return;
  // Above the caller of exit() are only the C library and our own trap.
  std::vector<Frame>& frames = stacks_.front().frames;
  frames.erase(frames.begin(), std::ranges::find(frames, Frame::driver, &Frame::owner));
}

Response Worker::wait(Patience patience, const std::stop_token& stop) {
  u64 beats = 0;
  for (int stalled = 0;;) {
    if (crash_status_ || wait_status_)
      return {.kind = Response::died,
              .wait_status = crash_status_ ? *crash_status_ : *wait_status_};
    std::optional<Json> reply = channel_.receive(Watchdog::tick.count());
    if (channel_.closed() || (reply && reply->contains("ended"))) {
      wait_status_ = reply ? reply->at("ended").get<int>() : reap();
      if (page_->crash.thread != 0) crash_status_ = page_->crash.wait_status;
      continue;
    }
    if (serving_ != 0 && page_->crash.thread != 0) {
      take_crash();
      continue;
    }
    if (reply && !reply->contains("stopped")) return {Response::replied, std::move(*reply)};
    if (*launch_.cancel || stop.stop_requested()) throw Cancelled{};
    if (watchdog_->expired(patience, device_ && device_->has(capability::simulator)))
      return {Response::overdue};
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
  if (result.status != Verdict::failed) return result;
  // These calls tidy up after an earlier failure, and the model has not vouched for them.
  if (response.kind != Response::replied && page_->pulse.phase == Pulse::clearing_up) {
    result = Verdict::undecided("the driver failed while an earlier case was cleared away");
    result.retire = true;
    return result;
  }
  Failure& failure = result.failure;
  failure.output = output_from(0, longest_output) + failure.log;
  if (failure.log.empty()) failure.log = log();
  failure.step = page_->pulse.step;
  failure.backtrace = format_stacks(stacks_);
  if (response.kind == Response::overdue) failure.thread_sites = thread_sites(stacks_, serving_);
  if (response.kind == Response::died) {
    failure.site = crash_site(stacks_.empty() ? std::span<const Frame>() : stacks_.front().frames,
                              failure.log);
  }
  return result;
}

Verdict Worker::final_verdict(const Response& response, const Plan& plan) {
  if (response.kind == Response::overdue) stacks_ = unwind(serving_, 0);
  return verdict(response, plan);
}

std::vector<std::string> Worker::stop_for_thread_sites() const {
  return thread_sites(unwind(serving_, 0), serving_);
}

std::string Worker::output_from(off_t start, u64 most) const {
  const off_t end = lseek(log_.get(), 0, SEEK_END);
  std::string text(std::min<u64>(std::max<off_t>(end - start, 0), most), '\0');
  const auto size = static_cast<off_t>(text.size());
  text.resize(std::max<ssize_t>(pread(log_.get(), text.data(), text.size(), end - size), 0));
  return text;
}

std::string Worker::log() const { return output_from(request_start_, log_tail); }

u64 Worker::resident_bytes() const {
  u64 total = 0;
  u64 resident = 0;
  std::ifstream(std::format("/proc/{}/statm", serving_)) >> total >> resident;
  return resident * static_cast<u64>(getpagesize());
}

}  // namespace clstress
