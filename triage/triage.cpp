#include "triage/triage.hpp"

#include "core/reduce/signature.hpp"
#include "core/reduce/steering.hpp"
#include "core/schema/joined.hpp"
#include "triage/evidence.hpp"
#include "triage/reproduction.hpp"
#include "triage/shrinker.hpp"

namespace clstress {
namespace {

// What the case of an unreproduced failure is saved with.
constexpr u64 unreproduced_repeat = 1000;

TriageSetting until_it_wakes(TriageSetting setting, const Incident& incident) {
  setting.must_stop = [stop = setting.must_stop, &incident] {
    return stop() || incident.has_woken();
  };
  return setting;
}

class Triage {
 public:
  Triage(const Incident& incident, const Knowledge& knowledge, TriageSetting setting)
      : incident_(incident),
        knowledge_(knowledge),
        bugs_(knowledge.bugs),
        trials_(until_it_wakes(std::move(setting), incident)) {}

  Conclusion run() && {
    trials_.expects_hang = incident_.failure.symptom.is_stall();
    while (!trials_.out_of_time() && !follow_through()) {
      trials_.slowness *= 8;
      result_ = {};
    }
    const bool settled =
        result_.state == Conclusion::confirmed || result_.state == Conclusion::repeat;
    if (incident_.late_verdict.valid() && (!settled || incident_.has_woken()))
      hear_late_verdict(settled);
    if (result_.state == Conclusion::unreproduced) locate_hang(*result_.specimen);
    if (!result_.uncovered) keep_wrong_data();
    result_.seconds = trials_.seconds();
    result_.requests = trials_.requests;
    return std::move(result_);
  }

 private:
  // Returns false if what was shrunk as a hang is only slow.
  bool follow_through() {
    result_.specimen = reproduce(trials_, incident_, bugs_);
    if (!result_.specimen) {
      if (!trials_.out_of_time()) give_up_reproducing();
      return true;
    }
    result_.state = Conclusion::reproduced;
    Specimen& specimen = *result_.specimen;
    trials_.expects_hang = specimen.failure.symptom.is_stall();
    Specimen start = specimen;
    Evidence evidence = cut_out_suspects(trials_, start, bugs_);
    result_.uncovered = std::move(evidence.uncovered);
    // That a race's trigger is in the case is no evidence about a crash that comes at once.
    if (evidence.bug && bugs_[*evidence.bug]->flaky && start.attempts == 1 &&
        !start.failure.site.empty() && !bug_at_site(bugs_, start.failure.site))
      evidence.bug.reset();
    if (evidence.bug) {
      result_.state = Conclusion::repeat;
      result_.bug = *evidence.bug;
      if (!needs_audit(*bugs_[*evidence.bug], start)) return true;
    }
    for (u32 place = 0; Op& op : start.planned.c.ops) op.origin = ++place;
    specimen = start;

    // A crash that keeps to a site of its own must not slide into one that is on record.
    const std::string& site = start.failure.site;
    // After an invalid call, it is the call and the mistake that tell bugs apart.
    const bool after_mistake = std::ranges::any_of(start.planned.c.ops, [&](const Op& op) {
      return op.is_invalid() && op.origin <= start.failure.op + 1;
    });
    const bool own_site = !site.empty() && site == incident_.failure.site && !after_mistake &&
                          !bug_at_site(bugs_, site);
    Shrinker shrinker(trials_, bugs_, [&](const Failure& failure) {
      return own_site && bug_at_site(bugs_, failure.site).has_value();
    });
    shrinker.shrink(specimen);
    if (trials_.out_of_time()) return true;
    // Replays of a bug that is on record would take much of a short run, and tell nothing new.
    const bool on_record =
        identify(bugs_, specimen) ||
        knowledge_.is_listed(signature(specimen.failure.symptom, specimen.planned));
    if (!on_record) shrinker.rate(specimen);
    if (!evidence.bug) result_.state = Conclusion::shrunk;
    if (specimen.failure.provisional && !on_record && !wait_out(specimen))
      return trials_.out_of_time();
    result_.state = Conclusion::confirmed;
    learn_from(start, specimen, shrinker.effect());
    return true;
  }

  [[nodiscard]] bool needs_audit(const Bug& bug, const Specimen& specimen) const {
    const Failure& failure = specimen.failure;
    if (!failure.site.empty() && !bug_at_site(bugs_, failure.site)) return true;
    // The wrong bytes of a race lie anyhow.
    if (bug.flaky && specimen.attempts > 1) return knowledge_.audit;
    return knowledge_.audit || (failure.symptom.kind == FailureKind::wrong_data &&
                                !std::ranges::contains(bug.looks, failure.look));
  }

