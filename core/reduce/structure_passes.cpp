// Passes that change which operations and objects a case has.
#include "core/ops/ops.hpp"
#include "core/reduce/edits.hpp"
#include "core/reduce/reducer.hpp"

namespace clstress {
namespace {

Id defined_by(const Op& op, ObjectKind kind) {
  Id id = 0;
  op.each([&](const Field& field, u64 value) {
    if (field.type == FieldType::definition && field.object == kind) id = static_cast<Id>(value);
  });
  return id;
}

const Op* definition_of(const Case& c, Id id, ObjectKind kind) {
  const auto found =
      std::ranges::find(c.ops, id, [&](const Op& op) { return defined_by(op, kind); });
  return found == c.ops.end() ? nullptr : &*found;
}

// `op` as another kind, with the fields that the two have in common.
Op recast(const Op& op, const OpKind& kind) {
  Op other(kind);
  if (op.has(field::width)) {
    other.set(field::size, op[field::width]);
    other.set(field::src_offset, op[field::src_side.x]);
    other.set(field::dst_offset, op[field::dst_side.x]);
    other.set(field::offset, op[op.is(op::read_rect) ? field::src_side.x : field::dst_side.x]);
  } else {
    other.set(field::offset, op[field::dst_offset]);
  }
  other.set(field::buffer, op[field::dst]);
  op.each([&](const Field& field, u64 value) { other.set(field, value); });
  other.events = op.events;
  other.origin = op.origin;
  return other;
}

// A command may only be there to be complete, which another one is not until it is waited for.
template <typename Edit>
bool attempt_settled(Reducer& reducer, std::size_t index, Edit edit) {
  Case candidate = reducer.best();
  edit(candidate);
  if (reducer.attempt(candidate)) return true;
  if (candidate.ops[index][field::event] + reducer.best().ops[index][field::blocking] == 0)
    return false;
  finish_after(candidate, index);
  return reducer.attempt(std::move(candidate));
}

bool try_simpler_command(Reducer& reducer, std::size_t index) {
  const Op op = reducer.best().ops[index];
  for (const OpKind* kind :
       {&op::marker, &op::fill, &op::write, &op::read, &op::copy, &op::kernel_store}) {
    if (op_index(*kind) >= op_index(*op.kind)) break;
    Op other = recast(op, *kind);
    if (attempt_settled(reducer, index, [&](Case& c) {
          c.ops[index] = other;
          for (Op& unmap : c.ops) {
            if (op.is(op::map) && unmap[field::mapping] == op[field::new_mapping])
              unmap = recast(unmap, op::marker);
          }
        })) {
      return true;
    }
    if (kind == &op::marker) continue;
    // The failure may need just some command with real work in it.
    const Id buffer = highest_id(reducer.best()) + 1;
    other.set(field::buffer, buffer).set(field::dst, buffer).set(field::src, buffer + 1);
    other.set(field::offset, 0).set(field::src_offset, 0).set(field::dst_offset, 0);
    other.set(field::size, 1).set(field::type, 0);
    if (reducer.attempt_edit([&](Case& c) {
          c.ops[index] = other;
          for (Id id = buffer; id <= buffer + (other.has(field::src) ? 1 : 0); ++id)
            c.ops.insert(c.ops.begin(), Op(op::buffer, {{field::new_buffer, id}}));
        })) {
      return true;
    }
  }
  return op.as<bool>(field::blocking) && attempt_settled(reducer, index, [&](Case& c) {
           c.ops[index].set(field::blocking, false);
         });
}

void try_simpler_wait(Reducer& reducer, std::size_t index) {
  const Op& wait = reducer.best().ops[index];
  for (const Id event : std::vector(wait.events)) {
    const Op* command = definition_of(reducer.best(), event, ObjectKind::event);
    const Op finish(op::finish, {{field::queue, (*command)[field::queue]}});
    for (const Op& other : {finish, Op(op::callback, {{field::of_event, event}})}) {
      if (reducer.attempt_edit([&](Case& c) { c.ops[index] = other; })) return;
    }
  }
}

// A user event that is set may only be there to be some complete event.
void try_marker_for_user_event(Reducer& reducer, std::size_t index) {
  const Id event = reducer.best().ops[index].id(field::new_event);
  attempt_settled(reducer, index, [&](Case& c) {
    c.ops[index] = Op(op::marker, {{field::event, event}});
    std::erase_if(
        c.ops, [&](const Op& op) { return op.is(op::set_event) && op[field::of_event] == event; });
  });
}

// Releasing a parent may only be there to have the end of the case read its sub-buffer.
void try_read_for_release(Reducer& reducer, std::size_t index) {
  for (const Op& child : std::vector(reducer.best().ops)) {
    if (!child.is(op::sub_buffer)) continue;
    if (reducer.attempt_edit([&](Case& c) {
          erase_ops(c, index, 1, false);
          c.ops.push_back(Op(op::read, {{field::buffer, child[field::new_buffer]},
                                        {field::size, child[field::size]}}));
        })) {
      return;
    }
  }
}

}  // namespace

void pass::rearrange(Reducer& reducer) {
  reducer.attempt_edit([](Case& c) {
    const std::vector<Id> order = buffers_by_first_use(c);
    std::vector<Op> rest;
    std::ranges::remove_copy_if(c.ops, std::back_inserter(rest), creates_from_nothing);
    std::erase_if(c.ops, std::not_fn(creates_from_nothing));
    auto place = c.ops.begin();
    for (const Id id : order) {
      const auto buffer =
          std::ranges::find(c.ops, id, [](const Op& op) { return op[field::new_buffer]; });
      std::rotate(place++, buffer, buffer + 1);
    }
    c.ops.insert(c.ops.end(), rest.begin(), rest.end());
  });
}

void pass::merge_objects(Reducer& reducer) {
  constexpr std::size_t most_partners = 6;
  for (const ObjectKind kind : {ObjectKind::queue, ObjectKind::buffer, ObjectKind::event}) {
    for (std::size_t i = reducer.best().ops.size(); i-- > 0;) {
      if (i >= reducer.best().ops.size()) continue;
      const Op op = reducer.best().ops[i];
      const Id id = defined_by(op, kind);
      if (id == 0) continue;
      std::vector<Id> partners;
      if (kind == ObjectKind::queue) partners.push_back(0);
      if (op.is(op::sub_buffer)) partners.push_back(op.id(field::parent));
      for (const Op& other : reducer.best().ops) {
        const Id partner = defined_by(other, kind);
        if (partners.size() == most_partners) break;
        if (partner != 0 && partner != id) partners.push_back(partner);
      }
      const auto merge = [&](Id partner, bool keep_bytes) {
        return reducer.attempt_edit([&](Case& c) {
          for (Op& user : c.ops) {
            const auto shift = [&](const Field& buffer, const Field& offset) {
              if (keep_bytes && user[buffer] == id)
                user.set(offset, user[offset] + op[field::offset]);
            };
            shift(field::buffer, field::offset);
            shift(field::src, field::src_offset);
            shift(field::dst, field::dst_offset);
          }
          substitute(c, id, partner);
          erase_ops(c, i, 1, false);
        });
      };
      for (const Id partner : partners) {
        if (merge(partner, false) || (partner == op[field::parent] && merge(partner, true))) break;
      }
    }
  }
}

void pass::separate_buffers(Reducer& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    for (const Field* operand : {&field::dst, &field::src}) {
      if (i >= reducer.best().ops.size() || !reducer.best().ops[i].has(*operand)) continue;
      // Gives the operand a buffer of its own: a plain one, or a sub-buffer like the one it had.
      const auto separate = [&](Case& c, bool keep_sub_buffer) {
        Id fresh = highest_id(c) + 1;
        Op copy = *definition_of(c, c.ops[i].id(*operand), ObjectKind::buffer);
        c.ops[i].set(*operand, fresh);
        if (copy.is(op::sub_buffer)) {
          const Op parent = *definition_of(c, copy.id(field::parent), ObjectKind::buffer);
          if (keep_sub_buffer) {
            copy.set(field::new_buffer, fresh);
            copy.set(field::parent, ++fresh);
            c.ops.insert(c.ops.begin() + i, copy);
          }
          copy = parent;
        }
        copy.set(field::new_buffer, fresh).set(field::seed, copy[field::seed] + 1);
        c.ops.insert(c.ops.begin() + i, copy);
      };
      for (const bool keep_sub_buffer : {false, true}) {
        if (reducer.attempt_edit([&](Case& c) { separate(c, keep_sub_buffer); })) break;
      }
    }
  }
}

void pass::use_simpler_operations(Reducer& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Op& op = reducer.best().ops[i];
    if (is_command(*op.kind)) {
      try_simpler_command(reducer, i);
    } else if (op.is(op::wait)) {
      try_simpler_wait(reducer, i);
    } else if (op.is(op::user_event)) {
      try_marker_for_user_event(reducer, i);
    } else if (op.is(op::release)) {
      try_read_for_release(reducer, i);
    }
  }
}

}  // namespace clstress
