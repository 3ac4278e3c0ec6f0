#include "campaign/inquiry.hpp"

#include "core/ops/fields.hpp"
#include "core/reduce/signature.hpp"

namespace clstress {
namespace {

const std::string merely_slow = "slow enough to be taken for a hang";

bool is_hang(const Failure& failure) { return failure.symptom.kind == FailureKind::hang; }

// Whether the worker stays on its case for the whole time-out.
bool stays_stuck(Worker& worker, Patience patience) {
  const u64 position = worker.page().position;
  return worker.wait(patience).kind == Response::overdue && worker.page().position == position;
}

}  // namespace

std::optional<std::string> Inquiry::as_repeat(const Incident& incident, double cost) {
  const bool has_time = seconds_ < 0.1 * context_.elapsed() && !context_.should_stop();
  return ledger_.count_repeat(incident, cost, has_time);
}

// Replays of listed bugs would take much of a short run, and tell nothing new.
bool Inquiry::is_worth_rating(const std::string& name, const Specimen& specimen) const {
  return specimen.attempts > 1 || context_.known.find(name) == nullptr;
}

std::optional<std::string> Inquiry::handle(const Incident& incident) {
  ledger_.with_summary([](Summary& summary) { ++summary.judged; });
  return investigate(triage_, ledger_.open(incident), incident, 0, nullptr);
}

void Inquiry::submit(Incident incident, double cost, std::unique_ptr<Worker> stuck) {
  ledger_.with_summary([](Summary& summary) { ++summary.judged; });
  if (as_repeat(incident, cost)) return;
  const Backlog::Likeness likeness(incident.failure.symptom, incident.suspect_call());
  const Ledger::Ticket ticket = ledger_.open(incident);
  auto work = [this, ticket, cost, own = std::move(incident),
               worker = std::move(stuck)](Triage& triage) mutable {
    // Those ahead of it may have explained it.
    if (as_repeat(own, cost)) {
      ledger_.dismiss(ticket);
      return;
    }
    const Clock::time_point start = Clock::now();
    investigate(triage, ticket, own, cost, std::move(worker));
    seconds_ += seconds_since(start);
  };
  backlog_.add(likeness, Backlog::Work(std::move(work)));
}

std::optional<std::string> Inquiry::settle_unreproduced(Triage& triage, Ledger::Ticket ticket,
                                                        const Incident& incident, double cost) {
  // If the search was cut short, the entry stays as it is.
  if (context_.is_past(shrink_allowance)) return std::nullopt;
  ledger_.note_elusive(incident.failure.symptom);
  if (incident.spoiled) {
    ledger_.withdraw(ticket, "failed only in a worker that had seen another failure");
    return std::nullopt;
  }
  std::string name = signature(incident.failure.symptom, "unreproduced");
  if (ledger_.name(ticket, name, incident, nullptr, cost)) {
    Specimen specimen{incident.original, incident.failure};
    triage.rate(specimen);
    specimen.attempts = std::max<u64>(specimen.attempts, 1000);
    ledger_.publish(ticket, specimen);
  }
  return name;
}

std::optional<std::string> Inquiry::investigate(Triage& triage, Ledger::Ticket ticket,
                                                const Incident& incident, double cost,
                                                std::unique_ptr<Worker> stuck) {
  if (cancelled || context_.is_past(shrink_allowance)) return std::nullopt;
  const Clock::time_point start = Clock::now();
  const bool thorough = !ledger_.is_elusive(incident.failure.symptom);
  std::optional<Specimen> found = triage.reproduce(incident, thorough && !stuck);
  if (!found && stuck) {
    if (!stays_stuck(*stuck, context_.full_patience())) {
      context_.slowness = context_.slowness * 2;
      ledger_.dismiss(ticket);
      return std::nullopt;
    }
    if (thorough) found = triage.reproduce(incident, true);
  }
  stuck.reset();
  if (!found) return settle_unreproduced(triage, ticket, incident, cost);

  const Specimen whole = *found;
  Specimen& specimen = *found;
  // Half a shrink has no name, and might pass a known bug off as a new one.
  const auto cut_short = [&] {
    return cancelled || (!specimen.shrunk && context_.is_past(shrink_allowance));
  };
  const auto name_now = [&] {
    // A failure in an invalid call has its name whatever else the case holds.
    const std::vector<Op>& ops = specimen.planned.c.ops;
    const u32 at = specimen.failure.op;
    const bool evident = at < ops.size() && ops[at][field::invalid] != 0;
    return specimen.shrunk || evident ? signature(specimen.failure.symptom, specimen.planned)
                                      : signature(specimen.failure.symptom, "unshrunk");
  };
  triage.shrink_and_rate(specimen, [&] {
    const std::string name = name_now();
    return !cut_short() && !is_hang(specimen.failure) && !ledger_.has(name) &&
           is_worth_rating(name, specimen);
  });
  if (cut_short()) {
    // One that was shrunk beside it may have explained it since.
    if (const std::optional<std::string> name = as_repeat(incident, cost)) {
      ledger_.dismiss(ticket);
      return name;
    }
    return std::nullopt;
  }

  std::string name = name_now();
  specimen.seconds = seconds_since(start);
  specimen.executions = triage.executions;
  if (!ledger_.name(ticket, name, incident, specimen.shrunk ? &specimen : nullptr, cost))
    return name;
  if (is_hang(specimen.failure)) {
    const std::lock_guard lock(confirmations_mutex_);
    confirmations_.push_back(
        std::async(std::launch::async, &Inquiry::confirm_hang, this, ticket, specimen, whole));
  } else {
    ledger_.publish(ticket, specimen);
  }
  return name;
}

// Shrinking had little patience. The whole time-out is mostly sleep, so the search goes on beside
// it.
void Inquiry::confirm_hang(Ledger::Ticket ticket, Specimen specimen, const Specimen& whole) {
  Triage own(context_);
  const Symptom symptom = specimen.failure.symptom;
  std::future<bool> hangs =
      std::async(std::launch::async, [&, planned = specimen.planned, repeat = specimen.attempts] {
        // A hang that is listed as known cannot be a false alarm.
        return context_.known.find(signature(symptom, planned)) != nullptr ||
               Triage(context_).run_patiently(planned, repeat).fails_with(symptom);
      });
  if (is_worth_rating(signature(symptom, specimen.planned), specimen)) own.rate(specimen);
  own.rest();
  if (hangs.get()) {
    ledger_.publish(ticket, specimen);
    return;
  }
  // A hang that comes and goes deserves a second look, and so does the case it was shrunk from.
  for (const Specimen& candidate : {specimen, whole}) {
    if (!own.run_patiently(candidate.planned, candidate.attempts).fails_with(symptom)) continue;
    ledger_.publish(ticket, candidate);
    return;
  }
  // It was only slow. The cases that were blamed on it still need their verdicts.
  context_.slowness = context_.slowness * 4;
  Inquiry second_look(context_, ledger_);
  for (Incident& suspect : ledger_.withdraw(ticket, merely_slow)) {
    const Verdict verdict = context_.is_past(shrink_allowance)
                                ? Verdict::undecided(merely_slow)
                                : own.run_patiently(suspect.original, 1);
    if (verdict.status == Verdict::passed)
      ledger_.with_summary([](Summary& summary) { ++summary.judged; });
    if (verdict.status == Verdict::inconclusive) ledger_.count_inconclusive(verdict.reason);
    if (verdict.status != Verdict::failed) continue;
    suspect.failure = verdict.failure;
    second_look.handle(suspect);
  }
  second_look.finish();
}

void Inquiry::take_up(Incident incident, const std::string& place) {
  // Of a doubtful failure only the case was kept, so it has to fail again to count.
  bool fails = !incident.spoiled;
  if (incident.spoiled) {
    const std::optional<Specimen> again = triage_.reproduce(incident, true);
    fails = again.has_value();
    if (again) incident.failure = again->failure;
  }
  const std::optional<std::string> name =
      fails ? investigate(triage_, ledger_.open(incident), incident, 0, nullptr) : std::nullopt;
  triage_.rest();
  if (!name || Folder::place_for(*name) != place) ledger_.folder()->remove(place);
}

void Inquiry::record_unshrunk(const Incident& incident, const std::string& name, bool known) {
  ledger_.with_summary([](Summary& summary) { ++summary.judged; });
  ledger_.record(incident, name, known);
}

void Inquiry::tend() {
  backlog_.check();
  const std::lock_guard lock(confirmations_mutex_);
  for (std::future<void>& confirmation : confirmations_) {
    if (confirmation.valid() && confirmation.wait_for(Seconds(0)) == std::future_status::ready)
      confirmation.get();
  }
  std::erase_if(confirmations_,
                [](const std::future<void>& confirmation) { return !confirmation.valid(); });
}

void Inquiry::finish() {
  backlog_.drain();
  triage_.rest();
  for (const std::future<void>& confirmation : confirmations_) {
    if (confirmation.valid()) confirmation.wait();
  }
  tend();
}

}  // namespace clstress
