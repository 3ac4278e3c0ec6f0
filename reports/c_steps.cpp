#include "reports/c_steps.hpp"

#include <format>
#include <set>

#include "core/case/text.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

// A reproducer is run by hand and can afford to be sure.
constexpr u64 hold_microseconds = 200'000;

u64 phase_step(const Piece& from, const Piece& to) {
  return (u64{to.content.phase} + from.content.period - from.content.phase) % from.content.period;
}

// How many times the first `group` pieces recur at even steps, as the rows of a rectangle do.
std::size_t recurrences(std::span<const Piece> pieces, std::size_t group) {
  std::size_t i = group;
  for (; i < pieces.size(); ++i) {
    const Piece& before = pieces[i - group];
    const Piece& here = pieces[i];
    const Piece& first = pieces[i % group];
    const Piece& second = pieces[i % group + group];
    const auto kind = [](const Piece& p) {
      return std::tuple(p.size, p.content.style, p.content.start, p.content.period);
    };
    if (kind(here) != kind(before) || here.begin - before.begin != second.begin - first.begin ||
        phase_step(before, here) != phase_step(first, second)) {
      break;
    }
  }
  return i / group;
}

class Writer {
 public:
  explicit Writer(const PlannedCase& planned)
      : c_(planned.c),
        plan_(planned.plan),
        names_(slot_names(plan_)),
        objects_(object_names(c_)),
        sizes_(names_.size()),
        lent_(names_.size()),
        protected_(names_.size()),
        event_references_(names_.size()) {}

  CSteps write() && {
    declare_variables();
    for (const Step& step : plan_.steps) {
      if (step.thread == 0) write(step);
    }
    end_function();
    // The heap that is watched must hold nothing of ours.
    for (Slot slot = 0; slot < names_.size() && plan_.runs_again != nullptr; ++slot) {
      if (plan_.slots[slot].kind == &object::callback) line("free({});", names_[slot]);
    }
    return std::move(out_);
  }

 private:
  template <typename... Values>
  void line(std::format_string<Values...> text, Values&&... values) {
    ((out_.statements += "  ") += std::format(text, std::forward<Values>(values)...)) += '\n';
  }

  void declare_variables() {
    const bool shared = std::ranges::any_of(plan_.steps, &Step::thread);
    for (Slot slot = main_queue_slot + 1; slot < names_.size(); ++slot) {
      const ObjectKind* kind = plan_.slots[slot].kind;
      if (shared) out_.threads += std::format("\nstatic {}{};", kind->c_type, names_[slot]);
      line("{}{} = {};", shared ? "" : kind->c_type, names_[slot],
           kind == &object::callback ? "calloc(1, sizeof(callback))"
           : kind->initial != 0      ? spell_number(kind->initial)
                                     : "NULL");
    }
    if (shared) out_.threads += '\n';
  }

  void write(const Step& step) {
    if (std::exchange(shown_, step.op) != step.op) {
      out_.statements += '\n';
      line("/* {} */", step.op < c_.ops.size() ? format_op(c_.ops[step.op], objects_)
                                               : "Finish, compare every buffer, and release.");
      if (plan_.terminates(step.op)) line("commands = 0; /* these may now end with any error */");
    }
    if (std::exchange(advisory_, step.advisory) != step.advisory)
      line("advisory = {:d};", advisory_);
    const bool untimed = step.builds && step.thread == 0;
    if (untimed) line("alarm(0);");
    std::visit([this](const auto& action) { put(action); }, step.action);
    if (untimed) line("alarm(time_limit);");
  }

  void end_function() {
    if (std::exchange(advisory_, false)) line("advisory = 0;");
  }

  template <typename CallOrCheck>
  [[nodiscard]] std::vector<std::string> arguments(const CallOrCheck& call) const {
    std::vector<std::string> texts;
    for (const Arg& arg : plan_.args_of(call)) {
      const bool as_number =
          arg.kind != Arg::number && (call.function->pointers >> texts.size() & 1) == 0;
      const std::string text = spell(plan_, names_, arg);
      texts.push_back(as_number ? std::format("(uintptr_t)({})", text) : text);
    }
    return texts;
  }

  // `packed` is a C expression.
  [[nodiscard]] std::string position(const std::string& packed, const Pitches& pitches) const {
    if (pitches.row == 0) return packed;
    return std::format("pitched({}, {}, {}, {}, {})", packed, pitches.width, pitches.height,
                       names_[pitches.row], names_[pitches.slice]);
  }

