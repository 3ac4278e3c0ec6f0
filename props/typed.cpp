#include "props/typed.hpp"

#include "props/waits.hpp"

namespace clstress {
namespace {

// Some simulators need a millisecond for a few dozen work-items.
constexpr u64 simulated_elements = 256;

class TypedWriter {
 public:
  TypedWriter(Builder& builder, const TypedCase& typed) : b_(builder), t_(typed) {}

  void write() {
    const bool profiled = t_.route == Route::profile_write || t_.route == Route::profile_read;
    if (profiled) {
      queue_ = b_.new_id();
      b_.add(Op(op::queue, {{field::new_queue, queue_}, {field::profiled, true}}));
    }
    const Id dst = create(t_.dst, t_.copied.size);
    Op kernel(t_.stored ? op::kernel_store : op::kernel_copy, {{field::size, t_.copied.size}});
    kernel.set(*kernel.kind->target.object, dst).set(*kernel.kind->target.offset, t_.dst_offset);
    if (!t_.stored) {
      const Id src = create(t_.src, t_.sent.size);
      send(src);
      kernel.set(field::src, src).set(field::src_offset, t_.copied.offset);
    }
    t_.shape.apply(kernel);
    enqueue(kernel);
    Op read(op::read,
            {{field::buffer, dst}, {field::size, t_.dst.size}, {field::skew, t_.read_skew}});
    if (t_.blocking_read) {
      enqueue(read.set(field::blocking, true));
    } else {
      await(read, t_.route == Route::profile_read);
    }
  }

 private:
  void enqueue(Op op) { b_.add(b_.with_data(op, t_.style).set(field::queue, queue_)); }

  void await(Op op, bool profile = false, Id since = 0) {
    const Id event = b_.new_id();
    enqueue(op.set(field::event, event));
    b_.add(wait_for(event));
    if (!profile) return;
    b_.add(Op(op::profile, {{field::of_event, event}, {field::since, since}}));
    if (!t_.timed_twice || since != 0) return;
    b_.add(timer_pause(b_.setup.device));
    await(op, true, event);
  }

  // Bytes that the case will not overwrite get contents too, so that they can be compared.
  Id create(const BufferChoice& choice, u64 overwritten) {
    const Id id = b_.new_id();
    Op buffer(op::buffer, {{field::new_buffer, id},
                           {field::size, choice.size},
                           {field::alloc, choice.alloc},
                           {field::access, choice.access},
                           {field::host, choice.host}});
    if (has_contents(choice.alloc)) b_.with_data(buffer, t_.style).set(field::skew, choice.skew);
    b_.add(buffer);
    if (!has_contents(choice.alloc) && overwritten < choice.size) {
      const bool writable = b_.model.get<Buffer>(id).host_writes();
      enqueue(
          Op(writable ? op::write : op::fill, {{field::buffer, id}, {field::size, choice.size}}));
    }
    return id;
  }

  void send(Id src) {
    const auto over_range = [&](const OpKind& kind) {
      return Op(kind, {{field::buffer, src},
                       {field::offset, t_.sent.offset},
                       {field::size, t_.sent.size}})
          .set_if_present(&field::pattern, t_.pattern)
          .set_if_present(&field::skew, t_.send_skew)
          .set_if_present(&field::blocking, t_.blocking_send);
    };
    if (t_.route == Route::fill) {
      await(over_range(op::fill));
    } else if (t_.route == Route::profile_write) {
      await(over_range(op::write), true);
    } else if (t_.route == Route::map_write) {
      const Id mapping = b_.new_id();
      Op map = over_range(op::map);
      map.set(field::new_mapping, mapping);
      map.set(field::mode, t_.invalidate ? MapMode::invalidate : MapMode::write);
      if (t_.blocking_send) {
        enqueue(map);
      } else {
        await(map);
      }
      enqueue(Op(op::unmap, {{field::mapping, mapping}}));
    } else {
      enqueue(over_range(op::write));
    }
  }

  Builder& b_;
  const TypedCase& t_;
  Id queue_ = 0;
};

BufferChoice random_buffer(Draw& draw, u64 size, const ElementType& type, KernelAccess narrow,
                           HostAccess narrow_host) {
  BufferChoice choice{size, static_cast<Alloc>(draw.below(alloc_count))};
  choice.access = draw.pick(std::array{KernelAccess::unset, KernelAccess::read_write, narrow});
  if (draw.one_in(5)) choice.host = narrow_host;
  choice.skew = draw.skew(choice.alloc == Alloc::use ? type.alignment() : 1);
  return choice;
}

}  // namespace

void build_typed(Builder& builder, const TypedCase& typed) { TypedWriter(builder, typed).write(); }

TypedCase random_typed(Builder& builder, Route route) {
  Draw& draw = builder.draw;
  const Setup& setup = builder.setup;
  const bool stored = route == Route::profile_read && draw.one_in(2);
  TypedShape shape = typed_shape(builder, !stored);
  const ElementType& type = element_types[shape.type];
  const u64 unit = type.size();
  const u64 pattern = route == Route::fill ? builder.pattern_size() : 1;

  u64 cap = builder.size_cap();
  if (setup.max_size != 0 &&
      (shape.count * unit > cap || shape.count * unit * 2 < setup.min_size)) {
    shape = plain_shape(setup.device, shape.type);
  }
  const u64 least = std::max({unit * std::max<u64>(shape.count, 1), pattern, setup.min_size});
  cap = std::max(cap, least);
  const u64 src_size = draw.edge(least, cap);

  Extent copied = draw.one_in(2) ? Extent{0, src_size / unit * unit} : draw.extent(src_size, unit);
  u64 most = setup.device.has(capability::simulator) ? simulated_elements : max_work_items;
  if (shape.count != 0) {
    copied = {draw.edge(0, src_size / unit - shape.count) * unit, shape.count * unit};
    most = shape.count;
  }
  copied.size = std::min(copied.size, most * unit);
  const u64 smallest_dst = std::max(copied.size, setup.min_size);
  const u64 dst_size = draw.one_in(3) ? smallest_dst : draw.edge(smallest_dst, cap);

  return {
      .route = route,
      .shape = shape,
      .src = random_buffer(draw, src_size, type, KernelAccess::read_only, HostAccess::write_only),
      .dst = random_buffer(draw, dst_size, type, KernelAccess::write_only, HostAccess::read_only),
      .sent = draw.extent(src_size, pattern),
      .copied = copied,
      .dst_offset = draw.edge(0, (dst_size - copied.size) / unit) * unit,
      .style = type.arithmetic == Arithmetic::integer ? builder.style() : Style::finite,
      .pattern = pattern,
      .blocking_send = route != Route::profile_write && draw.one_in(2),
      .blocking_read = route != Route::profile_read && draw.one_in(2),
      .invalidate = draw.one_in(2),
      .stored = stored,
      .timed_twice = draw.one_in(30),
      .send_skew = draw.skew(),
      .read_skew = draw.skew()};
}

}  // namespace clstress
