#include "core/api/object/object.hpp"

#include "core/api/families.hpp"

namespace clstress {
namespace {

Handle& counted(Model& m, const Op& op) {
  const Id id = op.id(field::object);
  const Handle* object = m.find<Handle>(id);
  Model::require(id != 0 && object != nullptr && object->kind->retain != nullptr,
                 "the main queue, mappings and SVM have no reference count");
  return m.get<Handle>(id);
}

void lower_retain(Model& m, const Op& op) {
  Handle& object = counted(m, op);
  m.call(*object.kind->retain, {{Arg::slot, object.slot}}).references = 1;
  ++object.references;
  m.threads.note_retain(object);
}

void lower_release(Model& m, const Op& op) {
  Handle& object = counted(m, op);
  if (object.kind != &object::event)
    m.require_not_held("only events may be released while a command waits for a user event");
  m.threads.note_release(object);
  m.release(object);
}

void lower_query(Model& m, const Op& op) {
  Handle& object = m.get<Handle>(op.id(field::object));
  Model::require(object.kind->query != nullptr, no_such_question);
  object.kind->query(m, op, object);
}

void lower_checkpoint(Model& m, const Op& /*op*/) { m.checkpoint(); }

constexpr auto on_object = field_list(field::object, field::thread);
constexpr auto query_fields = field_list(field::object, field::what, field::invalid);

}  // namespace

void Queries::expect(Model& m, const Handle& object, u32 name, u64 size, Arg expected,
                     u64 ignored_bits) const {
  m.inject(mistake::short_result);
  const Mistake& made = m.mistake();
  const Arg handle(Arg::slot, object.slot);
  if (m.flawless()) {
    m.check(check, {handle, {name, names}, size, expected, ignored_bits});
  } else {
    m.call(call, {handle, {name, names}, size - 1, Arg::scratch, Arg::null}, 0, made);
  }
}

constinit const OpKind op::retain = checked({"retain", 7100, on_object, lower_retain});
constinit const OpKind op::release = checked({"release", 7200, on_object, lower_release});
constinit const OpKind op::query = checked({"query", 8000, query_fields, lower_query});
constinit const OpKind op::checkpoint = checked({.name = "checkpoint",
                                                 .rank = 9000,
                                                 .fields = {},
                                                 .lower = lower_checkpoint,
                                                 .joins_threads = true});

constinit const Family family::object{
    .operations = {&op::retain, &op::release, &op::query, &op::checkpoint},
    .mistakes = {&mistake::short_result}};

}  // namespace clstress
