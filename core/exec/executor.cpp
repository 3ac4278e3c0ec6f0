#include "core/exec/executor.hpp"

#include <cstring>
#include <format>
#include <ranges>
#include <thread>

#include "core/model/mistakes.hpp"
#include "core/plan/capabilities.hpp"

namespace clstress {
namespace {

constexpr std::size_t max_sessions = 200;
constexpr std::size_t scratch_alignment = 128;

void CL_CALLBACK end_loan(cl_mem /*buffer*/, void* block) {
  static_cast<HostBlock*>(block)->lent.store(false, std::memory_order_release);
}

u64 word(const void* pointer) { return reinterpret_cast<u64>(pointer); }

cl_int release(const ObjectKind& kind, void* handle) {
  const u64 argument = word(handle);
  return kind.release->invoke(&argument, handle);
}

}  // namespace

thread_local Executor::Cursor Executor::cursor_;

Executor::Executor(Device device, Pulse& pulse, BinaryStore binaries)
    : device_(std::move(device)), pulse_(pulse), binaries_(binaries) {
  shared_ = &sessions_.emplace_back(device_, binaries_);
  c::context = shared_->context();
  device_.info.measure(true);
}

Verdict Executor::run(const Plan& plan, u64 repeat, std::chrono::microseconds hold) {
  pulse_.work.store(plan.work, std::memory_order_relaxed);
  pulse_.work_items.store(plan.work_items, std::memory_order_relaxed);
  pulse_.paused.store(plan.paused, std::memory_order_relaxed);
  hold_ = hold;
  Verdict verdict;
  u64 executions = 0;
  try {
    while (executions < repeat) {
      pulse_.executions.store(++executions, std::memory_order_relaxed);
      cursor_.op = 0;
      cursor_.step = nullptr;
      if (unfinished_ && !abandon()) {
        Verdict lost = Verdict::undecided("an earlier case left the context unusable");
        lost.retire = true;
        throw Stop{std::move(lost)};
      }
      pulse_.step.store(0, std::memory_order_relaxed);
      pulse_.enter(Pulse::running);
      plan_ = &plan;
      run_once();
    }
  } catch (Stop& stop) {
    verdict = std::move(stop.verdict);
    verdict.failure.log = std::exchange(cursor_.log, {});
    verdict.failure.look = std::exchange(cursor_.look, 0);
  } catch (const std::bad_alloc&) {
    verdict = Verdict::undecided("the host ran out of memory");
  }
  if (verdict.status == Verdict::inconclusive) verdict.failure.op = cursor_.op;
  verdict.executions = executions;
  // A gate that is still closed stays so for good.
  verdict.retire |= std::exchange(gate_, nullptr) != nullptr;
  // So does a context of the case's own, which may hold much of a device's memory.
  verdict.retire |= unfinished_ && (session_ == nullptr || session_ != home_);
  // A fuzz target on its own has no supervisor to replace it, and must at least not drain or reuse
  // this context.
  if (verdict.retire && session_ == shared_) shared_ = nullptr;
  verdict.retire |= sessions_.size() > max_sessions;
  pulse_.enter(Pulse::idle);
  return verdict;
}

void Executor::run_once() {
  try {
    run_steps();
    void* unused = nullptr;
    for (u64 runs = 1;
         plan_->runs_again != nullptr && plan_->runs_again->invoke(&runs, unused) != 0; ++runs) {
      pulse_.enter(Pulse::running);
      run_steps();
    }
  } catch (CheckFailed& found) {
    fail(std::move(found.symptom), std::move(found.where), std::move(found.expected),
         std::move(found.actual), found.rule);
  } catch (const CallFailed& error) {
    cursor_.log = error.log;
    judge(error.function, error.status);
  } catch (const CommandTerminated& command) {
    excuse_termination(command.status);
    judge("a-command", command.status);
  } catch (Undecided& why) {
    throw Stop{Verdict::undecided(std::move(why.reason))};
  }
}

void Executor::run_steps() {
  commands_ = 0;
  variables_.clear();
  c::context_ran_short = 0;
  records_.resize(abandoned_records_);
  structs_.resize(abandoned_structs_);
  variables_.resize(plan_->slots.size());
  for (Slot slot = 0; slot < variables_.size(); ++slot) {
    variables_[slot].kind = plan_->slots[slot].kind;
    if (slot != 0) variables_[slot].value = reinterpret_cast<void*>(variables_[slot].kind->initial);
    if (variables_[slot].kind == &object::callback)
      variables_[slot].value = &records_.emplace_back();
  }
  home_ = nullptr;
  perform(step::UseDevice{});
  go_home();

  unfinished_ = true;
  for (u32 index = 0; index < plan_->steps.size(); ++index) {
    const Step& step = plan_->steps[index];
    if (step.thread != 0) continue;  // it runs with its join
    if (step.builds) pulse_.enter(Pulse::building);
    take_step(index);
    if (step.builds) pulse_.enter(Pulse::running);
  }
  unfinished_ = plan_->disposable;
}

void Executor::take_step(u32 index) {
  const Step& step = plan_->steps[index];
  pulse_.step.store(index, std::memory_order_relaxed);
  cursor_.op = step.op;
  cursor_.step = &step;
  std::visit([this](const auto& action) { perform(action); }, step.action);
}

void Executor::enter(Session& session) {
  session_ = &session;
  c::context = session.context();
  variables_[main_queue_slot].value = session.queue();
}

void Executor::go_home() {
  if (home_ == nullptr && plan_->disposable) home_ = &sessions_.emplace_back(device_, binaries_);
  if (home_ == nullptr && shared_ == nullptr) shared_ = &sessions_.emplace_back(device_, binaries_);
  if (home_ == nullptr) home_ = shared_;
  enter(*home_);
}

// Clears up after a run that stopped early. This waits until the next run, so that a driver that
// falls over here has not taken the verdict with it. Returns false if the context has failed; after
// a fault on the device, a driver may give this process no other.
bool Executor::abandon() {
  bool usable = true;
  pulse_.enter(Pulse::clearing_up);
  unfinished_ = false;
  abandoned_records_ = records_.size();
  abandoned_structs_ = structs_.size();
  const auto each_live = [&](const ObjectKind* kind, auto act) {
    for (const Variable& variable : variables_) {
      if (variable.kind == kind && variable.references > 0)
        act(variable.value, variable.references);
    }
  };
  bool drained = session_ != nullptr && session_ == shared_;
  if (drained) {
    for (const Variable& variable : variables_) {
      if (variable.unset) clSetUserEventStatus(static_cast<cl_event>(variable.value), CL_COMPLETE);
      if (variable.kind == &object::queue && variable.references == 0 &&
          variable.value != nullptr && variable.value != session_->queue()) {
        drained = false;
      }
    }
    clFlush(session_->queue());
    each_live(&object::queue,
              [](void* queue, int) { clFlush(static_cast<cl_command_queue>(queue)); });
    const auto finish = [&](void* queue, int /*references*/) {
      // An error here may be a termination, after which the context is of no more use.
      if (clFinish(static_cast<cl_command_queue>(queue)) == CL_SUCCESS) return;
      drained = usable = false;
      shared_ = nullptr;
    };
    each_live(&object::queue, finish);
    finish(session_->queue(), 1);
    for (const ObjectKind* kind : object_kinds()) {
      each_live(kind, [&](void* handle, int references) {
        if (kind->release == nullptr) return;
        while (references-- > 0) release(*kind, handle);
      });
    }
  }
  for (Variable& variable : variables_) {
    if (!variable.block) continue;
    variable.block->poisoned = 0;  // its guards may be damaged
    // Memory that a command may still use can never be touched again.
    if (drained) {
      pool_.give_back(std::move(variable.block));
    } else {
      lost_blocks_.push_back(std::move(variable.block));
    }
  }
  return usable;
}

void Executor::fail(Symptom symptom, std::string where, std::string expected, std::string actual,
                    std::string_view rule, bool retire) const {
  // No shortage explains an invalid call that is accepted, which is what asks to retire.
  if (!retire) excuse_late_shortage(false);
  if (cursor_.step != nullptr && cursor_.step->advisory) symptom.kind = FailureKind::advisory;
  Verdict verdict;
  verdict.status = Verdict::failed;
  verdict.failure = {std::move(symptom), std::move(where),  std::move(expected),
                     std::move(actual),  std::string(rule), cursor_.op};
  verdict.retire = retire;
  throw Stop{std::move(verdict)};
}

void Executor::judge(std::string_view function, cl_int status, const Mistake& mistake,
                     Leeway leeway, const Function* records) {
  static_assert(any_error == c::ANY_ERROR);
  static_assert(+Leeway::right == c::RIGHT && +Leeway::advisory == c::ADVISORY &&
                +Leeway::shortage == c::SHORTAGE);
  const int meaning = c::meaning_of(status, mistake.codes[0], mistake.codes[1],
                                    leeway.of_status(status, c::opencl_version));
  if (meaning == c::RIGHT) return;
  const bool accepted = status == CL_SUCCESS;
  if (!accepted) excuse_status(function, status, meaning == c::SHORTAGE);
  std::string expected = spell(mistake.codes[0]);
  if (mistake.codes[1] != mistake.codes[0]) expected += " or " + spell(mistake.codes[1]);
  const bool valid = &mistake == &mistake::none;
  const std::string_view subject = mistake.of_wait_list ? "enqueue"
                                   : records != nullptr ? records->name
                                                        : function;
  const std::string_view made = mistake.general().name;
  const std::string detail = valid ? std::format("{}-returns-{}", subject, spell(status))
                             : accepted
                                 ? std::format("{}-accepts-{}", subject, made)
                                 : std::format("{}-{}-returns-{}", subject, made, spell(status));
  fail({meaning == c::ADVISORY ? FailureKind::advisory : FailureKind::wrong_status, detail},
       std::format("the result of {}", function), expected, spell(status),
       valid ? std::format("{}: none of its listed errors applies, so it must succeed", function)
             : std::format("{}, its list of errors: {}", function, mistake.meaning),
       accepted && (mistake.dangerous || (!device_.info.has(capability::cpu) && !valid)));
}

u8* Executor::address(Slot pointer, u64 packed, const Pitches& pitches) const {
  if (pitches.row == 0) return value<u8*>(pointer) + packed;
  return value<u8*>(pointer) + c::pitched(packed, pitches.width, pitches.height,
                                          word(value<void*>(pitches.row)),
                                          word(value<void*>(pitches.slice)));
}

u8* Executor::scratch(u64 size) {
  u8* start = cursor_.scratch.get() + cursor_.scratch_used;
  start += -word(start) % scratch_alignment;
  cursor_.scratch_used = static_cast<std::size_t>(start - cursor_.scratch.get()) + size;
  return start;
}

u8* Executor::in_scratch(const void* bytes, u64 size) {
  return static_cast<u8*>(std::memcpy(scratch(size), bytes, size));
}

u64 Executor::resolve(const Arg& arg) {
  switch (arg.kind) {
    case Arg::number:
      return arg.value;
    case Arg::null:
      return 0;
    case Arg::context:
      return word(c::context);
    case Arg::device:
      return word(c::device);
    case Arg::devices:
      return word(in_scratch(static_cast<const void*>(&c::device), sizeof(cl_device_id)));
    case Arg::text:
    case Arg::texts: {
      std::vector<u8*> copies;
      for (const std::string& text : std::span(plan_->texts).subspan(arg.index, arg.value))
        copies.push_back(in_scratch(text.c_str(), text.size() + 1));
      return word(arg.kind == Arg::text ? copies.front()
                                        : in_scratch(static_cast<const void*>(copies.data()),
                                                     copies.size() * sizeof(u8*)));
    }
    case Arg::literal:
      return word(plan_->texts[arg.index].c_str());
    case Arg::slot:
      return word(variables_[arg.index].value) + arg.value;
    case Arg::slot_out:
      return word(&variables_[arg.index].value);
    case Arg::slots:
    case Arg::sizes: {
      u8* array = scratch(arg.value * sizeof(u64));
      for (u8* next = array; u64 element : plan_->words_of(arg)) {
        if (arg.kind == Arg::slots) element = word(variables_[element].value);
        std::memcpy(next, &element, sizeof element);
        next += sizeof element;
      }
      return word(array);
    }
    case Arg::pointers: {
      std::vector<u64> addresses;
      for (const auto pair : plan_->words_of(arg) | std::views::chunk(2))
        addresses.push_back(word(variables_[pair[0]].value) + pair[1]);
      return word(in_scratch(addresses.data(), addresses.size() * sizeof(u64)));
    }
    case Arg::numbers: {
      std::vector<cl_uint> numbers;
      for (const u64 slot : plan_->words_of(arg))
        numbers.push_back(static_cast<cl_uint>(word(variables_[slot].value)));
      return word(in_scratch(numbers.data(), numbers.size() * sizeof(cl_uint)));
    }
    case Arg::bytes: {
      u8* bytes = scratch(arg.value);
      plan_->pieces[arg.index].content.write(bytes, arg.value);
      return word(bytes);
    }
    case Arg::record: {
      const std::scoped_lock lock(bookkeeping_);
      u8* start = structs_.emplace_back().bytes.data();
      for (std::size_t i = 0; u64 element : plan_->words_of(arg)) {
        const Layout::Member& member = arg.layout->members[i++];
        if (member.type == Layout::slot) element = word(variables_[element].value);
        std::memcpy(start + member.offset, &element, member.size);
      }
      return word(start);
    }
    case Arg::scratch:
      return word(scratch(sizeof(u64)));
  }
  return 0;
}

std::array<u64, max_arguments> Executor::resolve(std::span<const Arg> args) {
  std::array<u64, max_arguments> words;
  cursor_.scratch_used = 0;
  for (std::size_t i = 0; i < args.size(); ++i) words[i] = resolve(args[i]);
  return words;
}

// `words` are an enqueue call's: the queue comes first, and the wait list and the event last.
void Executor::close_gate(const step::Call& call, std::span<u64> words) {
  cl_int status = status_not_stored;
  gate_ = clCreateUserEvent(session_->context(), &status);
  judge("clCreateUserEvent", status);
  c::expect_result("clCreateUserEvent", status, gate_);
  const std::span<const Arg> args = plan_->args_of(call);
  for (std::size_t i = 0; i < args.size(); ++i) {
    if (args[i].blocks()) words[i] = CL_FALSE;
  }
  if (call.gate == step::Gate::by_barrier) {
    words.front() = word(session_->queue());
    judge("clEnqueueBarrierWithWaitList",
          clEnqueueBarrierWithWaitList(session_->queue(), 1, &gate_, nullptr));
    return;
  }
  u64& count = words[words.size() - 3];
  u64& list = words[words.size() - 2];
  auto* longer = reinterpret_cast<cl_event*>(scratch((count + 1) * sizeof(u64)));
  longer[0] = gate_;
  std::copy_n(reinterpret_cast<const cl_event*>(list), count++, longer + 1);
  list = word(longer);
}

void Executor::open_gate() {
  judge("clSetUserEventStatus", clSetUserEventStatus(gate_, CL_COMPLETE));
  judge("clReleaseEvent", clReleaseEvent(std::exchange(gate_, nullptr)));
}

void Executor::perform(const step::Call& call) {
  const std::span<const Arg> args = plan_->args_of(call);
  std::array words = resolve(args);
  const bool gated = call.gate != step::Gate::none && !device_.info.has(capability::cpu);
  if (gated) close_gate(call, std::span(words).first(args.size()));
  void* result = nullptr;
  const cl_int status = call.function->invoke(words.data(), result);
  Content::poison().write(cursor_.scratch.get(), cursor_.scratch_used);

  if (status == CL_SUCCESS) {
    if (call.references != 0) {
      const std::scoped_lock lock(bookkeeping_);
      variables_[args.front().index].references += call.references;
    }
    if (cursor_.step->sets_user_event()) variables_[args.front().index].unset = false;
    if (call.result != 0) {
      variables_[call.result].value = result;
      variables_[call.result].unset = variables_[call.result].kind == &object::event;
    }
  }
  const Slot made = args.back().kind == Arg::slot_out ? args.back().index : call.result;
  if (status == CL_SUCCESS && made != 0 && variables_[made].value != nullptr) {
    variables_[made].references = 1;
    variables_[made].of_command = call.function->enqueues && made != call.result;
  }
  judge(call.function->name, status, *call.mistake, call.leeway, call.records);
  if (gated) open_gate();
  if (call.function->enqueues && call.mistake == &mistake::none) ++commands_;
  const char* name = call.function->name.data();  // a literal, so it ends in a NUL
  if (call.result != 0) c::expect_result(name, status, result);
  if (made != call.result)
    c::expect_result(call.mistake->of_wait_list ? "enqueue" : name, status, variables_[made].value);
}

void Executor::perform(const step::Check& check) {
  c::invocation = {plan_, plan_->args_of(check)};
  void* unused = nullptr;
  check.function->invoke(resolve(c::invocation.args).data(), unused);
}

void Executor::perform(const step::AwaitCallback& await) {
  pulse_.phase.store(Pulse::awaiting_callback, std::memory_order_relaxed);
  value<const c::callback*>(await.callback)->calls.wait(0);
  pulse_.phase.store(Pulse::running, std::memory_order_relaxed);
}

void Executor::perform(const step::ReleaseIfCreated& created) {
  Variable& variable = variables_[created.object];
  if (std::exchange(variable.references, 0) == 0) return;
  judge(variable.kind->release->name, release(*variable.kind, variable.value));
}

void Executor::perform(const step::GetKernel& get) {
  const Session::Kernel& kernel = session_->kernel(get.kernel, pulse_);
  if (get.group > kernel.max_group) {
    throw Stop{Verdict::undecided("a work-group is past the kernel's own limit")};
  }
  if (get.slot == 0) return;
  variables_[get.slot].value = get.fresh ? session_->fresh_kernel(get.kernel) : kernel.handle();
  variables_[get.slot].references = get.fresh ? 1 : 0;
}

void Executor::perform(const step::Allocate& allocate) {
  Variable& variable = variables_[allocate.host];
  const std::scoped_lock lock(bookkeeping_);
  variable.block = pool_.take(allocate.size, allocate.skew);
  variable.value = variable.block->data();
}

void Executor::perform(const step::Protect& protect) {
  variables_[protect.host].block->protect(true);
}

void Executor::perform(const step::Lend& lend) {
  HostBlock& block = *variables_[lend.host].block;
  block.lent = true;
  judge("clSetMemObjectDestructorCallback",
        clSetMemObjectDestructorCallback(value<cl_mem>(lend.buffer), end_loan, &block));
}

void Executor::perform(const step::Store& store) {
  const Piece& piece = store.piece;
  const u64 stretch = store.pitches.row != 0 ? store.pitches.width : piece.size;
  for (u64 done = 0; done < piece.size; done += stretch)
    piece.content.skip(done).write(address(store.pointer, piece.begin + done, store.pitches),
                                   stretch);
}

void Executor::perform(const step::Pause& pause) {
  std::this_thread::sleep_for(std::chrono::microseconds(pause.microseconds));
}

void Executor::perform(const step::Urge& urge) {
  if (!device_.info.has(capability::blocking_flush))
    judge("clFlush", clFlush(value<cl_command_queue>(urge.queue)));
}

void Executor::perform(const step::Hold& /*hold*/) { std::this_thread::sleep_for(hold_); }

void Executor::perform(const step::Enter& own) {
  if (own.context == 0) {
    go_home();
    return;
  }
  enter(sessions_.emplace_back(device_, binaries_, value<cl_context>(own.context),
                               value<cl_command_queue>(own.queue)));
}

void Executor::perform(const step::UseDevice& use) {
  c::device = use.device != 0 ? value<cl_device_id>(use.device) : device_.handle();
}

void Executor::perform(const step::Leave& /*leave*/) {
  const Session* left = std::exchange(session_, nullptr);
  if (left == shared_) shared_ = nullptr;
  if (left == home_) home_ = nullptr;
  sessions_.remove_if([&](const Session& session) { return &session == left; });
}

}  // namespace clstress