  // Shrinking had little patience. Returns whether the case stalls for the whole time-out.
  bool wait_out(Specimen& specimen) {
    trials_.setting().on_waiting();
    // A hang that comes and goes deserves a second look.
    for (int tries = specimen.attempts > 1 ? 2 : 1; tries > 0; --tries) {
      const Verdict verdict = trials_.run_patiently(specimen.planned, specimen.attempts);
      if (!verdict.fails_with(specimen.failure.symptom)) continue;
      specimen.failure = verdict.failure;
      return true;
    }
    return false;
  }

  void learn_from(const Specimen& start, const Specimen& minimal,
                  const std::optional<PlannedCase>& effect) {
    Trigger trigger = Trigger::of(minimal.planned);
    if (start.failure.symptom != minimal.failure.symptom ||
        !trigger.matches(start.planned.c, start.planned.plan)) {
      // It must not come down to all calls of one kind.
      const std::size_t enough = std::min(trigger.demands(), fewest_demands);
      trigger = Trigger::of(minimal.planned, start.planned);
      if (effect && trigger.demands() < fewest_demands)
        trigger = Trigger::of(*effect, start.planned);
      if (trigger.demands() >= enough) result_.wider_cause = {start.failure.symptom, trigger};
    }
    // If the site has changed on the way, shrinking may have gone over to another bug.
    const std::string& site = start.failure.site;
    if (!site.empty() && site != minimal.failure.site &&
        trigger.matches(start.planned.c, start.planned.plan)) {
      PlannedCase rest = defused(trigger, start.planned, trials_.setting().device);
      trials_.refresh();
      const Verdict verdict = trials_.run(rest, start.attempts);
      if (verdict.status == Verdict::failed && verdict.failure.site == site)
        result_.uncovered = Incident{std::move(rest), verdict.failure};
    }
    // One case that crashes in several places has damaged memory, and all are that bug's.
    if (!result_.uncovered && !site.empty() && site != incident_.failure.site)
      result_.other_sites = {site, incident_.failure.site};
  }

  // Next to a crash there may be wrong data, which is more serious, and which steering around the
  // crash will hide.
  void keep_wrong_data() {
    if (!trials_.wrong_data || incident_.failure.symptom.kind != FailureKind::crash ||
        trials_.out_of_time())
      return;
    PlannedCase planned = *trials_.wrong_data;
    trials_.refresh();
    const Verdict verdict = trials_.run(planned, 1);
    if (verdict.status == Verdict::failed &&
        verdict.failure.symptom.kind == FailureKind::wrong_data)
      result_.uncovered = Incident{std::move(planned), verdict.failure};
  }

  void give_up_reproducing() {
    // The stall was only slowness, since with more patience the case has passed.
    const bool was_slow = incident_.failure.provisional && trials_.slowness > 1;
    result_.state = was_slow ? Conclusion::passed : Conclusion::unreproduced;
    result_.specimen = {incident_.original, incident_.failure, unreproduced_repeat, 0,
                        trials_.executions};
    result_.specimen->planned.c.repeat = std::max(unreproduced_repeat, incident_.original.c.repeat);
  }

  // With no minimal case, only a thread that is stuck where no idle one waits tells this hang from
  // another. A lost wake-up leaves none, and so has no site.
  void locate_hang(Specimen& specimen) {
    std::vector<std::string> stuck = specimen.failure.thread_sites;
    if (stuck.empty() || trials_.run(specimen.planned, 1).status != Verdict::passed) return;
    const std::vector<std::string> idle = trials_.setting().runner.idle_thread_sites();
    std::erase_if(stuck, [&](const auto& site) { return std::ranges::contains(idle, site); });
    specimen.failure.site = joined(stuck, " & ");
  }

  // The stalled worker has the last word on its own case.
  void hear_late_verdict(bool settled) {
    trials_.setting().on_waiting();
    if (!incident_.late_verdict.get()) {
      if (result_.state > Conclusion::repeat) result_ = {};
      return;
    }
    const Verdict& late = *incident_.late_verdict.get();
    if (late.is_hang()) {
      if (result_.state == Conclusion::passed) result_.state = Conclusion::unreproduced;
      if (result_.state == Conclusion::unreproduced) result_.specimen->failure = late.failure;
      return;
    }
    if (!settled) result_ = {.state = Conclusion::passed, .no_verdict = late.reason};
    if (late.status == Verdict::failed)
      result_.uncovered = {incident_.original, late.failure, incident_.token, incident_.history};
  }

  const Incident& incident_;
  const Knowledge& knowledge_;
  const Bugs& bugs_;
  Trials trials_;
  Conclusion result_;
};

}  // namespace

Conclusion triage(const Incident& incident, const Knowledge& knowledge, TriageSetting setting) {
  return Triage(incident, knowledge, std::move(setting)).run();
}

}  // namespace clstress
