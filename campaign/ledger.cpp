#include "campaign/ledger.hpp"

#include <fmt/format.h>

#include "core/case/text.hpp"
#include "core/reduce/signature.hpp"
#include "reports/prose.hpp"
#include "reports/reproducer.hpp"

namespace clstress {
namespace {

constexpr std::size_t max_findings = 1000;
constexpr std::size_t max_samples = 240;

}  // namespace

Ledger::Ledger(Context& context, Summary summary, std::optional<Folder> folder)
    : context_(context), folder_(std::move(folder)), summary_(std::move(summary)) {
  for (Finding& finding : std::exchange(summary_.findings, {})) {
    finding.known |= context_.known.find(finding.signature) != nullptr;
    entries_.push_back({.state = Entry::published, .finding = finding, .name = finding.signature});
  }
}

void Ledger::collect(Tally& tally, const std::function<void()>& also) {
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < max_properties; ++i) {
    summary_.cases += tally.cases[i];
    if (i >= properties().size() || tally.cases[i] + tally.unsupported[i] == 0) continue;
    PropertyCount& count = summary_.properties[std::string(properties()[i].name)];
    count.cases += tally.cases[i];
    count.unsupported += tally.unsupported[i];
  }
  summary_.judged += tally.passed;
  summary_.operations += tally.operations;
  summary_.bytes_checked += tally.bytes_checked;
  summary_.steered += tally.steered;
  std::ranges::transform(summary_.reached, tally.reached, summary_.reached.begin(), std::plus());
  tally = {};
  if (also) also();
}

void Ledger::count_inconclusive(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  ++summary_.inconclusive;
  ++summary_.inconclusive_reasons[reason];
}

void Ledger::fill(Finding& finding, const PlannedCase& planned, const Failure& failure) const {
  finding.failure = failure;
  finding.operations = planned.c.ops.size();
  finding.repeat = planned.c.repeat;
  std::vector<Fact> facts = failure_facts(failure);
  facts.insert(facts.begin(),
               {{"signature", finding.signature}, {"driver", driver_label(context_.device)}});
  finding.case_text = format_case(planned.c);
  finding.reproducer_text =
      reproducer(planned, "Found by clstress " CLSTRESS_VERSION ".\n" + fact_lines(facts),
                 context_.device.platform);
}

Ledger::Ticket Ledger::open(const Incident& incident) {
  const Symptom& symptom = incident.failure.symptom;
  Entry entry{
      .state = Entry::pending, .finding = {}, .original_text = format_case(incident.original.c)};
  entry.precaution = incident.suspect_call();
  Finding& finding = entry.finding;
  finding.signature = signature(symptom, "unshrunk");
  finding.token = incident.token;
  finding.drivers[driver_label(context_.device)] = 1;
  finding.found_after = context_.elapsed();
  fill(finding, incident.original, incident.failure);
  {
    const std::lock_guard lock(mutex_);
    finding.found_after_cases = summary_.cases;

    finding.folder =
        fmt::format("findings/unshrunk-{:.0f}-{}", context_.earlier_seconds * 1000, ++opened_);
    const bool familiar =
        context_.known.may_cover(symptom) || std::ranges::any_of(entries_, [&](const Entry& other) {
          return other.finding.failure.symptom == symptom;
        });
    if (familiar || incident.spoiled || symptom.kind == FailureKind::hang)
      entry.state = Entry::doubtful;
  }
  if (folder_) folder_->write_finding(finding, entry.original_text);
  const bool urgent = entry.state == Entry::pending;
  Ticket ticket = with_summary([&](Summary&) {
    ++detour_version_;
    return &entries_.emplace_back(std::move(entry));
  });
  if (urgent) write_summary();
  return ticket;
}

void Ledger::dismiss(Ticket ticket) {
  const std::string place = ticket->finding.folder;
  const bool listed = ticket->state == Entry::pending;
  with_summary([&](Summary&) {
    entries_.remove_if([&](const Entry& entry) { return &entry == ticket; });
    ++detour_version_;
  });
  // The summary on disk must never name a folder that is gone.
  if (listed) write_summary();
  if (folder_) folder_->remove(place);
}

bool Ledger::name(Ticket ticket, const std::string& name, const Incident& incident,
                  const Specimen* specimen, double cost) {
  std::unique_lock lock(mutex_);
  const auto existing = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.name == name && &entry != ticket; });
  const bool full = entries_.size() > max_findings;
  Entry& entry = existing != entries_.end() ? *existing : *ticket;
  learn(entry, incident, specimen);
  if (&entry == ticket) {
    if (full)
      throw TooManyFindings(fmt::format("stopped at the limit of {} findings", max_findings));
    entry.name = name;
    entry.precaution.reset();
    ++detour_version_;
    entry.suspects.push_back(incident);
    entry.cost = cost;
    entry.last_repeat = context_.elapsed();
    entry.one_in = cost > 0.01 ? 1024 : 1;

    return true;
  }
  note_repeat(entry, incident, cost);
  lock.unlock();
  dismiss(ticket);
  return false;
}

