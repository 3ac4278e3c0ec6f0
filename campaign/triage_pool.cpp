#include "campaign/triage_pool.hpp"

#include <bit>

#include "core/reduce/signature.hpp"

namespace clstress {
namespace {

bool is_silent_corruption(const Incident& incident) {
  return incident.failure.symptom.kind == FailureKind::wrong_data &&
         !has_invalid_call(incident.original.c);
}

std::string symptom_of(const Incident& incident) { return signature(incident.failure.symptom, ""); }

}  // namespace

bool are_alike(const Failure& a, const Failure& b) {
  return a.symptom == b.symptom && a.site == b.site;
}

TriagePool::TriagePool(const Context& context, Store& store, Tasks& tasks)
    : context_(context),
      store_(store),
      tasks_(tasks),
      slots_(std::clamp<std::size_t>(std::thread::hardware_concurrency() / 4, 2,
                                     4 * context.options.jobs)) {}

bool TriagePool::can_start(const Incident& incident, double now) const {
  // The first of a kind may explain those behind it, but one that is slow must not hold them up.
  // A shrink takes a few dozen workers.
  const double head_start = std::max(3.0, 40 * context_.start_up_seconds);
  // A rare race can take minutes, and gives its slot up, or the search would wait for it.
  const double slow = 3 * head_start;
  std::size_t busy = 0;
  std::size_t in_slots = 0;
  std::size_t same_symptom = 0;
  bool corruption_in_hand = false;
  for (const Job& job : jobs_) {
    const bool ahead =
        job.waiting ? job.incident->failure.symptom.is_stall() : now < job.started + head_start;
    if (ahead && are_alike(job.incident->failure, incident.failure) &&
        now < job.started + head_start + context_.options.timeout)
      return false;
    busy += job.waiting ? 0 : 1;
    in_slots += !job.waiting && now < job.started + slow ? 1 : 0;
    corruption_in_hand |= is_silent_corruption(*job.incident);
    same_symptom +=
        !job.waiting && job.incident->failure.symptom == incident.failure.symptom ? 1 : 0;
  }
  // The most serious kind never waits for lesser ones.
  return (in_slots < slots_ && busy < 2 * slots_ &&
          same_symptom < std::max<std::size_t>(2, slots_ / 2)) ||
         (is_silent_corruption(incident) && !corruption_in_hand);
}

void TriagePool::schedule() {
  // Most stalls are slowness, and end by themselves.
  constexpr double grace_for_stall = 0.2;
  constexpr double idle_seconds = 10;
  const double now = context_.elapsed();
  if (!jobs_.empty()) last_busy_ = now;
  if (now > last_busy_ + idle_seconds) idle_runners_.clear();
  if (stopping_ || cancelled) return;

  std::vector<std::pair<Store::Ticket, const Store::Pending*>> ready;
  for (const auto& [ticket, pending] : store_.pending()) {
    const bool too_soon = pending.incident->late_verdict.valid() && !pending.has_suspect &&
                          now < pending.finding.found_after + grace_for_stall;
    if (!pending.given_up && !too_soon && !std::ranges::contains(jobs_, ticket, &Job::ticket))
      ready.emplace_back(ticket, &pending);
  }
  // After wrong data, symptoms take turns in order of severity: a flood of crashes must not keep
  // the search tripping over a lesser bug. Likely repeats and short cases are soonest out of the
  // way.
  std::ranges::sort(ready, {}, [&](const auto& each) {
    const Incident& incident = *each.second->incident;
    return std::tuple(!is_silent_corruption(incident), has_invalid_call(incident.original.c),
                      started_[symptom_of(incident)] > 0, incident.failure.symptom.kind,
                      !each.second->has_suspect, incident.original.c.ops.size(), each.first);
  });
  for (const auto& [ticket, pending] : ready) {
    const Incident& incident = *pending->incident;
    if (!incident.has_woken() && !can_start(incident, now)) continue;
    const u64 count = incident.has_woken() ? 0 : ++started_[symptom_of(incident)];
    const bool audit = auditing_ && !incident.failure.symptom.is_stall() && count >= 8 &&
                       std::has_single_bit(count);
    start(ticket, pending->incident, audit);
  }
  if (!audits_.empty() && !std::ranges::contains(jobs_, 0, &Job::ticket) &&
      can_start(*audits_.front(), now)) {
    start(0, audits_.front(), true);
    audits_.pop_front();
  }
}

void TriagePool::start(Store::Ticket ticket, std::shared_ptr<const Incident> incident, bool audit) {
  if (idle_runners_.empty())
    idle_runners_.push_back(std::make_shared<Runner>(self_launch(context_.options)));
  std::shared_ptr<Runner> runner = std::move(idle_runners_.back());
  idle_runners_.pop_back();
  const auto job = jobs_.insert(jobs_.end(), {ticket, incident, context_.elapsed()});
  const Knowledge knowledge{
      store_.bugs(),
      [this](const std::string& name) { return context_.known.excusing(name) != nullptr; }, audit};
  const TriageSetting setting{
      *runner,
      context_.device,
      context_.options.timeout,
      [this] { return context_.elapsed(); },
      [this, ticket] { return cancelled || stopping_ || (ticket == 0 && !auditing_); },
      [this, job] { tasks_.call([&] { job->waiting = true; }); }};
  tasks_.start(
      [=, this] {
        Conclusion conclusion = triage(*incident, knowledge, setting);
        tasks_.call([&] { store_.conclude(ticket, *incident, std::move(conclusion)); });
      },
      [=, this] {
        jobs_.erase(job);
        if (idle_runners_.size() <= slots_) idle_runners_.push_back(runner);
      });
}

void TriagePool::offer_audit(std::size_t bug, std::shared_ptr<const Incident> incident) {
  constexpr std::size_t most_waiting = 8;
  const u64 count = ++audits_offered_[bug];
  if (auditing_ && audits_.size() < most_waiting && (count <= 4 || std::has_single_bit(count)))
    audits_.push_back(std::move(incident));
}

void TriagePool::end_audits() {
  auditing_ = false;
  audits_.clear();
}

}  // namespace clstress
