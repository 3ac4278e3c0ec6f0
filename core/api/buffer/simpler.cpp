#include "core/api/buffer/simpler.hpp"

#include "core/api/buffer/buffer.hpp"
#include "core/api/event/event.hpp"
#include "core/api/event/simpler.hpp"
#include "core/api/object/object.hpp"

namespace clstress {
namespace {

// Rounds the call's numbers to what is legal, and makes every buffer large enough for them.
void make_valid(Case& c, std::size_t index) {
  Op& call = c.ops[index];
  const u64 unit = call.unit();
  if (call.is(op::copy) && &call.mistake() == &mistake::overlap)
    call.set(field::dst_offset, call[field::src_offset] + call[field::size]);
  u64 reach = 1;
  call.set(field::invalid, mistake::none).each([&](const Field& field, u64& value) {
    if (!field.is_number() || field.is_setting()) return;
    value = (std::clamp(value, field.simplest, 128 * KiB) + unit - 1) / unit * unit;
    reach += value;
  });
  grow_memory(c, index, 2 * reach);
  for (Op& op : c.ops) op.set_if_present(&field::host, 0);
}

// The failure may need just some command with real work in it.
bool attempt_on_new_buffers(Reduction& reducer, std::size_t index, Op command) {
  Case c = reducer.best();
  Id id = highest_id(c);
  for (const Operand& operand : {command.kind->target, command.kind->source}) {
    if (operand.object == nullptr) continue;
    if (operand.object->object != &object::buffer) return false;
    command.set(*operand.object, ++id).set(*operand.offset, 0);
    c.ops.insert(c.ops.begin(), Op(op::buffer, {{field::new_buffer, id}}));
    ++index;
  }
  command.set(*command.kind->size, 1).set_if_present(command.kind->element, 0);
  c.ops[index] = std::move(command);
  return reducer.attempt(std::move(c));
}

// The failure may need two commands to be alike, whatever they are.
bool attempt_for_all_alike(Reduction& reducer, const OpKind& from, const OpKind& to) {
  return std::ranges::count(reducer.best().ops, &from, &Op::kind) > 1 &&
         reducer.attempt_edit([&](Case& c) {
           for (u64 seed = c.ops.size(); Op& op : c.ops) {
             if (op.is(from)) op = recast(op, to).set_if_present(&field::seed, seed++);
           }
         });
}

void try_simpler_command(Reduction& reducer, std::size_t index) {
  const Op op = reducer.best().ops[index];
  for (const OpKind* kind : op_kinds()) {
    if (kind->rank >= op.kind->rank) break;
    if (!kind->stands_in) continue;
    Case c = reducer.best();
    c.ops[index] = recast(op, *kind);
    for (Op& unmap : c.ops) {
      if (unmap.is(op::unmap) && unmap[field::mapping] == created_by(op))
        unmap = recast(unmap, op::marker);
    }
    if (attempt_settled(reducer, index, std::move(c))) return;
    if (kind->size != nullptr && attempt_on_new_buffers(reducer, index, recast(op, *kind))) return;
    if (attempt_for_all_alike(reducer, *op.kind, *kind)) return;
  }
  if (!op.as<bool>(field::blocking)) return;
  Case c = reducer.best();
  c.ops[index].set(field::blocking, false);
  attempt_settled(reducer, index, std::move(c));
}

// Releasing a parent may only be there to have the end of the case read its sub-buffer.
void try_read_for_release(Reduction& reducer, std::size_t index) {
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

bool offer_explicit_copies(const Case& c, const OpKind& creator, FailureKind expected,
                           const Trial& trial,
                           const std::function<void(Case&, const Op& source, Id to)>& copy_out) {
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    const Op& source = c.ops[i];
    if (!source.is(creator) || Memory::host_reads(host_choices[source[field::host]].flags))
      continue;
    Case variant = c;
    variant.ops[i].set(field::host, 0);
    const Id to = highest_id(c) + 1;
    variant.ops.push_back(Op(op::buffer, {{field::new_buffer, to},
                                          {field::size, staging_bytes},
                                          {field::seed, source[field::seed] + 1}}));
    copy_out(variant, source, to);
    if (offer(std::move(variant), expected, trial)) return true;
  }
  return false;
}

bool theory::final_copy_is_wrong(const Case& c, const Symptom& symptom, const Trial& trial) {
  const auto copy_out = [](Case& variant, const Op& source, Id to) {
    const u64 size = std::min(source[field::size], largest_whole_read);
    for (u64 at = 0; at < size; at += staging_bytes) {
      variant.ops.push_back(Op(op::copy, {{field::src, created_by(source)},
                                          {field::dst, to},
                                          {field::src_offset, at},
                                          {field::size, std::min(size - at, staging_bytes)}}));
    }
  };
  return offer_explicit_copies(c, op::buffer, symptom.kind, trial, copy_out);
}

void pass::use_simpler_commands(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    if (is_command(*reducer.best().ops[i].kind)) {
      try_simpler_command(reducer, i);
    } else if (reducer.best().ops[i].is(op::release)) {
      try_read_for_release(reducer, i);
    }
  }
}

// A buffer has its contents either from its creation or from a command, and a sub-buffer has its
// flags either of its own or from its parent.
void pass::settle_at_creation(Reduction& reducer) {
  const std::vector<Op>& ops = reducer.best().ops;
  for (std::size_t i = 0; i < ops.size() && ops.size() <= short_case; ++i) {
    if (!ops[i].is(op::buffer)) continue;
    const Op buffer = ops[i];
    const auto alloc = buffer.as<Alloc>(field::alloc);
    for (std::size_t user = i + 1; user < ops.size(); ++user) {
      const bool child = ops[user][field::parent] == buffer[field::new_buffer];
      for (const Field* flag : {&field::access, &field::host}) {
        if (!child || ops[i][*flag] == 0) continue;
        reducer.attempt_edit([&](Case& c) {
          c.ops[user].set(*flag, c.ops[i][*flag]);
          c.ops[i].set(*flag, 0);
        });
      }
      if (alloc != Alloc::alloc || !ops[user].has(field::seed) || !is_command(*ops[user].kind))
        continue;
      if (reducer.attempt_edit([&](Case& c) {
            c.ops[i].set(field::alloc, Alloc::alloc_copy);
            erase_ops(c, user, 1, true);
          })) {
        break;
      }
    }
  }
}

void pass::mend_invalid_calls(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Mistake* made = &reducer.best().ops[i].mistake();
    // A crash or hang may not care that the call is invalid.
    if (made == &mistake::none || reducer.attempt_edit([&](Case& c) { make_valid(c, i); }))
      continue;
    // A bounds check that is missing or too narrow does not need the sum to wrap.
    for (const int bits : {16, 32, 60}) {
      if (made != &mistake::wrap) break;
      reducer.attempt_edit([&](Case& c) {
        c.ops[i].set(field::invalid, mistake::range).each([&](const Field& field, u64& value) {
          if (field.is_number() && value >> 60 != 0) value &= (u64{1} << bits) - 1;
        });
      });
    }
  }
}

}  // namespace clstress
