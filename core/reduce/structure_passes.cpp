// Passes that change which operations and objects a case has.
#include "core/reduce/passes.hpp"

namespace clstress {
namespace {

// Has the users of a view reach the same bytes through its parent.
void add_origin(Case& c, const Op& view) {
  for (Op& user : c.ops) {
    for (const Operand& operand : {user.kind->source, user.kind->target}) {
      if (user[operand.object] == created_by(view))
        user.set_if_present(operand.offset, user[operand.offset] + view[view.kind->parent.offset]);
    }
  }
}

// Gives an operand memory of its own: a plain allocation, or a view like the one it had.
void separate(Case& c, std::size_t index, const Field& operand, bool keep_view) {
  Id fresh = highest_id(c) + 1;
  Op copy = *definition_of(c, c.ops[index].id(operand));
  c.ops[index].set(operand, fresh);
  while (copy.kind->creates_view()) {
    const Op parent = *definition_of(c, copy.id(*copy.kind->parent.object));
    if (keep_view) {
      copy.values[0] = fresh;
      c.ops.insert(c.ops.begin() + index, copy.set(*copy.kind->parent.object, ++fresh));
    }
    copy = parent;
  }
  copy.values[0] = fresh;
  c.ops.insert(c.ops.begin() + index, copy.set_if_present(&field::seed, copy[field::seed] + 1));
}

}  // namespace

void pass::rearrange(Reduction& reducer) {
  reducer.attempt_edit([](Case& c) {
    const std::vector<Id> order = allocations_by_first_use(c);
    std::vector<Op> rest;
    std::ranges::remove_copy_if(c.ops, std::back_inserter(rest), creates_from_nothing);
    std::erase_if(c.ops, std::not_fn(creates_from_nothing));
    auto place = c.ops.begin();
    for (const Id id : order) {
      const auto found = std::ranges::find(c.ops, id, created_by);
      std::rotate(place++, found, found + 1);
    }
    c.ops.append_range(rest);
  });
}

void pass::merge_objects(Reduction& reducer) {
  constexpr std::size_t most_partners = 6;
  for (const ObjectKind* kind : object_kinds()) {
    for (std::size_t i = reducer.best().ops.size(); kind->retain != nullptr && i-- > 0;) {
      if (i >= reducer.best().ops.size()) continue;
      const Op op = reducer.best().ops[i];
      const Id id = op.defines(*kind);
      if (id == 0) continue;
      const auto parent = static_cast<Id>(op[op.kind->parent.object]);
      std::vector<Id> partners;
      // The main queue is 0.
      if (parent != 0 || kind == &object::queue) partners.push_back(parent);
      for (const Op& other : reducer.best().ops) {
        const Id partner = other.defines(*kind);
        if (partners.size() == most_partners) break;
        if (partner != 0 && partner != id) partners.push_back(partner);
      }
      const auto merge = [&](Id partner, bool keep_bytes) {
        return reducer.attempt_edit([&](Case& c) {
          if (keep_bytes) add_origin(c, op);
          substitute(c, id, partner);
          erase_ops(c, i, 1, false);
        });
      };
      for (const Id partner : partners) {
        if (merge(partner, false) || (partner == parent && merge(partner, true))) break;
      }
    }
  }
}

void pass::separate_operands(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    for (const auto side : {&OpKind::target, &OpKind::source}) {
      if (i >= reducer.best().ops.size()) break;
      const OpKind& kind = *reducer.best().ops[i].kind;
      if (kind.source.object == nullptr || kind.target.object == nullptr) break;
      for (const bool keep_view : {false, true}) {
        if (reducer.attempt_edit([&](Case& c) { separate(c, i, *(kind.*side).object, keep_view); }))
          break;
      }
    }
  }
}

// A command may only be there to give a later one bytes of some style to read.
void pass::store_at_creation(Reduction& reducer) {
  const std::vector<Op>& ops = reducer.best().ops;
  for (std::size_t i = 0; i < ops.size() && ops.size() <= short_case; ++i) {
    const auto memory = static_cast<Id>(ops[i][ops[i].kind->target.object]);
    const Op* creator = definition_of(reducer.best(), memory);
    const auto reads_it = [&](const Op& op) { return op[op.kind->source.object] == memory; };
    if (creator == nullptr || !creator->has(field::style) ||
        std::none_of(ops.begin() + i + 1, ops.end(), reads_it))
      continue;
    const std::size_t created = creator - ops.data();
    for (u64 style = 1; style < style_names.size(); ++style) {
      if (reducer.attempt_edit([&](Case& c) {
            c.ops[created].set(field::style, style);
            erase_ops(c, i, 1, true);
          })) {
        break;
      }
    }
  }
}

}  // namespace clstress
