// Simpler forms of programs.
#include "core/api/program/simpler.hpp"

#include "core/api/program/program.hpp"
#include "core/case/edits.hpp"

namespace clstress {
namespace {

// The `program` operation that an object goes back to, through builds, kernels and clones.
const Op* source_operation(const Case& c, Id id) {
  const Op* op = definition_of(c, id);
  while (op != nullptr && !op->is(op::program))
    op = definition_of(c, op->id(field::program) + op->id(field::kernel));
  return op;
}

// Those after it move up. `gone` counts from 0.
void drop_argument(Case& c, std::size_t index, std::size_t gone) {
  const Case before = c;
  for (std::size_t i = gone; i < field::parameters.size(); ++i)
    c.ops[index].set(field::parameters[i], i + 1 < field::parameters.size()
                                               ? before.ops[index][field::parameters[i + 1]]
                                               : 0);
  for (std::size_t i = c.ops.size(); i-- > index;) {
    Op& op = c.ops[i];
    if (!op.has(field::argument) ||
        source_operation(before, op.id(field::kernel)) != &before.ops[index])
      continue;
    if (op[field::argument] == gone + 1) {
      erase_ops(c, i, 1, false);
    } else if (op[field::argument] > gone + 1) {
      op.set(field::argument, op[field::argument] - 1);
    }
  }
}

}  // namespace

// Most bugs need nothing of the source, which one build shows, and one that every shrink shares.
void pass::use_plain_programs(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    const Op program = reducer.best().ops[i];
    if (!program.is(op::program)) continue;
    const auto attempt = [&](bool drops_arguments, bool resets_numbers) {
      return reducer.attempt_edit([&](Case& c) {
        for (std::size_t left = drops_arguments ? source_of(program).arguments.size() : 0; left > 0;
             --left)
          drop_argument(c, i, left - 1);
        c.ops[i].each([&](const Field& field, u64& value) {
          if (resets_numbers && field.is_number()) value = field.simplest;
        });
        for (Op& op : c.ops) op.set_if_present(resets_numbers ? &field::kernel_number : nullptr, 0);
      });
    };
    attempt(true, true) || attempt(true, false) || attempt(false, true);
  }
}

void pass::drop_arguments(Reduction& reducer) {
  for (std::size_t i = 0; i < reducer.best().ops.size(); ++i) {
    for (std::size_t gone = field::parameters.size(); gone-- > 0;) {
      if (reducer.best().ops[i][field::parameters[gone]] != 0)
        reducer.attempt_edit([&](Case& c) { drop_argument(c, i, gone); });
    }
  }
}

// How a program came to be executable seldom matters to a bug in its kernels.
void pass::use_stock_programs(Reduction& reducer) {
  const auto builds = [](const Op& op) {
    return op.is(op::build) || op.is(op::compile) || op.is(op::link) || op.is(op::reload);
  };
  if (std::ranges::none_of(reducer.best().ops, builds)) return;
  for (const Origin origin : {Origin::stock, Origin::stock_with_info}) {
    reducer.attempt_edit([&](Case& c) {
      for (Op& op : c.ops) {
        if (op.has(field::program))
          op.set(field::program,
                 created_by(*source_operation(reducer.best(), op.id(field::program))));
        op.set_if_present(&field::program_origin, origin).set_if_present(&field::variable, false);
      }
      std::erase_if(c.ops, builds);
    });
  }
}

}  // namespace clstress