  // As in the executor, but the reproducer learns only when it runs whether there is a gate.
  void close_gate(const step::Call& call, std::span<std::string> texts) {
    const std::span<const Arg> args = plan_.args_of(call);
    for (std::size_t i = 0; i < args.size(); ++i) {
      if (args[i].blocks()) texts[i] = "gate ? CL_FALSE : CL_TRUE";
    }
    line("close_gate({:d});", call.gate == step::Gate::by_barrier);
    if (call.gate == step::Gate::by_barrier) {
      if (args.front().index != main_queue_slot) texts.front().insert(0, "gate ? main_queue : ");
      return;
    }
    const u64 count = args[args.size() - 3].value;
    std::string events = "gate";
    if (count != 0) {
      for (const u64 slot : plan_.words_of(args[args.size() - 2])) events += ", " + names_[slot];
    }
    texts[args.size() - 3] = std::format("gate ? {} : {}", count + 1, count);
    texts[args.size() - 2] = std::format("gate ? HANDLES({}) : {}", events, texts[args.size() - 2]);
  }

  void put(const Leeway& leeway) {
    if (leeway.kind == Leeway::none) return;
    constexpr auto meanings = words("", "RIGHT", "ADVISORY", "SHORTAGE");
    line("{}TOLERATE({}, {});",
         leeway.before == 0 ? "" : std::format("if (opencl_version < {}) ", leeway.before),
         symbols::status.spell(static_cast<u64>(leeway.status)), meanings.at(leeway.kind));
  }
  void put(const step::Call& call) {
    std::vector<std::string> args = arguments(call);
    if (call.gate != step::Gate::none) close_gate(call, args);
    if (call.function->creates) args.emplace_back("&status");
    std::string status = std::format("{}({})", call.function->name, joined(args, ", "));
    if (call.function->creates)
      status = std::format("({} = {}, status)", names_[call.result], status);
    const auto code = [&](std::size_t i) {
      return symbols::status.spell(static_cast<u64>(call.mistake->codes[i]));
    };
    if (const Slot object = plan_.args_of(call).front().index;
        call.references != 0 && event_references_[object] > 0) {
      event_references_[object] += call.references;
      if (event_references_[object] == 0) line("forget({});", names_[object]);
    }
    put(call.leeway);
    const Arg& last = plan_.args_of(call).back();
    if (call.mistake != &mistake::none) {
      line("REFUSED({}, {}, {});", status, code(0), code(1));
    } else if (call.function->enqueues) {
      const Slot event = last.kind == Arg::slot_out ? last.index : 0;
      line("ENQUEUE({}, {});", status, names_[event]);
      if (event != 0) event_references_[event] = 1;
    } else {
      line("CHECK({});", status);
    }
    for (const Slot made : {call.result, last.kind == Arg::slot_out ? last.index : 0}) {
      if (made != 0)
        line("expect_result(\"{}\", returned, {});", call.function->name, names_[made]);
    }
    if (call.gate != step::Gate::none) line("open_gate();");
  }
  void put(const step::Check& check) {
    if (check.args.count == 0) {
      line("{}();", check.function->name);
    } else {
      line("EXPECT({}, {});", check.function->name, joined(arguments(check), ", "));
    }
  }
  void put(const step::ReleaseIfCreated& created) {
    line("if ({0}) CHECK({1}({0}));", names_[created.object],
         plan_.slots[created.object].kind->release->name);
  }
  std::size_t source_number(KernelId kernel) {
    if (!std::ranges::contains(out_.kernels, kernel)) out_.kernels.push_back(kernel);
    return static_cast<std::size_t>(std::ranges::find(out_.kernels, kernel) - out_.kernels.begin());
  }
  void put(const step::GetKernel& get) {
    if (get.kernel.program->needs_device_queue) line("keep_device_queue();");
    line("{}get_kernel(&source{}, {:d}, {});", get.slot != 0 ? names_[get.slot] + " = " : "",
         source_number(get.kernel), get.fresh, get.group);
  }
  void put(const step::Allocate& allocate) {
    sizes_[allocate.host] = allocate.size;
    line("{} = host_array({}, {});", names_[allocate.host], spell_number(allocate.size),
         allocate.skew);
  }
  void put(const step::Protect& protect) {
    protected_[protect.host] = true;
    line("protect({}, {}, PROT_READ);", names_[protect.host], spell_number(sizes_[protect.host]));
  }
  void put(const step::Free& free) {
    if (protected_[free.host])
      line("protect({}, {}, PROT_READ | PROT_WRITE);", names_[free.host],
           spell_number(sizes_[free.host]));
    line("{}({}, {});", lent_[free.host] ? "check_guards" : "discard", names_[free.host],
         spell_number(sizes_[free.host]));
  }
  void put(const step::Lend& lend) { lent_[lend.host] = true; }
  void put(const step::Store& store) {
    if (const u64 width = store.pitches.width; store.pitches.row != 0) {
      line("for (size_t at = 0; at < {}; at += {})", store.piece.size, width);
      line("  store({}, {}, {}, {});", names_[store.pointer], position("at", store.pitches), width,
           spell(store.piece.content, " + at"));
      return;
    }
    line("store({}, {}, {}, {});", names_[store.pointer], spell_number(store.piece.begin),
         spell_number(store.piece.size), spell(store.piece.content));
  }
  void put(const step::Expect& expect) {
    const std::string what = expect.offset == max_u64 ? "a rectangle of " + names_[expect.buffer]
                             : expect.offset == 0
                                 ? names_[expect.buffer]
                                 : std::format("{} from {}", names_[expect.buffer], expect.offset);
    for (std::span pieces = plan_.pieces_of(expect); !pieces.empty();) {
      const std::size_t group = recurrences(pieces, 1) >= 3 ? 1 : 2;
      const std::size_t times = recurrences(pieces, group);
      if (times < 3) {
        line("expect(\"{}\", {}, {}, {}, {});", what, names_[expect.pointer],
             position(spell_number(pieces[0].begin), expect.pitches), spell_number(pieces[0].size),
             spell(pieces[0].content));
        pieces = pieces.subspan(1);
        continue;
      }
      line("for (size_t i = 0; i < {}; ++i) {{", times);
      for (std::size_t i = 0; i < group; ++i) {
        const Piece& next = pieces[i + group];
        line("  expect(\"{}\", {}, {}, {}, {});", what, names_[expect.pointer],
             position(std::format("{} + i * {}", spell_number(pieces[i].begin),
                                  spell_number(next.begin - pieces[i].begin)),
                      expect.pitches),
             spell_number(next.size),
             spell(pieces[i].content, std::format(" + i * {}", phase_step(pieces[i], next))));
      }
      line("}}");
      pieces = pieces.subspan(group * times);
    }
  }
  void put(const step::AwaitCallback& await) {
    line("await_callback({});", names_[await.callback]);
  }
  void put(const step::Pause& pause) { line("pause_for({});", pause.microseconds); }
  void put(const step::Urge& urge) {
    line("if (!flush_blocks()) CHECK(clFlush({}));", names_[urge.queue]);
  }
  void put(const step::Hold& /*hold*/) {
    line("pause_for({});", c_.repeat > 64 || plan_.runs_again != nullptr ? hold_microseconds / 100
                                                                         : hold_microseconds);
  }
  void put(const step::Enter& own) {
    line("enter({}, {});", names_[own.context], names_[own.queue]);
  }
  void put(const step::Leave& /*leave*/) { line("leave();"); }
  void put(const step::UseDevice& use) { line("use_device({});", names_[use.device]); }
  void put(const step::Join& join) {
    const std::span steps = plan_.steps_of(join);
    end_function();
    std::set<u8> numbers;
    for (const Step& step : steps) {
      numbers.insert(step.thread);
      // What is kept for a context is not safe to add to from a thread.
      if (const auto* get = std::get_if<step::GetKernel>(&step.action))
        line("get_kernel(&source{}, 0, 0);", source_number(get->kernel));
    }
    const u64 joining = shown_;
    std::string main_statements = std::exchange(out_.statements, {});
    std::vector<std::string> functions;
    for (const u8 number : numbers) {
      for (const Step& step : steps) {
        if (step.thread == number) write(step);
      }
      end_function();
      out_.threads += std::format("\nstatic void {}(void) {{{}}}\n",
                                  functions.emplace_back(thread_names_.next("thread")),
                                  std::exchange(out_.statements, {}));
    }
    out_.statements = std::move(main_statements);
    shown_ = joining;
    const bool builds = std::ranges::any_of(steps, &Step::builds);
    if (builds) line("alarm(10 * time_limit);");
    line("run_threads({}, (thread_body[]){{{}}});", functions.size(), joined(functions, ", "));
    if (builds) line("alarm(time_limit);");
  }

  const Case& c_;
  const Plan& plan_;
  std::vector<std::string> names_;
  std::vector<std::string> objects_;
  std::vector<u64> sizes_;
  std::vector<bool> lent_;
  std::vector<bool> protected_;
  std::vector<int> event_references_;  // of commands' events
  Numbering thread_names_;
  u64 shown_ = max_u64;  // the operation of the last comment
  bool advisory_ = false;
  CSteps out_;
};

}  // namespace

CSteps c_steps(const PlannedCase& planned) { return Writer(planned).write(); }

}  // namespace clstress
