#pragma once

#include <random>

#include "core/api/event/event.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/reduce/signature.hpp"
#include "triage/triage.hpp"

namespace clstress {

// Semicolons stand for line ends.
inline PlannedCase case_from(std::string lines) {
  std::ranges::replace(lines, ';', '\n');
  return parse_planned("clcase 1\n" + lines, "test");
}

inline Failure failure_of(FailureKind kind, const char* detail, const char* site = "") {
  Failure failure;
  failure.symptom = {kind, detail};
  failure.site = site;
  return failure;
}
inline Failure wrong_data() { return failure_of(FailureKind::wrong_data, "contents"); }
inline Failure segfault(const char* site) {
  return failure_of(FailureKind::crash, "SIGSEGV", site);
}
inline Failure hang() { return failure_of(FailureKind::hang, "stuck"); }

inline Bug bug_from(const std::string& minimal, const Failure& failure) {
  const PlannedCase planned = case_from(minimal);
  Bug bug{signature(failure.symptom, planned)};
  bug.add_variant(bug.name, planned);
  bug.add_site(failure.site);
  bug.looks = {failure.look};
  return bug;
}

// Stands in for the workers and the clock. Each run of a case takes a millisecond.
class ScriptedDriver : public CaseRunner {
 public:
  struct Fault {
    std::function<bool(const Op&)> strikes;
    Failure failure;
    u64 one_in = 1;
    // A stall that ends after this long is only slowness.
    double seconds = HUGE_VAL;
    u64 met = 0;
  };

  Verdict run(const Case& c, const Plan& plan, u64 repeat, Patience patience) override {
    Verdict verdict;
    while (verdict.executions < repeat && verdict.status == Verdict::passed) {
      ++verdict.executions;
      now += 0.001 + seconds_per_byte * static_cast<double>(plan.work);
      run_once(c, patience, verdict);
    }
    ++requests;
    return verdict;
  }
  void refresh() override {}
  [[nodiscard]] bool is_spoiled() const override { return false; }
  std::vector<std::string> idle_thread_sites() override { return {"idle"}; }

  // The failure as a search would see it at operation `at`.
  static Incident seen(const std::string& lines, Failure failure, u32 at) {
    failure.op = failure.step = at;
    return {case_from(lines), std::move(failure)};
  }
  Conclusion triage(const Incident& incident, const std::vector<Bug>& bugs = {}) {
    Knowledge knowledge;
    for (const Bug& bug : bugs) knowledge.bugs.push_back(std::make_shared<const Bug>(bug));
    return triage(incident, knowledge);
  }
  Conclusion triage(const Incident& incident, const Knowledge& knowledge) {
    return clstress::triage(
        incident, knowledge,
        {*this, {}, timeout, [this] { return now; }, [this] { return now > deadline; }});
  }

  static constexpr double timeout = 5;
  std::vector<Fault> faults;
  double now = 0;
  double seconds_per_byte = 0;
  double deadline = HUGE_VAL;
  u64 requests = 0;
  // With this, a fault strikes by chance and not in turn.
  std::optional<std::mt19937_64> dice;

 private:
  void run_once(const Case& c, Patience patience, Verdict& verdict) {
    for (u32 i = 0; i < c.ops.size(); ++i) {
      for (Fault& fault : faults) {
        if (!fault.strikes(c.ops[i]) || (dice ? (*dice)() : ++fault.met) % fault.one_in != 0)
          continue;
        const bool stalls = fault.failure.symptom.is_stall();
        if (stalls) now += std::min(fault.seconds, patience.seconds);
        if (stalls && fault.seconds < patience.seconds) continue;
        verdict.status = Verdict::failed;
        verdict.failure = fault.failure;
        verdict.failure.op = verdict.failure.step = i;
        verdict.retire = stalls || fault.failure.symptom.kind == FailureKind::crash;
        return;
      }
    }
  }
};

inline bool is_wide_fill(const Op& op) { return op.is(op::fill) && op[field::pattern] == 16; }
inline bool is_write(const Op& op) { return op.is(op::write); }
inline const std::string wide_fill = "buffer id=b size=16;fill buffer=b size=16 pattern=16";
// A write at operation 1, and a wide fill at 2.
inline const std::string write_and_fill =
    "buffer id=b size=99;write buffer=b offset=3 size=9;fill buffer=b offset=32 size=64 pattern=16;"
    "marker";

}  // namespace clstress