void Ledger::publish(Ticket ticket, const Specimen& specimen) {
  Finding finding = with_summary([&](Summary&) { return ticket->finding; });
  const std::string draft = finding.folder;
  finding.signature = ticket->name;
  finding.known |= context_.known.find(finding.signature) != nullptr;
  finding.shrunk = specimen.shrunk;
  finding.shrink_executions = specimen.executions;
  finding.shrink_seconds = specimen.seconds;
  finding.replays_failed = specimen.replays_failed;
  finding.replays_tried = specimen.replays_tried;
  finding.folder = folder_ ? Folder::place_for(finding.signature) : "";
  PlannedCase planned = specimen.planned;
  planned.c.repeat = specimen.attempts;
  fill(finding, planned, specimen.failure);
  if (folder_) folder_->write_finding(finding, ticket->original_text);
  const bool listed = with_summary([&](Summary&) {
    finding.count = ticket->finding.count;
    finding.drivers = ticket->finding.drivers;
    ticket->finding = finding;
    ticket->original_text.clear();
    ticket->suspects.clear();
    next_documents_ = std::min(next_documents_, context_.elapsed() + 5);
    return std::exchange(ticket->state, Entry::published) == Entry::pending;
  });
  if (listed || !finding.known) write_summary();
  if (folder_) folder_->remove(draft);
  context_.console.show_finding(finding, folder_path());
  if (context_.options.fail_fast && !finding.known) context_.winding_down = true;
}

void Ledger::record(const Incident& incident, const std::string& name, bool known) {
  const Ticket ticket = open(incident);
  with_summary([&](Summary&) { ticket->finding.known = known; });
  if (!known) mark_new(name);
  if (!this->name(ticket, name, incident, nullptr, 0)) return;
  publish(ticket, {incident.original, incident.failure, incident.original.c.repeat, true, 1, 1});
}

void Ledger::mark_new(const std::string& name) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries_) {
    if (entry.name == name) entry.finding.known = false;
  }
}

bool Ledger::has(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return std::ranges::count(entries_, name, &Entry::name) > 0;
}

std::vector<Incident> Ledger::withdraw(Ticket ticket, const std::string& reason) {
  std::vector<Incident> suspects = with_summary([&](Summary& summary) {
    // Nothing more may be counted against it.
    ticket->name.clear();
    ticket->triggers.clear();
    const u64 count = ticket->finding.count;
    summary.judged -= std::min(summary.judged, count);
    for (u64 i = ticket->suspects.size(); i < count; ++i) count_inconclusive(reason);
    return std::move(ticket->suspects);
  });
  dismiss(ticket);
  return suspects;
}

Summary Ledger::snapshot() {
  const std::lock_guard lock(mutex_);
  Summary summary = summary_;
  summary.seconds = context_.elapsed();
  for (const Entry& entry : entries_) {
    if (entry.state == Entry::doubtful) {
      summary.unjudged.push_back(entry.finding.folder + "/original.clcase");
    } else {
      summary.findings.push_back(entry.finding);
    }
  }
  summary.timeline.push_back({summary.seconds, summary.cases, summary.findings.size()});
  if (resume_state) summary.resume = resume_state();
  return summary;
}

void Ledger::write_summary() {
  // Taken before the snapshot, so that an older state cannot overwrite a newer one.
  const std::lock_guard lock(writing_);
  if (folder_) folder_->write_summary(snapshot());
}

void Ledger::write_everything() {
  if (!folder_) return;
  const Summary summary = snapshot();
  folder_->write_summary(summary);
  folder_->write_documents(summary);
  folder_->clear_in_flight();
}

std::pair<u64, u64> Ledger::finding_counts() {
  const std::lock_guard lock(mutex_);
  std::pair<u64, u64> counts;
  for (const Entry& entry : entries_) {
    if (entry.state == Entry::published) ++(entry.finding.known ? counts.second : counts.first);
  }
  return counts;
}

void Ledger::tick() {
  const double now = context_.elapsed();
  std::unique_lock lock(mutex_);
  fade_detours(now);
  const auto findings =
      static_cast<u64>(std::ranges::count(entries_, Entry::published, &Entry::state));
  std::vector<Sample>& timeline = summary_.timeline;
  if (now >= (timeline.empty() ? 0 : timeline.back().seconds) + sample_interval_) {
    timeline.push_back({now, summary_.cases, findings});
  }
  if (timeline.size() >= max_samples) {
    std::erase_if(timeline, [odd = false](const Sample&) mutable { return odd = !odd; });
    sample_interval_ = now / static_cast<double>(timeline.size());
  }
  const bool summary_due = now >= next_summary_;
  const bool documents_due = now >= next_documents_;
  if (summary_due) next_summary_ = now + std::clamp(now / 20, 1.0, 10.0);
  if (documents_due) next_documents_ = now + 60;
  lock.unlock();
  if (summary_due) write_summary();
  if (documents_due && folder_) folder_->write_documents(snapshot());
}

}  // namespace clstress
