// The floor for a typed property: the driver calls of the same cases, and a memcmp of each read.
// The cases are made before the clock starts, and no data is generated, guarded or overwritten.
//
// usage: clstress-bare-loop PROPERTY,... SEED CASES MIN_SIZE MAX_SIZE
//        clstress-bare-loop PROPERTY,... SEED    (the sweep)
#include <malloc.h>

#include <chrono>
#include <cstring>
#include <print>
#include <sstream>

#include "campaign/options.hpp"
#include "core/exec/session.hpp"

namespace clstress {
namespace {

class BareLoop {
 public:
  BareLoop(const Device& device, u64 largest)
      : session_(device, BinaryStore()),
        memory_(arrays, std::vector<u8>(largest + 16 * KiB)),
        expected_(largest + KiB) {}

  void run(const Plan& plan) {
    values_.assign(plan.slots.size(), nullptr);
    values_[main_queue_slot] = session_.queue();
    in_use_.fill(0);
    for (const Step& step : plan.steps) {
      if (const auto* call = std::get_if<step::Call>(&step.action)) {
        invoke(plan, *call);
      } else if (const auto* get = std::get_if<step::GetKernel>(&step.action)) {
        values_[get->slot] = session_.kernel(get->kernel, pulse_).handle();
      } else if (const auto* allocate = std::get_if<step::Allocate>(&step.action)) {
        const auto free = static_cast<std::size_t>(std::ranges::find(in_use_, 0) - in_use_.begin());
        in_use_.at(free) = allocate->host;
        u8* start = memory_[free].data();
        values_[allocate->host] =
            start + -reinterpret_cast<u64>(start) % (4 * KiB) + allocate->skew;
      } else if (const auto* store = std::get_if<step::Store>(&step.action)) {
        if (plan.slots[store->pointer].kind != &object::mapping) continue;
        std::memset(static_cast<u8*>(values_[store->pointer]) + store->piece.begin, 0,
                    store->piece.size);
      } else if (const auto* done = std::get_if<step::Free>(&step.action)) {
        std::ranges::replace(in_use_, done->host, 0);
      } else if (const auto* expect = std::get_if<step::Expect>(&step.action)) {
        for (const Piece& piece : plan.pieces_of(*expect)) compare(values_[expect->pointer], piece);
      }
    }
  }

  u64 bytes_compared = 0;

 private:
  static constexpr std::size_t arrays = 6;

  // All data is zeros, so the comparison runs to the end.
  void compare(const void* bytes, const Piece& piece) {
    if (std::memcmp(static_cast<const u8*>(bytes) + piece.begin, expected_.data(), piece.size) !=
        0) {
      throw std::runtime_error("the data is wrong");
    }
    bytes_compared += piece.size;
  }

  void invoke(const Plan& plan, const step::Call& call) {
    std::array<u64, 16> words{};
    std::array<u64, 16> handles{};
    for (std::size_t i = 0; const Arg& arg : plan.args_of(call)) {
      const void* pointer = nullptr;
      if (arg.kind == Arg::context) pointer = session_.context();
      if (arg.kind == Arg::slot) pointer = values_[arg.index];
      if (arg.kind == Arg::slot_out) pointer = static_cast<void*>(&values_[arg.index]);
      if (arg.kind == Arg::sizes) pointer = plan.words_of(arg).data();
      if (arg.kind == Arg::bytes) pointer = expected_.data();
      if (arg.kind == Arg::slots) {
        handles[i] = reinterpret_cast<u64>(values_[plan.words_of(arg).front()]);
        pointer = &handles[i];
      }
      words[i++] = arg.kind == Arg::number ? arg.value : reinterpret_cast<u64>(pointer);
    }
    if (call.function->invoke(words.data(), values_[call.result]) != CL_SUCCESS) {
      throw std::runtime_error(std::string(call.function->name) + " failed");
    }
  }

  Session session_;
  Pulse pulse_;
  std::vector<std::vector<u8>> memory_;
  std::vector<u8> expected_;
  std::array<Slot, arrays> in_use_{};
  std::vector<void*> values_;
};

}  // namespace
}  // namespace clstress

int main(int argc, char** argv) {
  using namespace clstress;
  if (argc != 3 && argc != 6) return 2;
  const bool sweep = argc == 3;
  // As in a worker.
  mallopt(M_MMAP_THRESHOLD, 32 * MiB);
  mallopt(M_TRIM_THRESHOLD, 128 * MiB);
  const Device device = list_devices().front();
  Recipe recipe{{}, std::stoull(argv[2]), sweep ? default_elements : 0};
  std::istringstream names(argv[1]);
  for (std::string name; std::getline(names, name, ',');)
    recipe.properties.push_back(property_index(name));
  if (!sweep)
    std::tie(recipe.min_size, recipe.max_size) =
        std::pair(std::stoull(argv[4]), std::stoull(argv[5]));
  Source source(recipe, device.info);
  std::vector<Plan> plans(sweep ? source.size() : std::stoull(argv[3]));
  for (u64 i = 0; i < plans.size(); ++i) plans[i] = source.make(i).plan;

  BareLoop loop(device, sweep ? 128 * default_elements : recipe.max_size);
  // The kernels are built before the clock starts.
  loop.run(plans.front());
  loop.bytes_compared = 0;
  const auto start = std::chrono::steady_clock::now();
  for (const Plan& plan : plans) loop.run(plan);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::println("{{\"seconds\": {}, \"bytes_checked\": {}}}", seconds.count(), loop.bytes_compared);
}
