// Retain, release and destructor callbacks.
#include "core/model/model.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

struct Counted {
  Handle& handle;
  const Function& retain;
  const Function& release;
};

Counted counted(Model& m, Id id) {
  if (m.find<Buffer>(id) != nullptr) {
    return {m.get<Buffer>(id), CLSTRESS_API(clRetainMemObject), CLSTRESS_API(clReleaseMemObject)};
  }
  if (m.find<Event>(id) != nullptr) {
    return {m.get<Event>(id), CLSTRESS_API(clRetainEvent), CLSTRESS_API(clReleaseEvent)};
  }
  Model::require(id != 0 && m.find<Queue>(id) != nullptr,
                 "only a buffer, an event or a queue of the case's own has a reference count");
  return {m.get<Queue>(id), CLSTRESS_API(clRetainCommandQueue),
          CLSTRESS_API(clReleaseCommandQueue)};
}

void lower_retain(Model& m, const Op& op) {
  const Counted object = counted(m, op.id(field::object));
  m.call(object.retain, {{Arg::slot, object.handle.slot}}, 0, Defect::none, 1);
  ++object.handle.references;
}

void before_release(Model& m, const Buffer& buffer) {
  Storage& storage = m.storage(buffer);
  const bool last = buffer.references == 1;
  Model::require(!last || storage.mappings.empty(), "it releases a buffer that is mapped");
  // The parent lives at least as long as this handle, whoever released it.
  const Buffer* parent = m.find<Buffer>(buffer.parent);
  for (const Buffer* alive : {&buffer, parent}) {
    if (alive == nullptr) continue;
    for (const Slot record : alive->destructors) m.emit(step::ExpectNoCallback{record});
  }
  if (last && --storage.buffers == 0) m.live_memory -= storage.size;
}

void before_last_release(Model& m, Queue& queue) {
  // Releasing flushes but need not wait, so the end of the case needs something to wait for.
  if (!m.host.includes(queue.everything) || queue.may_hold_more) {
    queue.last_marker = m.slot(SlotKind::event);
    m.call(CLSTRESS_API(clEnqueueMarkerWithWaitList),
           {{Arg::slot, queue.slot}, 0, Arg::null, {Arg::slot_out, queue.last_marker}});
  }
  queue.flushed = queue.enqueued;
}

void lower_release(Model& m, const Op& op) {
  const Id id = op.id(field::object);
  const Counted object = counted(m, id);
  const bool last = object.handle.references == 1;
  if (const Event* event = m.find<Event>(id)) {
    Model::require(!last || event->gate == 0, "it drops a user event that is not set");
  } else {
    m.require_not_held("only events may be released while a command waits for a user event");
  }
  if (const Buffer* buffer = m.find<Buffer>(id)) before_release(m, *buffer);
  if (Queue* queue = m.find<Queue>(id); queue != nullptr && last) before_last_release(m, *queue);
  m.release(object.release, object.handle.slot);
  --object.handle.references;
}

void lower_on_destroy(Model& m, const Op& op) {
  Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const Arg function = m.inject(Defect::null_pointer) ? Arg::null : Arg::on_destroy;
  const Defect defect = m.defect();
  const Slot record = m.slot(SlotKind::callback);
  m.call(CLSTRESS_API(clSetMemObjectDestructorCallback),
         {{Arg::slot, buffer.slot}, function, {Arg::slot, record}}, 0, defect);
  if (buffer.parent != 0) m.facts.relations |= on_sub_buffer;
  if (defect == Defect::none) buffer.destructors.push_back(record);
}

constexpr auto on_object = field_list(field::object);
constexpr auto on_destroy_fields = field_list(field::buffer, field::invalid);

}  // namespace

const OpKind op::retain{"retain", on_object, lower_retain};
const OpKind op::release{"release", on_object, lower_release};
const OpKind op::on_destroy{"on-destroy", on_destroy_fields, lower_on_destroy};

}  // namespace clstress
