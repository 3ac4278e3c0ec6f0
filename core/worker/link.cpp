#include "core/worker/link.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <format>
#include <thread>

#include "core/case/text.hpp"
#include "core/worker/crash_trap.hpp"

namespace clstress {
namespace {

void prepare_process() {
  // The driver's own child processes must not hold the channel open.
  for (const int fd : {channel_fd, page_fd, binaries_fd}) fcntl(fd, F_SETFD, FD_CLOEXEC);
  // Crashes are expected here, by the thousand.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // A CPU driver's buffers are malloc's: without this, page faults cost more than the cases do.
  mallopt(M_MMAP_THRESHOLD, 32 * MiB);
  mallopt(M_TRIM_THRESHOLD, 128 * MiB);
  // The default slack would make each short hold half as long again.
  prctl(PR_SET_TIMERSLACK, 1000);
  // The main thread may be stuck in the driver when the supervisor dies.
  std::thread([] {
    pollfd channel{channel_fd, POLLRDHUP, 0};
    while (poll(&channel, 1, -1) <= 0) {
    }
    kill(0, SIGKILL);
  }).detach();
}

// A shortage may show later than the call that met it, so only a case that passes vouches for all
// its operations.
void count_operations(const Case& c, const Plan& plan, const Verdict& verdict, Tally& counts) {
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    if (c.ops[i].is_invalid()) continue;
    reach::OperationCount& count = counts.operation_kinds.at(op_index(*c.ops[i].kind));
    if (verdict.status == Verdict::inconclusive) {
      count.undecided += i <= verdict.failure.op ? 1 : 0;
    } else if (verdict.status == Verdict::passed || i == verdict.failure.op) {
      count.note_carried_out(plan.facts[i]);
    }
  }
}

}  // namespace

Link::Link() : page_(map_shared<Page>(page_fd)) {
  prepare_process();
  trap_crashes(page_->crash);
  channel_.send({{"pid", getpid()}});
  Json hello;
  try {
    const std::vector<Device> devices = list_devices();
    for (const Device& device : devices) hello["devices"].push_back(device.info);
    executor_.emplace(select_device(devices), page_->pulse, BinaryStore(binaries_fd));
    hello["device"] = device();
    hello["libraries"] = driver_libraries();
  } catch (const InputError& error) {
    hello["usage"] = error.what();
  } catch (const NoDevice& error) {
    hello["error"] = error.what();
  } catch (const CallFailed& error) {
    hello["error"] = std::format("the device cannot be opened: {} returned {}", error.function,
                                 symbols::status.spell(static_cast<u64>(error.status)));
  }
  channel_.send(hello);
  if (!executor_) _exit(0);
}

Json Link::next_request() {
  for (;;) {
    std::optional<Json> request = channel_.receive(-1);
    if (!request) _exit(0);
    if (request->contains("in_flight")) {
      const std::vector<char> name = request->at("in_flight");
      const std::string path(name.begin(), name.end());
      in_flight_ = map_shared<InFlight>(Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC)).get());
      reply({});
      continue;
    }
    if (!request->contains("case")) return std::move(*request);
    const auto& text = request->at("case").get_ref<const std::string&>();
    announce(request->value("token", text), 0);
    Case c = parse_case(text, "request");
    c.repeat = request->at("repeat");
    // Many short holds give a command as good a chance as a long one.
    const Plan plan = lower(c);
    const bool few = quick_hold * c.repeat < careful_hold && plan.runs_again == nullptr;
    reply(run(c, plan, request->at("property"), few ? careful_hold : quick_hold));
  }
}

void Link::reply(const Verdict& verdict, Json more) {
  if (verdict.status != Verdict::passed || verdict.retire) more["verdict"] = verdict;
  channel_.send(more);
}

void Link::announce(std::string_view text, u64 position) {
  page_->position.store(position, std::memory_order_relaxed);
  page_->journal.append(text);
  if (!in_flight_) return;
  const std::size_t size = text.copy(in_flight_->data(), in_flight_->size());
  if (announced_ > size) std::fill_n(in_flight_->data() + size, announced_ - size, '\n');
  announced_ = size;
}

Verdict Link::search(const PlannedCase& planned, std::string_view text, std::size_t property,
                     u64 position) {
  announce(text, position);
  return run(planned.c, planned.plan, property, quick_hold);
}

void Link::hand_over(std::string_view text, std::size_t property, u64 position) {
  announce(text, position);
  reply({}, {{"run_apart", property}});
}

Verdict Link::run(const Case& c, const Plan& plan, std::size_t property,
                  std::chrono::microseconds hold) {
  Tally& counts = page_->tally;
  ++counts.cases.at(property);
  counts.operations += c.ops.size();
  reach::count(c, plan, counts.reached);
  Verdict verdict;
  try {
    verdict = executor_->run(plan, c.repeat, hold);
  } catch (const InternalError&) {
    throw;
  } catch (...) {
    // A driver that throws through its C interface would end a C program too.
    std::terminate();
  }
  counts.bytes_checked += executor_->take_bytes_checked();
  if (verdict.status == Verdict::passed) ++counts.passed;
  count_operations(c, plan, verdict, counts);
  if (verdict.status == Verdict::passed && plan.exits) {
    page_->pulse.enter(Pulse::exiting);
    exit_in_order();
  }
  return verdict;
}

}  // namespace clstress
