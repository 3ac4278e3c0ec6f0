// The generators of what can be done with an object of any kind.
#include "core/api/object/object.hpp"

#include "props/composer.hpp"

namespace clstress {
namespace {

constexpr u64 memory_questions = static_cast<u64>(Question::queue);

bool has_status(Model& model, const Event& event) {
  return event.gate != 0 || model.is_complete(event);
}

bool propose_count(Composer& composer, Op& op) {
  Model& model = composer.model;
  const bool releases = op.is(op::release);
  const Handle* object = nullptr;
  if (composer.draw.one_in(2)) {
    object = composer.pick<Memory>([&](const Memory& memory) {
      return !releases || (model.held.empty() && model.storage(memory).mappings.empty());
    });
    // The last one stays, or the rest of the case has nothing to work on.
    if (releases && composer.candidates.size() == 1 && object->references == 1) return false;
  } else if (composer.draw.one_in(3)) {
    object = composer.pick<Handle>([&](const Handle& other) {
      return other.id != 0 && other.kind->retain != nullptr && other.kind != &object::event &&
             !other.kind->is_a(object::memory) && model.held.empty();
    });
  } else {
    object = composer.pick<Event>([&](const Event& event) { return !releases || event.gate == 0; });
  }
  if (object != nullptr) op.set(field::object, object->id);
  return object != nullptr;
}

bool propose_query(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  if (draw.one_in(2)) {
    const Memory* memory = composer.pick<Memory>();
    if (memory != nullptr)
      op.set(field::object, memory->id).set(field::what, draw.below(memory_questions));
    return memory != nullptr;
  }
  const Event* event = composer.pick<Event>();
  if (event == nullptr) return false;
  constexpr std::array questions{Question::context, Question::type, Question::queue,
                                 Question::status};
  op.set(field::object, event->id);
  op.set(field::what,
         questions[draw.weighted({1, 3, 2, has_status(composer.model, *event) ? 1U : 0U})]);
  return true;
}

// A query costs next to nothing, and each is of a state that was costly to reach.
void ask_about_everything(Composer& composer) {
  if (!composer.swarm.has(op::query)) return;
  const auto ask = [&](const Handle& object, Question question, u64 percent) {
    if (object.id != 0 && object.references > 0 && composer.draw.percent(percent))
      composer.builder.try_add(
          Op(op::query, {{field::object, object.id}, {field::what, question}}));
  };
  composer.model.each<Memory>([&](const Memory& memory) {
    for (u64 question = 0; question < memory_questions; ++question)
      ask(memory, static_cast<Question>(question), memory.parent != 0 ? 50 : 10);
  });
  composer.model.each<Queue>([&](const Queue& queue) {
    for (const Question question : {Question::context, Question::device, Question::properties})
      ask(queue, question, 15);
    if (composer.device[capability::version] >= 30) ask(queue, Question::property_list, 15);
  });
  composer.model.each<Event>([&](const Event& event) {
    ask(event, Question::type, 80);
    ask(event, Question::queue, 20);
    ask(event, Question::context, 5);
    if (has_status(composer.model, event)) ask(event, Question::status, 10);
  });
}

}  // namespace

// Checkpoints are never drawn: they only cost time.
constinit const Generators generators::object{.operations =
                                                  {
                                                      {&op::retain, 2, 30, propose_count},
                                                      {&op::release, 4, 45, propose_count},
                                                      {.kind = &op::query,
                                                       .weight = 5,
                                                       .percent_on = 40,
                                                       .propose = propose_query,
                                                       .injections = {{&mistake::short_result}}},
                                                  },
                                              .inspect = ask_about_everything};

}  // namespace clstress
