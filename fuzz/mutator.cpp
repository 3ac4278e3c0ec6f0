#include "fuzz/mutator.hpp"

#include "core/case/text.hpp"
#include "props/errors.hpp"

namespace clstress {
namespace {

constexpr std::size_t longest_case = 48;
constexpr u64 largest_work = 256 * MiB;

// What a mutation may use while the case is being rebuilt. `op` is the next to go in.
struct Site {
  Builder& builder;
  Composer& composer;
  const Op& op;
};

bool shapes_a_kernel(const Op& op, const Field& field) {
  const Generator& generator = *generator_of(*op.kind);
  return generator.launches() && generator.is_compiled(op, field);
}

const Field& pick_field(const Site& site) {
  for (;;) {
    const Field& field = *site.builder.draw.pick(site.op.kind->fields);
    if (!shapes_a_kernel(site.op, field)) return field;
  }
}

// Each mutation adds what should stand in place of site.op, and returns whether it did.
bool remove(const Site& /*site*/) { return true; }

bool insert(const Site& site) {
  site.composer.step(site.composer.pick_kind());
  return false;
}

bool insert_any_kind(const Site& site) {
  site.composer.step(*site.builder.draw.pick(op_generators())->kind);
  return false;
}

bool repeat(const Site& site) {
  site.composer.place_again(site.op);
  return false;
}

// Takes some fields, or all, from a fresh proposal of the same kind.
bool redraw(const Site& site) {
  Draw& draw = site.builder.draw;
  for (int tries = 0; tries < 3; ++tries) {
    const std::optional<Op> fresh = site.composer.choose(*site.op.kind);
    if (!fresh) return false;
    Op op = site.op;
    const u64 percent = draw.pick({20, 50, 100});
    fresh->each([&](const Field& field, u64 value) {
      const bool keeps_name = field.type == FieldType::definition && op[field] != 0;
      const bool taken = percent == 100 || (draw.percent(percent) && !shapes_a_kernel(op, field));
      if (keeps_name || !taken) return;
      op.set(field, value);
      if (field.type == FieldType::events) op.events = fresh->events;
    });
    if (site.composer.place(op)) return true;
  }
  return false;
}

bool nudge(const Site& site) {
  Draw& draw = site.builder.draw;
  if (generator_of(*site.op.kind) == nullptr || site.op.kind->fields.empty()) return false;
  for (int tries = 0; tries < 4; ++tries) {
    Op op = site.op;
    const Field& field = pick_field(site);
    const u64 value = op[field];
    const u64 unit = op.unit();
    if (field.type == FieldType::choice && &field != &field::invalid) {
      op.set(field, draw.below(field.choices.size()));
    } else if (field.is_number()) {
      const u64 nearby = draw.pick({value + unit, value - unit, value * 2, value / 2 / unit * unit,
                                    draw.edge(0, value / unit * 4 + 16) * unit, field.simplest});
      op.set(field, std::min({nearby, field.max, std::max(value, site.composer.swarm.size_cap)}));
    } else {
      continue;
    }
    if (site.composer.place(op)) return true;
  }
  return false;
}

bool hold_back(const Site& site) {
  return is_command(*site.op.kind) && site.composer.hold_back(site.op);
}

struct Mutation {
  std::string_view name;
  u32 weight;
  bool (*apply)(const Site&);
};
constexpr auto mutations = std::to_array<Mutation>({
    {"remove", 3, remove},
    {"insert", 5, insert},
    {"insert any kind", 5, insert_any_kind},
    {"repeat", 1, repeat},
    {"redraw", 10, redraw},
    {"nudge", 8, nudge},
    {"hold back", 1, hold_back},
});

const Mutation& pick_mutation(Draw& draw) {
  std::array<u32, mutations.size()> weights{};
  std::ranges::transform(mutations, weights.begin(), &Mutation::weight);
  return mutations[draw.weighted(weights)];
}

// Adds the operation, cut down to its buffers if they have become too small for it.
void keep(Builder& builder, Composer& composer, Op op) {
  if (composer.place(op)) return;
  if (builder.model.find<Memory>(static_cast<Id>(op[op.kind->operand().object])) == nullptr) return;
  if (const std::optional<Op> fresh = composer.propose(*op.kind)) {
    fresh->each([&](const Field& field, u64 value) {
      if (field.type != FieldType::definition && field.type != FieldType::events)
        op.set(field, value);
    });
    composer.place(op);
  }
}

}  // namespace

Mutant::Mutant(PlannedCase made) : planned(std::move(made)), text(format_case(planned.c)) {}

Mutator::Mutator(const DeviceInfo& device, Settings settings)
    : settings_(settings),
      rarity_(settings.feedback && !settings.invalid_calls ? std::make_unique<Rarity>() : nullptr),
      setup_{.device = device, .guide = rarity_.get()} {}

bool Mutator::admits(const Case& c, const Plan& plan) const {
  return c.repeat == 1 && c.ops.size() <= 8 * longest_case &&
         std::ranges::count_if(c.ops, &Op::is_invalid) <= (settings_.invalid_calls ? 1 : 0) &&
         (settings_.failed_events || !plan.disposable) && !plan.leaves_worker &&
         plan.runs_again == nullptr && plan.work <= largest_work && plan.paused <= 10'000 &&
         lacking(setup_.device, plan.needs).empty();
}

PlannedCase Mutator::rebuild(const Case& c, u64 seed, bool edit) {
  setup_.launches = ++setup_.index > settings_.launch_delay;
  Builder builder(setup_, rc::Random({seed, setup_.index, 0, 0}));
  Draw& draw = builder.draw;
  if (c.ops.empty()) {
    settings_.invalid_calls ? build_errors(builder) : build_sequence(builder);
    return std::move(builder).finish();
  }

  Composer composer(builder);
  builder.reserve_ids(highest_id(c));
  for (const Op& op : c.ops) {
    // Proposals may then use the whole of each buffer, sparse ones aside.
    if (op.kind->allocates() && op[op.kind->size] < GiB) {
      composer.swarm.size_cap = std::max(composer.swarm.size_cap, op[op.kind->size]);
    }
  }
  const u64 edits = edit ? draw.pick({1, 2, 4, 8}) : 0;
  bool has_invalid = false;
  for (const Op& op : std::span(c.ops).first(std::min(c.ops.size(), longest_case))) {
    if (ends_the_case(op) || (op.is_invalid() && has_invalid)) continue;
    if (op.is_invalid()) {
      Op other = op;
      if (draw.percent(70)) distort(builder, other);
      has_invalid = draw.percent(80) && (add_as_invalid(builder, other) || builder.try_add(op));
    } else if (draw.below(c.ops.size()) >= edits ||
               !pick_mutation(draw).apply({builder, composer, op})) {
      keep(builder, composer, op);
    }
  }
  if (builder.model.storages.empty()) composer.set_scene();
  for (u64 more = draw.below(3); more > 0; --more) composer.step(composer.pick_kind());
  if (settings_.invalid_calls && !has_invalid) add_invalid_call(composer);
  if (!settings_.invalid_calls && draw.one_in(8)) composer.inspect();
  return std::move(builder).finish();
}

Mutant Mutator::mutate(const Case& c, u64 seed) { return admissible(c, seed, true); }

Mutant Mutator::cross(const Case& first, const Case& second, u64 seed) {
  Draw draw{rc::Random(seed)};
  Case child;
  child.ops.assign(first.ops.begin(), first.ops.begin() + draw.below(first.ops.size() + 1));
  // The tail of the second works on the memory of the first, wherever it has lost its own.
  const std::size_t head = child.ops.size();
  const bool has_memory =
      std::ranges::any_of(child.ops, [](const Op& op) { return op.kind->creates_memory(); });
  const std::size_t cut = has_memory ? draw.below(second.ops.size() + 1) : 0;
  append(child, second);
  for (const Op& lost : std::span(child.ops).subspan(head, cut)) {
    if (!lost.kind->creates_memory()) continue;
    std::vector<Id> heirs;
    for (const Op& op : std::span(child.ops).first(head)) {
      if (const Id id = op.defines(*lost.kind->fields[0]->object)) heirs.push_back(id);
    }
    if (!heirs.empty()) substitute(child, created_by(lost), draw.pick(heirs));
  }
  child.ops.erase(child.ops.begin() + head, child.ops.begin() + head + cut);
  prune(child);
  return admissible(child, seed, false);
}

Mutant Mutator::admissible(const Case& c, u64 seed, bool edit) {
  for (int tries = 0;; ++tries) {
    PlannedCase made = rebuild(tries < 4 ? c : Case(), seed, edit);
    // A detour may forbid all that a case can be made of, and then whole cases are steered away.
    const Steered steered =
        tries < 8 ? steer_around(detours_, made, setup_.device, setup_.index) : Steered::untouched;
    if (steered == Steered::left_out) continue;
    const auto seeded =
        std::ranges::find_if(made.c.ops, [](const Op& op) { return op.has(field::seed); });
    if (!admits(made.c, made.plan) || seeded == made.c.ops.end()) continue;
    if (settings_.shard_count > 1) {
      seeded->set(field::seed,
                  (*seeded)[field::seed] / settings_.shard_count * settings_.shard_count +
                      settings_.shard_index);
      made.plan = lower(made.c);
    }
    Mutant mutant(std::move(made));
    mutant.steered = steered == Steered::changed;
    return mutant;
  }
}

}  // namespace clstress
