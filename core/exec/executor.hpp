#pragma once

#include <chrono>
#include <deque>

#include "core/exec/host_pool.hpp"
#include "core/exec/session.hpp"
#include "core/exec/verdict.hpp"
#include "core/model/plan.hpp"

namespace clstress {

inline std::string spell(cl_int status) { return symbols::status.spell(static_cast<u64>(status)); }

// How long a command behind a user event is given to run early. A search can afford to miss now
// and then; shrinking and replay cannot.
inline constexpr std::chrono::microseconds quick_hold{100};
inline constexpr std::chrono::microseconds careful_hold{2000};

// Runs plans on the real driver, in this process, and stops each at its first failure.
class Executor {
 public:
  // Throws SetupError.
  Executor(Device device, Pulse& pulse);

  Verdict run(const Plan& plan, u64 repeat, std::chrono::microseconds hold);

  [[nodiscard]] const DeviceInfo& device() const { return device_.info; }
  // Since the last call.
  u64 take_bytes_checked() { return std::exchange(bytes_checked_, 0); }

  struct CallbackRecord {
    std::atomic<u32> calls = 0;
    std::atomic<cl_int> status = 0;
    std::atomic<u64> turn = 0;
  };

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
    SlotKind kind = SlotKind::none;
    std::unique_ptr<HostBlock> block;
  };

  void run_once();
  bool abandon();
  u8* scratch(u64 size);
  u64 resolve(const Arg& arg);
  void close_gate(const step::Call& call, std::span<u64> words);
  void open_gate();
  void judge(std::string_view function, cl_int status, Defect defect = Defect::none,
             Leeway leeway = {});
  [[noreturn]] void fail(Symptom symptom, std::string where, std::string expected,
                         std::string actual, std::string_view rule, bool retire = false) const;
  [[noreturn]] void fail_without_object(std::string_view function, std::string_view object) const;
  [[nodiscard]] std::string name(Slot slot) const { return slot_names(*plan_)[slot]; }
  template <typename T>
  [[nodiscard]] T value(Slot slot) const {
    return static_cast<T>(variables_[slot].value);
  }
  cl_int status_of(Slot event);
  void fail_command(cl_int status);
  std::vector<cl_ulong> times_of(Slot event);

  // In executor.cpp.
  void perform(const step::Call& call);
  void perform(const step::ReleaseIfCreated& release);
  void perform(const step::GetKernel& get);
  void perform(const step::Allocate& allocate);
  void perform(const step::Lend& lend);
  void perform(const step::Store& store);
  void perform(const step::Pause& pause);
  void perform(const step::Urge& urge);
  void perform(const step::Hold& hold);
  // In shortage.cpp. Each ends the run as inconclusive if the driver may have run short.
  void excuse_status(std::string_view function, cl_int status, Leeway::Kind tolerated) const;
  void excuse_termination(cl_int status) const;
  void excuse_late_shortage(bool terminated) const;
  // In check_data.cpp.
  void perform(const step::Free& free);
  void perform(const step::Expect& expect);
  void perform(const step::ExpectPointer& expect);
  void perform(const step::ExpectReport& expect);
  // In check_events.cpp.
  void perform(const step::ExpectAnswer& expect);
  void perform(const step::ExpectState& expect);
  void perform(const step::Poll& poll);
  void perform(const step::ExpectTimes& expect);
  void perform(const step::ExpectCallback& expect);
  void perform(const step::ExpectNoCallback& expect);

  Device device_;
  Pulse& pulse_;
  HostPool pool_;
  // All but the shared one have seen a termination or a damaging call, and are never touched again.
  std::deque<Session> sessions_;
  Session* shared_ = nullptr;  // by case after case; null once it is given up
  Session* session_ = nullptr;
  const Plan* plan_ = nullptr;
  u32 op_ = 0;
  const Step* step_ = nullptr;  // in hand; null before the first
  u64 commands_ = 0;            // enqueued in this run
  std::chrono::microseconds hold_{};
  std::vector<Variable> variables_;
  // Not among the variables, whose user events abandon() sets.
  cl_event gate_ = nullptr;
  bool unfinished_ = false;  // the variables are those of a run that stopped early
  // Those of abandoned runs stay, since their callbacks may still come.
  std::deque<CallbackRecord> records_;
  std::size_t abandoned_records_ = 0;
  std::vector<std::unique_ptr<HostBlock>> lost_blocks_;
  // Details for the failure that is about to be thrown.
  std::string log_;
  u32 look_ = 0;
  std::vector<u8> scratch_;
  std::size_t scratch_used_ = 0;
  u64 bytes_checked_ = 0;
};

}  // namespace clstress
