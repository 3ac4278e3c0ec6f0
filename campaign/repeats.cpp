// How the ledger knows a bug when it sees it again, and steers the search around it.
#include <bit>

#include "campaign/ledger.hpp"
#include "core/reduce/signature.hpp"

namespace clstress {
namespace {

constexpr std::size_t max_triggers = 64;
constexpr std::size_t max_suspects = 256;
// Steering aims to lose no more than this share of the time to each known bug.
constexpr double share_per_bug = 0.004;
constexpr u64 strongest_detour = 1 << 16;
// A crash may surface in a call that nearly every case has, so a guess must not stand for long.
constexpr double precaution_seconds = 3;

}  // namespace

void Ledger::learn(Entry& entry, const Incident& incident, const Specimen* specimen) {
  const auto add = [&](const Symptom& symptom, Trigger trigger) {
    std::pair pair(symptom, std::move(trigger));
    if (pair.second.parts.empty() || std::ranges::count(entry.triggers, pair) > 0) return;
    if (entry.triggers.size() == max_triggers) entry.triggers.erase(entry.triggers.begin() + 1);
    entry.triggers.push_back(std::move(pair));
    ++detour_version_;
  };
  if (std::ranges::count(entry.looks, incident.failure.look) == 0)
    entry.looks.push_back(incident.failure.look);
  if (specimen != nullptr) {
    const Trigger trigger = Trigger::of(specimen->planned);
    add(specimen->failure.symptom, trigger);
    if (incident.failure.symptom != specimen->failure.symptom ||
        !trigger.matches(incident.original.c, incident.original.plan)) {
      add(incident.failure.symptom, Trigger::of(specimen->planned, incident.original));
    }
  }
}

void Ledger::note_repeat(Entry& entry, const Incident& incident, double cost) {
  if (entry.state != Entry::published && entry.suspects.size() < max_suspects)
    entry.suspects.push_back(incident);
  ++entry.finding.count;
  ++entry.finding.drivers[driver_label(context_.device)];
  const double now = context_.elapsed();
  entry.cost = cost;
  if (cost > share_per_bug * (now - std::exchange(entry.last_repeat, now))) {
    entry.one_in = std::min(entry.one_in * 4, strongest_detour);
    ++detour_version_;
  }
}

std::optional<std::string> Ledger::count_repeat(const Incident& incident, double cost,
                                                bool may_audit) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries_) {
    for (const auto& [seen, trigger] : entry.triggers) {
      if (seen != incident.failure.symptom ||
          !trigger.matches(incident.original.c, incident.original.plan)) {
        continue;
      }
      // A second bug can hide behind the first one's trigger, so a repeat is shrunk anyway if it
      // looks different, and now and then if it does not.
      if (entry.finding.repeat == 1 && std::ranges::count(entry.looks, incident.failure.look) == 0)
        break;
      const u64 count = entry.finding.count;
      const bool audit =
          seen.kind != FailureKind::hang && count >= 8 && std::has_single_bit(count) && may_audit;
      if (audit) return std::nullopt;
      note_repeat(entry, incident, cost);
      return entry.name;
    }
  }
  // A race has no reliable trigger, and each example is dear to shrink. Once one is on record,
  // others like it are shrunk only as time allows.
  const Symptom& symptom = incident.failure.symptom;
  const bool may_wait = symptom.kind == FailureKind::wrong_order ||
                        (symptom.kind != FailureKind::wrong_data && context_.elapsed() > 30);
  for (Entry& entry : entries_) {
    const bool racy = entry.state == Entry::published && entry.finding.repeat > 1;
    if (!may_wait || may_audit || !racy || entry.finding.failure.symptom != symptom) continue;
    note_repeat(entry, incident, cost);
    return entry.name;
  }
  return std::nullopt;
}

bool Ledger::is_elusive(const Symptom& symptom) {
  const std::lock_guard lock(mutex_);
  const auto found = searches_in_vain_.find(signature(symptom, ""));
  return found != searches_in_vain_.end() && ++found->second % 16 != 0;
}

void Ledger::note_elusive(const Symptom& symptom) {
  const std::lock_guard lock(mutex_);
  searches_in_vain_.try_emplace(signature(symptom, ""), 0);
}

bool Ledger::matches_a_finding(const Case& c, const Plan& plan) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    return std::ranges::any_of(entry.triggers,
                               [&](const auto& pair) { return pair.second.matches(c, plan); });
  });
}

std::optional<std::vector<Detour>> Ledger::detours(u64& version) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(version, detour_version_) == detour_version_) return std::nullopt;
  std::vector<Detour> list;
  for (const Entry& entry : entries_) {
    if (entry.precaution) list.push_back({*entry.precaution, strongest_detour});
    for (const auto& [symptom, trigger] : entry.triggers) {
      if (entry.one_in > 1) list.push_back({trigger, entry.one_in});
    }
  }
  return list;
}

void Ledger::fade_detours(double now) {
  for (Entry& entry : entries_) {
    if (entry.precaution && now > entry.finding.found_after + precaution_seconds) {
      entry.precaution.reset();
      ++detour_version_;
    }
    // A detour that is no longer needed fades, so that it does not hide what lies behind it.
    if (entry.one_in > 1 && now - entry.last_repeat > 2 * entry.cost / share_per_bug) {
      entry.one_in /= 2;
      entry.last_repeat = now - entry.cost / share_per_bug;
      ++detour_version_;
    }
  }
}

}  // namespace clstress
