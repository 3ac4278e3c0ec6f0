// How every case ends: let everything finish, compare every buffer, release every object, and wait
// for the callbacks. As an operation it separates several cases that run one after another.
#include <ranges>

#include "core/model/model.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

void perform(Model& m, const OpKind& kind, std::initializer_list<Setting> settings) {
  kind.lower(m, Op(kind, settings));
}

void drain(Model& m, Queue& queue) {
  if (queue.last_marker != 0) {
    const Slot marker = std::exchange(queue.last_marker, 0);
    m.call(CLSTRESS_API(clWaitForEvents), {1, m.slots({marker})});
    m.release(CLSTRESS_API(clReleaseEvent), marker);
    m.observe(queue.everything);
  } else if (queue.references > 0 && (!m.host.includes(queue.everything) || queue.may_hold_more)) {
    perform(m, op::finish, {{field::queue, queue.id}});
  }
}

void compare(Model& m, const Buffer& buffer) {
  const Buffer* parent = m.find<Buffer>(buffer.parent);
  const auto readable = [](const Buffer* b) {
    return b != nullptr && b->references > 0 && b->host_reads();
  };
  if (!readable(&buffer) || readable(parent) || m.storage(buffer).compared) return;
  std::vector<Piece> pieces;
  m.read(buffer, 0, buffer.size, 0, pieces);
  std::erase_if(pieces, [](const Piece& piece) { return !piece.content.known(); });
  if (!pieces.empty() && buffer.size <= largest_whole_read) pieces = {{0, buffer.size, {}}};
  for (std::size_t i = 0; i < pieces.size();) {
    u64 begin = pieces[i].begin;
    u64 end = pieces[i].end();
    for (++i; i < pieces.size() && pieces[i].begin == end; ++i) end = pieces[i].end();
    for (; begin < end; begin += max_transfer) {
      perform(m, op::read,
              {{field::buffer, buffer.id},
               {field::offset, begin},
               {field::size, std::min(end - begin, max_transfer)},
               {field::blocking, true}});
    }
  }
}

void read_report(Model& m, const Model::Report& probe) {
  if (probe.items != 0) {
    const Slot host = m.allocate(probe.size, 0);
    m.call(CLSTRESS_API(clEnqueueReadBuffer), {{Arg::slot, main_queue_slot},
                                               {Arg::slot, probe.buffer},
                                               {CL_TRUE, symbols::boolean},
                                               0,
                                               probe.size,
                                               {Arg::slot, host},
                                               0,
                                               Arg::null,
                                               Arg::null});
    m.emit(step::ExpectReport{host, probe.items, probe.from_device});
    m.emit(step::Free{host});
    m.observe(m.get<Queue>(0).everything);
  }
  m.release(CLSTRESS_API(clReleaseMemObject), probe.buffer);
  m.live_memory -= probe.size;
}

template <typename T>
void release_all(Model& m) {
  m.each<T>([&](const T& object) {
    while (object.id != 0 && object.references > 0) {
      perform(m, op::release, {{field::object, object.id}});
    }
  });
}

void lower_checkpoint(Model& m, const Op& /*op*/) {
  Queue& main = m.get<Queue>(0);
  m.memory = 0;  // reading back must not count against the limit
  m.each<Event>([&](const Event& event) {
    if (event.gate != 0) perform(m, op::set_event, {{field::of_event, event.id}});
  });
  // The main queue does the reading, so it need not be waited for first.
  m.each<Queue>([&](Queue& queue) {
    if (queue.id != 0) drain(m, queue);
  });
  m.each<Mapping>([&](const Mapping& mapping) {
    if (mapping.references == 0) return;
    drain(m, main);
    perform(m, op::unmap, {{field::mapping, mapping.id}, {field::untouched, true}});
  });
  m.each<Buffer>([&](const Buffer& buffer) { compare(m, buffer); });
  for (const Model::Report& probe : m.reports) read_report(m, probe);
  drain(m, main);

  m.each<Event>([&](const Event& event) {
    for (const Callback& callback : event.callbacks) {
      m.emit(step::ExpectCallback{callback.slot, callback.status});
    }
  });
  release_all<Event>(m);
  release_all<Queue>(m);
  release_all<Buffer>(m);
  m.each<Buffer>([&](const Buffer& buffer) {
    // Destructors run newest first.
    Slot newer = 0;
    for (const Slot record : std::views::reverse(buffer.destructors)) {
      m.emit(step::ExpectCallback{record, CL_COMPLETE, std::exchange(newer, record)});
    }
  });
  for (const Storage& storage : m.storages) {
    if (storage.host != 0) m.emit(step::Free{storage.host});
  }

  m.defined = {0};
  m.storages.clear();
  m.reports.clear();
  m.kernel_arguments.clear();
  m.facts = {};
}

}  // namespace

const OpKind op::checkpoint{"checkpoint", {}, lower_checkpoint};

}  // namespace clstress
