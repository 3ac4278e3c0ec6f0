// Passes that change the values of fields.
#include <bit>

#include "core/reduce/passes.hpp"

namespace clstress {
namespace {

constexpr std::size_t most_numbers_to_pair = 24;

// One field of one operation. Changing a field never removes an operation, so it stays valid.
struct Place {
  std::size_t op;
  const Field* field;
  [[nodiscard]] u64 in(const Case& c) const { return c.ops[op][*field]; }
  [[nodiscard]] u64 excess(const Case& c) const { return in(c)-std::min(in(c), field->simplest); }
};

template <typename Wanted>
std::vector<Place> places(const Case& c, Wanted wanted) {
  std::vector<Place> found;
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    c.ops[i].each([&](const Field& field, u64 value) {
      if (value != field.simplest && wanted(field)) found.push_back({i, &field});
    });
  }
  return found;
}

std::vector<Place> numbers(const Case& c) {
  return places(c, [](const Field& field) { return field.is_number(); });
}

Case lowered(Case c, std::span<const Place> group, u64 by) {
  for (const Place& place : group) c.ops[place.op].set(*place.field, place.in(c)-by);
  return c;
}

const Place& lowest_of(const Case& c, std::span<const Place> group) {
  return *std::ranges::min_element(group, {}, [&](const Place& place) { return place.excess(c); });
}

// How far the places can be lowered together with the case still legal. The model alone can tell,
// and it is often the answer.
u64 slack_of(const Reduction& reducer, std::span<const Place> group) {
  const u64 room = lowest_of(reducer.best(), group).excess(reducer.best());
  u64 slack = 0;
  for (u64 step = std::bit_floor(room); step > 0; step /= 2) {
    if (step <= room - slack && reducer.is_legal(lowered(reducer.best(), group, slack + step))) {
      slack += step;
    }
  }
  return slack;
}

// Lowers the places by one amount. Small targets are tried first: a run that passes is cheap,
// while one that fails may cost a crash or a hang.
void lower_group(Reduction& reducer, std::span<const Place> group) {
  const auto lowest = [&] { return lowest_of(reducer.best(), group); };
  const auto room = [&] { return lowest().excess(reducer.best()); };
  const auto by = [&](u64 amount) {
    return amount > 0 && amount <= room() &&
           reducer.attempt(lowered(reducer.best(), group, amount));
  };

  if (by(room())) return;
  if (lowest().field->compiled) {
    for (u64 step = std::bit_floor(room()); step > room() / 8; step /= 2) by(step);
    return;
  }
  by(slack_of(reducer, group));
  if (reducer.thrifty) return;

  const u64 value = lowest().in(reducer.best());
  const auto to = [&](u64 target) {
    const u64 now = lowest().in(reducer.best());
    return target < now && by(now - target);
  };
  for (u64 power = 2; power != 0 && power - 1 < value; power *= 2) {
    if (to(power - 1) || to(power) || to(power + 1) || to(power + power / 2)) break;
  }
  // What depends on the place within a block fails in the first block too.
  for (u64 block = 2; block != 0 && block < value; block *= 2) {
    if (to(lowest().in(reducer.best()) % block)) break;
  }
  for (u64 step = std::bit_floor(room()); step > 0; step /= 2) by(step);
}

bool reset(Reduction& reducer, std::span<const Place> group) {
  return reducer.attempt_edit([&](Case& c) {
    for (const Place& place : group) c.ops[place.op].set(*place.field, place.field->simplest);
  });
}

// Moves as much as it can of one number into another, since an offset may only be there to bring
// the end of a range somewhere.
void shift(Reduction& reducer, const Place& from, const Place& to) {
  const auto by = [&](u64 amount) {
    return amount <= from.excess(reducer.best()) && reducer.attempt_edit([&](Case& c) {
      c.ops[to.op].set(*to.field, to.in(c) + amount);
      c.ops[from.op].set(*from.field, from.in(c)-amount);
    });
  };
  if (by(from.excess(reducer.best())) || !by(1)) return;
  for (u64 step = std::bit_floor(from.excess(reducer.best())); step > 0; step /= 2) by(step);
}

// Lays the ranges of the commands on a memory object end to end. Returns where the last ends.
u64 pack_ranges(Case& c, Id memory) {
  constexpr u64 widest_element = 128;
  u64 end = 0;
  for (Op& op : c.ops) {
    if (!is_command(*op.kind) || op[op.kind->operand().object] != memory || !op.has(field::offset))
      continue;
    op.set(field::offset, (end + widest_element - 1) / widest_element * widest_element);
    end = op[field::offset] + op[op.kind->size];
  }
  return end;
}

bool is_setting(const Field& field) {
  const bool word = field.type == FieldType::choice && &field != &field::invalid;
  return word || &field == &field::skew;
}

}  // namespace

