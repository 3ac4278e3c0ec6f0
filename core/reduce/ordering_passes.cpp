// Passes that change what waits for what. One missed dependency shows in many arrangements of
// commands, none of which can lose a command until another has taken over its part.
#include <bit>

#include "core/reduce/passes.hpp"

namespace clstress {
namespace {

// Removes command `gone`. `heir` waits for what it waited for, or stands for it in wait lists.
void bequeath(Case& c, std::size_t gone, std::size_t heir, bool waits, bool event) {
  const Op& old = c.ops[gone];
  Op& successor = c.ops[heir];
  if (waits) successor.events.append_range(old.events);
  if (event && successor[field::event] == 0) successor.set(field::event, old[field::event]);
  if (event) substitute(c, old.id(field::event), successor.id(field::event));
  erase_ops(c, gone, 1, false);
}

}  // namespace

void pass::shorten_wait_lists(Reduction& reducer) {
  const auto list = [&](std::size_t i) {
    return i < reducer.best().ops.size() ? reducer.best().ops[i].events.size() : 0;
  };
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    for (std::size_t size = std::bit_ceil(list(i)); size > 0; size /= 2) {
      for (std::size_t first = 0; first < list(i);) {
        const std::size_t last = std::min(first + size, list(i));
        if (!reducer.attempt_edit([&](Case& c) {
              std::vector<Id>& events = c.ops[i].events;
              events.erase(events.begin() + first, events.begin() + last);
            })) {
          first += size;
        }
      }
    }
  }
}

void pass::merge_commands(Reduction& reducer) {
  const std::vector<Op>& ops = reducer.best().ops;
  for (std::size_t gone = 0; gone < ops.size() && ops.size() <= short_case; ++gone) {
    for (std::size_t heir = 0; std::max(heir, gone) < ops.size(); ++heir) {
      if (heir == gone || !is_command(*ops[gone].kind) || !is_command(*ops[heir].kind)) continue;
      const auto merge = [&](bool waits, bool event) {
        return (!waits || !ops[gone].events.empty()) && (!event || ops[gone][field::event] != 0) &&
               reducer.attempt_edit([&](Case& c) { bequeath(c, gone, heir, waits, event); });
      };
      if (merge(true, false) || merge(false, true) || merge(true, true)) return;
    }
  }
}

void pass::move_commands(Reduction& reducer) {
  const std::vector<Op>& ops = reducer.best().ops;
  const auto start = [&] {
    return static_cast<std::size_t>(std::ranges::find_if_not(ops, creates_from_nothing) -
                                    ops.begin());
  };
  for (std::size_t i = 0; i < ops.size() && ops.size() <= short_case; ++i) {
    // On the queue of another operation, where it stands or before the others. A move leaves some
    // other operation at `i`.
    for (std::size_t other = 0; std::max(i, other) < ops.size() && ops[i].has(field::queue);
         ++other) {
      const Id queue = ops[other].id(field::queue);
      for (const std::size_t place : {i, std::min(start(), i)}) {
        if (reducer.attempt_edit([&](Case& c) {
              c.ops[i].set(field::queue, queue);
              std::rotate(c.ops.begin() + place, c.ops.begin() + i, c.ops.begin() + i + 1);
            })) {
          break;
        }
      }
    }
  }
}

}  // namespace clstress
