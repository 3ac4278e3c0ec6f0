#pragma once

#include <chrono>
#include <deque>
#include <list>
#include <mutex>

#include "core/case/case.hpp"
#include "core/exec/host_pool.hpp"
#include "core/exec/session.hpp"
#include "core/exec/verdict.hpp"
#include "core/plan/checks.hpp"

namespace clstress {

inline std::string spell(cl_int status) { return symbols::status.spell(static_cast<u64>(status)); }

// How long a command behind a user event is given to run early. A search can afford to miss now
// and then; shrinking and replay cannot.
inline constexpr std::chrono::microseconds quick_hold{100};
inline constexpr std::chrono::microseconds careful_hold{2000};

// Runs plans on the real driver, in this process, and stops each at its first failure.
class Executor {
 public:
  // Throws CallFailed.
  Executor(Device device, Pulse& pulse, BinaryStore binaries = BinaryStore());

  Verdict run(const Plan& plan, u64 repeat, std::chrono::microseconds hold);

  [[nodiscard]] const DeviceInfo& device() const { return device_.info; }
  // Since the last call.
  u64 take_bytes_checked() { return bytes_checked_.exchange(0); }

 private:
  // Thrown to end a run.
  struct Stop {
    Verdict verdict;
  };
  struct Variable {
    void* value = nullptr;
    int references = 0;
    bool unset = false;       // a user event whose status is still to be set
    bool of_command = false;  // a command's event
    const ObjectKind* kind = nullptr;
    std::unique_ptr<HostBlock> block;
  };

  // What each host thread has for itself.
  struct Cursor {
    u32 op = 0;
    const Step* step = nullptr;  // in hand; null before the first
    // Details for the failure that is about to be thrown.
    std::string log;
    u32 look = 0;
    bool saw_termination = false;
    std::unique_ptr<u8[]> scratch =
        std::make_unique_for_overwrite<u8[]>((2 * max_wait_list + 1024) * sizeof(u64));
    std::size_t scratch_used = 0;
  };

  void run_once();
  void take_step(u32 index);
  void run_steps();
  void enter(Session& session);
  void go_home();
  bool abandon();
  [[nodiscard]] u8* address(Slot pointer, u64 packed, const Pitches& pitches) const;
  u8* scratch(u64 size);
  u8* in_scratch(const void* bytes, u64 size);
  u64 resolve(const Arg& arg);
  std::array<u64, max_arguments> resolve(std::span<const Arg> args);
  void close_gate(const step::Call& call, std::span<u64> words);
  void open_gate();
  void judge(std::string_view function, cl_int status, const Mistake& mistake = mistake::none,
             Leeway leeway = {}, const Function* records = nullptr);
  [[noreturn]] void fail(Symptom symptom, std::string where, std::string expected,
                         std::string actual, std::string_view rule, bool retire = false) const;
  [[nodiscard]] std::string name(Slot slot) const { return slot_names(*plan_)[slot]; }
  template <typename T>
  [[nodiscard]] T value(Slot slot) const {
    return static_cast<T>(variables_[slot].value);
  }

  // In executor.cpp.
  void perform(const step::Call& call);
  void perform(const step::Check& check);
  void perform(const step::AwaitCallback& await);
  void perform(const step::ReleaseIfCreated& created);
  void perform(const step::GetKernel& get);
  void perform(const step::Allocate& allocate);
  void perform(const step::Protect& protect);
  void perform(const step::Lend& lend);
  void perform(const step::Store& store);
  void perform(const step::Pause& pause);
  void perform(const step::Urge& urge);
  void perform(const step::Hold& hold);
  void perform(const step::Enter& own);
  void perform(const step::Leave& leave);
  void perform(const step::UseDevice& use);
  // In host_threads.cpp.
  void perform(const step::Join& join);
  void run_thread(std::span<const u32> steps);
  // In shortage.cpp. Each ends the run as inconclusive if the driver may have run short.
  void excuse_status(std::string_view function, cl_int status, bool is_shortage) const;
  void excuse_termination(cl_int status) const;
  void excuse_late_shortage(bool terminated) const;
  // In check_data.cpp.
  void perform(const step::Free& free);
  void perform(const step::Expect& expect);

  Device device_;
  Pulse& pulse_;
  BinaryStore binaries_;
  HostPool pool_;
  // Those that have seen a termination or a damaging call stay, and are never touched again.
  std::list<Session> sessions_;
  Session* shared_ = nullptr;   // by case after case; null once it is given up
  Session* home_ = nullptr;     // the one that the run began in; null once it is left
  Session* session_ = nullptr;  // in use; null between leaving one and entering another
  const Plan* plan_ = nullptr;
  static thread_local Cursor cursor_;
  std::mutex bookkeeping_;         // for the pool, the structs and the counts of references
  std::atomic<u64> commands_ = 0;  // enqueued in this run
  std::chrono::microseconds hold_{};
  std::vector<Variable> variables_;
  // Not among the variables, whose user events abandon() sets.
  cl_event gate_ = nullptr;
  bool unfinished_ = false;  // the variables are those of a run that stopped early
  // Those of abandoned runs stay, since their callbacks may still come.
  std::deque<c::callback> records_;
  std::size_t abandoned_records_ = 0;
  struct alignas(16) Struct {
    std::array<u8, Layout::max_size> bytes{};
  };
  std::deque<Struct> structs_;
  std::size_t abandoned_structs_ = 0;
  std::vector<std::unique_ptr<HostBlock>> lost_blocks_;
  std::atomic<u64> bytes_checked_ = 0;
};

}  // namespace clstress