// Otherwise they would cost more than the few operations that are left.
void pass::trim_large_allocations(Reduction& reducer) {
  constexpr u64 large = 128 * KiB;
  for (std::size_t i = 0; i < reducer.best().ops.size() && i < short_case; ++i) {
    const std::array size{Place{i, reducer.best().ops[i].kind->size}};
    if (!reducer.best().ops[i].kind->allocates() || size[0].in(reducer.best()) < large) continue;
    // What is left of a burst lies scattered over the whole buffer.
    Case packed = reducer.best();
    if (pack_ranges(packed, created_by(packed.ops[i])) < large / 2)
      reducer.attempt(std::move(packed));
    const u64 slack = slack_of(reducer, size);
    if (slack >= large / 2) reducer.attempt(lowered(reducer.best(), size, slack));
  }
}

void pass::reset_choices(Reduction& reducer) {
  // Most settings do not matter, and each success may cost a restart: try them all at once first.
  const auto reset_all = [&](std::size_t first, std::size_t last) {
    std::vector<Place> group = places(reducer.best(), is_setting);
    std::erase_if(group, [&](const Place& place) { return place.op < first || place.op >= last; });
    reset(reducer, group);
  };
  reset_all(0, reducer.best().ops.size());
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) reset_all(i, i + 1);

  for (const Place& place : places(reducer.best(), is_setting)) {
    if (place.field->type != FieldType::choice) continue;
    const u64 most = place.field->compiled ? 2 : max_u64;
    for (u64 choice = 0; choice < std::min(place.in(reducer.best()), most); ++choice) {
      reducer.attempt_edit([&](Case& c) { c.ops[place.op].set(*place.field, choice); });
    }
  }
  // Dropping an event may drop its users too, so the places are found anew each time.
  const auto optional = [](const Field& field) { return field.is_object() && !field.required; };
  for (std::size_t i = 0;; ++i) {
    const std::vector<Place> objects = places(reducer.best(), optional);
    if (i >= objects.size()) break;
    if (reset(reducer, {&objects[i], 1})) --i;
  }
  // Seeds become 0, 1, 2 and so on. One that stays large is one whose bytes matter.
  const auto renumber = [&](std::size_t first, std::size_t last) {
    return reducer.attempt_edit([&](Case& c) {
      for (u64 i = 0, next = 0; i < last; ++i) {
        if (i >= first) c.ops[i].set_if_present(&field::seed, next);
        next += c.ops[i].has(field::seed) ? 1 : 0;
      }
    });
  };
  if (renumber(0, reducer.best().ops.size())) return;
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    if (reducer.best().ops[i][field::seed] > i) renumber(i, i + 1);
  }
}

// One time in 256 the wrong byte happens to be right, and a setting seems to matter that does not.
// So does a command that only makes two buffers differ.
void pass::reset_with_other_bytes(Reduction& reducer) {
  const auto attempt = [&](auto edit) {
    constexpr u64 other = 5;
    reducer.attempt_edit([&](Case& c) {
      edit(c);
      for (u64 next = other; Op& op : c.ops) {
        if (op.has(field::seed) && op[field::seed] < other) op.set(field::seed, next++);
      }
    });
  };
  const auto optional = [](const Field& field) {
    return !field.required && !field.compiled && (field.is_number() || is_setting(field));
  };
  for (const Place& place : places(reducer.best(), optional))
    attempt([&](Case& c) { c.ops[place.op].set(*place.field, place.field->simplest); });
  const std::vector<Op>& ops = reducer.best().ops;
  for (std::size_t i = 0; i < ops.size() && ops.size() <= short_case; ++i) {
    if (is_command(*ops[i].kind) && ops[i].has(field::seed))
      attempt([&](Case& c) { erase_ops(c, i, 1, true); });
  }
}

void pass::lower_numbers(Reduction& reducer) {
  for (std::size_t i = reducer.best().ops.size(); i-- > 0;) {
    std::vector<Place> own = numbers(reducer.best());
    std::erase_if(own, [&](const Place& place) { return place.op != i; });
    if (reset(reducer, own)) continue;
    for (const Place& place : own) {
      if (place.in(reducer.best()) >> 63 != 0) {
        reducer.attempt_edit([&](Case& c) { c.ops[i].set(*place.field, max_u64); });
      }
      lower_group(reducer, {&place, 1});
    }
  }
}

void pass::lower_numbers_together(Reduction& reducer) {
  // Changing a setting along with something else is a leap that may land on another bug.
  const std::vector<Place> all = places(reducer.best(), [](const Field& field) {
    return field.is_number() && !field.is_setting() && !field.compiled;
  });
  if (all.size() > most_numbers_to_pair) return;
  for (const Place& first : all) {
    std::vector<Place> equal = all;
    std::erase_if(equal, [&](const Place& other) {
      return other.in(reducer.best()) != first.in(reducer.best());
    });
    if (equal.size() > 2) lower_group(reducer, equal);

    for (const Place& second : all) {
      if (&second == &first) continue;
      // A range that must reach the end of its buffer shrinks only with the buffer, and two that
      // must overlap move only together.
      const bool both_offsets =
          first.field->type == FieldType::offset && second.field->type == FieldType::offset;
      const bool related = first.op == second.op || first.field == &field::size || both_offsets;
      const std::array pair{first, second};
      if (&first < &second && related && !reset(reducer, pair)) lower_group(reducer, pair);
      if (first.op == second.op) shift(reducer, first, second);
    }
  }
}

}  // namespace clstress
