#include "campaign/store.hpp"

#include <format>

#include "campaign/resume.hpp"
#include "core/case/text.hpp"
#include "core/reduce/signature.hpp"
#include "core/reduce/steering.hpp"

namespace clstress {
namespace {

constexpr std::size_t max_findings = 1000;
constexpr std::size_t long_history = 1024;

Specimen as_it_stands(const Incident& incident) {
  return {incident.original, incident.failure, incident.original.c.repeat};
}

}  // namespace

Store::Store(Summary summary, std::optional<Folder> folder, const KnownList& known,
             Listeners listeners)
    : summary_(std::move(summary)),
      folder_(std::move(folder)),
      known_(known),
      listeners_(std::move(listeners)) {
  for (const KnownList::Entry& entry : known.entries()) {
    if (entry.carries_bug()) add_bug(entry.bug);
  }
  for (Finding& finding : std::exchange(summary_.findings, {})) take_up(std::move(finding));
}

void Store::take_up(Finding finding) {
  if (finding.state == Finding::unjudged) {
    const auto incident = std::make_shared<const Incident>(stored_incident(finding, *folder_));
    folder_->write_finding(finding);
    pending_.emplace(++last_ticket_, Pending{{incident}, std::move(finding), false, false, true});
    return;
  }
  const Bug found = stored_bug(finding);
  const auto same = std::ranges::find_if(bugs_, [&](const auto& bug) {
    const auto has_site = [&](const std::string& site) { return bug->has_site(site); };
    const auto has_variant = [&](const Variant& each) { return bug->has_variant(each.signature); };
    return bug->listed && (bug->name == found.name || std::ranges::any_of(found.sites, has_site) ||
                           std::ranges::any_of(found.variants, has_variant));
  });
  std::size_t bug = same - bugs_.begin();
  if (same == bugs_.end() || records_[bug].finding) {
    const bool listed = same != bugs_.end();
    bug = add_bug(found);
    edit_bug(bug, [&](Bug& added) { added.listed = listed; });
  }
  records_[bug].finding = std::move(finding);
  records_[bug].finding->known = is_known(bug);
}

std::size_t Store::add_bug(Bug bug) {
  bugs_.push_back(std::make_shared<const Bug>(std::move(bug)));
  records_.emplace_back();
  return bugs_.size() - 1;
}

const Finding* Store::finding_of(std::size_t bug) const {
  return records_[bug].finding ? &*records_[bug].finding : nullptr;
}

// A pattern speaks only for the variants that it fits.
bool Store::is_known(std::size_t bug) const {
  if (bugs_[bug]->listed || records_[bug].excused) return true;
  std::size_t by_pattern = 0;
  for (const Variant& variant : bugs_[bug]->variants) {
    const KnownList::Entry* entry = known_.excusing(variant.signature);
    if (entry != nullptr && !entry->is_pattern()) return true;
    by_pattern += entry != nullptr ? 1 : 0;
  }
  return by_pattern > 0 && by_pattern == bugs_[bug]->variants.size();
}

Finding Store::first_sight(const Incident& incident) const {
  Finding finding;
  finding.signature = signature(incident.failure.symptom, unshrunk_shape);
  finding.state = Finding::unjudged;
  finding.failure = incident.failure;
  finding.token = incident.token;
  finding.found_after = listeners_.now();
  finding.found_after_cases = summary_.cases;
  finding.drivers[driver_label(summary_.device)] = 1;
  return finding;
}

std::optional<std::size_t> Store::see(Sighting sighting) {
  const Incident& incident = *sighting.incident;
  if (const auto bug = recognise(bugs_, incident.original, incident.failure)) {
    count(*bug, sighting);
    announce();
    return bug;
  }
  const std::vector<Suspect> found = suspects(bugs_, incident.original, incident.failure.symptom);
  Pending pending{std::move(sighting), first_sight(incident), !found.empty()};
  // The search should not wait for the evidence before it steers.
  if (!found.empty()) listeners_.on_cost(found.front().bug, std::exchange(pending.cost, 0));
  if (folder_) pending.finding.folder = folder_->draft_place(last_ticket_ + 1);
  const Pending& kept = pending_.emplace(++last_ticket_, std::move(pending)).first->second;
  if (folder_) folder_->write_draft(kept.finding, format_case(incident.original.c), found.empty());
  return std::nullopt;
}

void Store::count(std::size_t bug, const Sighting& sighting) {
  const Incident& incident = *sighting.incident;
  std::optional<Finding>& finding = records_[bug].finding;
  if (!finding) {
    // A listed bug, met for the first time in this run.
    Finding first = first_sight(incident);
    first.state = Finding::confirmed;
    const std::string name = signature(incident.failure.symptom, incident.original);
    first.shrunk = std::ranges::any_of(bugs_[bug]->variants, [&](const Variant& variant) {
      return variant.signature == name &&
             variant.minimal.ops.size() == incident.original.c.ops.size();
    });
    if (first.shrunk) edit_bug(bug, [&](Bug& own) { own.looks.push_back(incident.failure.look); });
    publish(bug, std::move(first), incident, as_it_stands(incident));
  }
  ++finding->count;
  ++finding->drivers[driver_label(summary_.device)];
  if (sighting.result) result_bugs_.emplace_back(*sighting.result, bug);
  // A bug that ends the worker is too costly to be learnt one kind of call at a time.
  const Symptom& symptom = incident.failure.symptom;
  if ((symptom.kind == FailureKind::crash || symptom.kind == FailureKind::wrong_order ||
       symptom.is_stall()) &&
      finding->count > 2 && !sets_off(bugs_[bug]->triggers(), incident.original))
    edit_bug(bug, [&](Bug& own) { own.avoid(incident.original); });
  listeners_.on_cost(bug, sighting.cost);
}

// Makes this the bug's finding, in place of any less useful one. Failures are counted apart.
void Store::publish(std::size_t bug, Finding finding, const Incident& incident,
                    const Specimen& specimen) {
  std::optional<Finding>& current = records_[bug].finding;
  finding.signature = bugs_[bug]->name;
  finding.sites = bugs_[bug]->sites;
  finding.known = is_known(bug);
  finding.failure = specimen.failure;
  finding.replays_failed = specimen.replays_failed;
  finding.replays_tried = specimen.replays_tried;
  finding.count = current ? current->count : 0;
  finding.drivers = current ? current->drivers : decltype(finding.drivers)();
  finding.drivers.try_emplace(driver_label(summary_.device), 0);
  if (current) finding.found_after = std::min(finding.found_after, current->found_after);
  finding.set_case(specimen.planned, summary_.device);
  if (folder_) {
    const bool stays = current && current->state == Finding::confirmed;
    finding.folder = stays ? current->folder : folder_->free_place(finding.signature);
    folder_->write_draft(finding, format_case(incident.original.c), true);
    folder_->write_finding(finding);
    if (current && !stays) {
      folder_->copy(folder_->path() / current->folder, folder_->place_under(finding.folder));
      obsolete_.push_back(current->folder);
    }
  }
  finding.failure.output.clear();
  if (!current || !finding.known || !current->known) unannounced_.push_back(bug);
  current = std::move(finding);
}

// A new finding is shown only once the summary on disk has it.
void Store::announce() {
  const std::vector<std::size_t> bugs = std::exchange(unannounced_, {});
  if (std::ranges::any_of(bugs, [&](std::size_t bug) { return !finding_of(bug)->known; }))
    write_summary();
  for (const std::size_t bug : bugs) listeners_.on_finding(*finding_of(bug));
  if (!bugs.empty() && std::ranges::count_if(records_, [](const Record& record) {
                         return record.finding && !record.finding->known;
                       }) >= std::ptrdiff_t{max_findings}) {
    throw std::runtime_error(std::format("stopped at the limit of {} findings", max_findings));
  }
}

void Store::close(Ticket ticket, std::optional<std::size_t> bug) {
  const Pending& pending = pending_.at(ticket);
  if (bug) count(*bug, pending);
  if (pending.listed) {
    obsolete_.push_back(pending.finding.folder);
  } else if (folder_) {
    folder_->remove(pending.finding.folder);
  }
  pending_.erase(ticket);
}

std::size_t Store::confirm(const Finding& first, const Incident& incident,
                           const Conclusion& conclusion) {
  const Specimen& minimal = *conclusion.specimen;
  std::string name = signature(minimal.failure.symptom, minimal.planned);
  std::optional<std::size_t> found = identify(bugs_, minimal);
  if (!found && std::ranges::any_of(bugs_, [&](const auto& bug) { return bug->has_variant(name); }))
    name +=
        std::format("@{:08x}", stable_hash(minimal.failure.site + format_case(minimal.planned.c)));
  for (std::size_t i = 0; !found && i < bugs_.size(); ++i) {
    if (bugs_[i]->name == name && !bugs_[i]->listed) found = i;
  }
  const std::size_t bug = found ? *found : add_bug({name});
  edit_bug(bug, [&](Bug& own) {
    if (own.variants.empty() && !own.listed) own.name = name;
    own.add_variant(name, minimal.planned);
    if (conclusion.wider_cause) own.add_cause(*conclusion.wider_cause);
    own.add_site(minimal.failure.site);
    for (const std::string& site : conclusion.other_sites) {
      if (!bug_at_site(bugs_, site)) own.add_site(site);
    }
    if (!std::ranges::contains(own.looks, incident.failure.look))
      own.looks.push_back(incident.failure.look);
  });
  Record& record = records_[bug];
  const bool was_excused = std::exchange(record.excused, false);
  if (!record.finding || !record.finding->shrunk || was_excused) {
    Finding finding = first;
    finding.state = Finding::confirmed;
    finding.shrunk = true;
    finding.shrink_seconds = conclusion.seconds;
    finding.shrink_executions = conclusion.requests;
    publish(bug, std::move(finding), incident, minimal);
    return bug;
  }
  Finding& finding = *record.finding;
  finding.sites = bugs_[bug]->sites;
  if (std::exchange(finding.known, is_known(bug)) && !finding.known) unannounced_.push_back(bug);
  const std::string text = format_case(minimal.planned.c);
  if (name != finding.signature && text != finding.case_text &&
      !std::ranges::contains(finding.variants, name, &Finding::Variant::signature)) {
    finding.variants.push_back({name, text});
    if (folder_) folder_->write_finding(finding);
  }
  return bug;
}

// Those with a site are told apart by it. Others are reported together by symptom, each with its
// own files, since nothing shows them to be one bug.
std::size_t Store::keep_unreproduced(const Pending& pending, const Specimen& specimen) {
  if (const auto bug = bug_at_site(bugs_, specimen.failure.site)) return *bug;
  const Incident& incident = *pending.incident;
  const std::string name = signature(incident.failure.symptom, unreproduced_shape);
  std::size_t bug = 0;
  while (bug < bugs_.size() &&
         !(bugs_[bug]->name == name && bugs_[bug]->sites.empty() && specimen.failure.site.empty()))
    ++bug;
  const bool first = bug == bugs_.size();
  if (first) {
    add_bug({.name = name, .flaky = true});
    edit_bug(bug, [&](Bug& own) { own.add_site(specimen.failure.site); });
    Finding finding = pending.finding;
    finding.state = Finding::unreproduced;
    publish(bug, std::move(finding), incident, specimen);
  }
  if (!folder_) return bug;
  const std::string& own = finding_of(bug)->folder;
  const std::string place = first ? own : folder_->place_under(own);
  folder_->copy(folder_->path() / pending.finding.folder, place);
  if (first) folder_->write_finding(*finding_of(bug));
  write_history(place, incident, long_history);
  return bug;
}

void Store::conclude(Ticket ticket, const Incident& incident, Conclusion conclusion) {
  const auto open = pending_.find(ticket);
  Pending* pending = open == pending_.end() ? nullptr : &open->second;
  const std::optional<std::size_t> result = pending != nullptr ? pending->result : std::nullopt;
  if (pending != nullptr)
    pending->cost += conclusion.state == Conclusion::confirmed ? 0 : conclusion.seconds;

  if (conclusion.state == Conclusion::confirmed) {
    const std::size_t bug = confirm(pending != nullptr ? pending->finding : first_sight(incident),
                                    incident, conclusion);
    if (pending != nullptr) close(ticket, bug);
    if (finding_of(bug)->count == 0) count(bug, {std::make_shared<const Incident>(incident)});
  } else if (pending == nullptr) {
    // Nothing was learnt.
  } else if (conclusion.state == Conclusion::repeat) {
    close(ticket, conclusion.bug);
  } else if (conclusion.state == Conclusion::unreproduced) {
    close(ticket, keep_unreproduced(*pending, *conclusion.specimen));
  } else if (conclusion.state == Conclusion::passed) {
    if (!conclusion.no_verdict.empty()) {
      --summary_.judged;
      summary_.count_inconclusive(conclusion.no_verdict);
    }
    close(ticket, std::nullopt);
  } else {
    pending->given_up = true;
    if (conclusion.specimen)
      pending->finding.set_case(conclusion.specimen->planned, summary_.device);
    if (pending->listed) folder_->write_finding(pending->finding);
  }

  // What has been learnt may explain others that are waiting.
  if (conclusion.state == Conclusion::confirmed || conclusion.state == Conclusion::unreproduced) {
    for (auto next = pending_.begin(); next != pending_.end();) {
      auto& [other, waiting] = *next++;
      const Incident& seen = *waiting.incident;
      waiting.has_suspect = !suspects(bugs_, seen.original, seen.failure.symptom).empty();
      if (const auto bug = recognise(bugs_, seen.original, seen.failure)) close(other, bug);
    }
  }
  if (conclusion.uncovered)
    see({std::make_shared<const Incident>(std::move(*conclusion.uncovered)), 0, result});
  announce();
}

void Store::record_unshrunk(const Incident& incident, const std::string& name, bool known) {
  std::size_t bug = 0;
  while (bug < bugs_.size() && (bugs_[bug]->name != name || (bugs_[bug]->listed && !known))) ++bug;
  if (bug == bugs_.size()) records_[add_bug({name})].excused = known;
  Record& record = records_[bug];
  const bool turns_new = !known && std::exchange(record.excused, false);
  if (!record.finding || turns_new) {
    Finding finding = first_sight(incident);
    finding.state = Finding::confirmed;
    publish(bug, std::move(finding), incident, as_it_stands(incident));
  }
  count(bug, {std::make_shared<const Incident>(incident)});
  announce();
}

void Store::mark_fixed(std::size_t bug) {
  records_[bug].fixed = true;
  edit_bug(bug, [](Bug& own) {
    own.causes.clear();
    own.avoided.clear();
  });
}

}  // namespace clstress
