// The three rectangular transfers. The host is the src side of a write and the dst side of a read.
#include "core/api/buffer/buffer.hpp"
#include "core/model/host_transfer.hpp"

namespace clstress {
namespace {

void require_few_rows(const Model& m, const Rect& rect) {
  Model::require(!m.flawless() || rect.rows() <= max_rows,
                 "the region has more than the limit of 131072 rows");
}

void lower_rect_transfer(Model& m, const Op& op, cl_command_type type, const Function& function,
                         HostTransfer::Direction direction) {
  Command command(m, op, type);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const bool reads = direction == HostTransfer::read;
  const Rect device = rect_of(op, reads ? field::src_side : field::dst_side);
  const Rect array = rect_of(op, reads ? field::dst_side : field::src_side);
  device.judge(m, &buffer);
  array.judge(m, nullptr);
  HostTransfer host(m, op, command, direction, {&buffer, device}, array);
  require_few_rows(m, device);
  host.enqueue(function, {{Arg::slot, buffer.slot},
                          host.blocking(),
                          m.array(Arg::sizes, device.origin),
                          m.array(Arg::sizes, array.origin),
                          m.array(Arg::sizes, device.region),
                          device.given_row_pitch,
                          device.given_slice_pitch,
                          array.given_row_pitch,
                          array.given_slice_pitch,
                          host.pointer()});
}

void lower_write_rect(Model& m, const Op& op) {
  lower_rect_transfer(m, op, CL_COMMAND_WRITE_BUFFER_RECT, CLSTRESS_API(clEnqueueWriteBufferRect),
                      HostTransfer::write);
}

void lower_read_rect(Model& m, const Op& op) {
  lower_rect_transfer(m, op, CL_COMMAND_READ_BUFFER_RECT, CLSTRESS_API(clEnqueueReadBufferRect),
                      HostTransfer::read);
}

// Whether one region ends before the other begins, with no sum near enough to wrapping to matter.
bool lie_apart(const Buffer& src, const Rect& from, const Buffer& dst, const Rect& to) {
  return std::max(from.padded_end(), to.padded_end()) <= max_case_memory &&
         (src.origin + from.end() <= dst.origin + to.begin() ||
          dst.origin + to.end() <= src.origin + from.begin());
}

// Whether a region that leaves its sub-buffer may run into the region of a disjoint sibling.
bool may_collide(const Buffer& src, const Rect& from, const Buffer& dst, const Rect& to) {
  if ((from.end() <= src.size && to.end() <= dst.size) || lie_apart(src, from, dst, to))
    return false;
  // The specification's test for overlap is defined only for one set of pitches.
  const bool exact = from.row_pitch() == to.row_pitch() && from.slice_pitch() == to.slice_pitch() &&
                     from.rows() <= max_rows &&
                     std::max(from.padded_end(), to.padded_end()) <= max_case_memory;
  return !exact || share_bytes(from, src.origin, to, dst.origin);
}

void judge_aliasing(Model& m, Command& command, const Buffer& src, const Rect& from,
                    const Buffer& dst, const Rect& to) {
  const bool apart = lie_apart(src, from, dst, to);
  const bool same_pitches =
      from.given_row_pitch == to.given_row_pitch && from.given_slice_pitch == to.given_slice_pitch;
  if (!same_pitches) {
    // Older revisions make it an error only if both pitches differ.
    Model::require(src.id == dst.id && apart && from.row_pitch() != to.row_pitch() &&
                       from.slice_pitch() != to.slice_pitch(),
                   "a copy within one buffer needs the same pitches on both sides");
    m.flaw(mistake::unequal_pitches, true);
    // Nor do they say whether two slice pitches of 0 differ when the pitches they stand for do.
    if (from.given_slice_pitch == to.given_slice_pitch) {
      command.tolerate(Leeway::of(Leeway::advisory, CL_SUCCESS, 31));
    }
    return;
  }
  Model::require(m.flawless() || apart, "the regions may overlap as well");
  const bool overlap = m.flawless() && share_bytes(from, src.origin, to, dst.origin);
  m.flaw(mistake::overlap, overlap);
  Model::require(overlap || src.id == dst.id,
                 "a copy between overlapping sub-buffers may or may not be refused");
}

void lower_copy_rect(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_COPY_BUFFER_RECT);
  const Buffer& src = m.get<Buffer>(op.id(field::src));
  const Buffer& dst = m.get<Buffer>(op.id(field::dst));
  const Rect from = rect_of(op, field::src_side);
  const Rect to = rect_of(op, field::dst_side);
  relate(m, src, dst);
  from.judge(m, &src);
  to.judge(m, &dst);
  require_few_rows(m, from);
  if (src.aliases(dst)) {
    judge_aliasing(m, command, src, from, dst, to);
  } else if (src.storage == dst.storage && may_collide(src, from, dst, to)) {
    command.tolerate(Leeway::of(Leeway::right, CL_MEM_COPY_OVERLAP));
  }
  command.does(Effect::copy({&src, from}, {&dst, to}));
  command.enqueue(CLSTRESS_API(clEnqueueCopyBufferRect), {{Arg::slot, src.slot},
                                                          {Arg::slot, dst.slot},
                                                          m.array(Arg::sizes, from.origin),
                                                          m.array(Arg::sizes, to.origin),
                                                          m.array(Arg::sizes, from.region),
                                                          from.given_row_pitch,
                                                          from.given_slice_pitch,
                                                          to.given_row_pitch,
                                                          to.given_slice_pitch});
}

template <typename... Fields>
constexpr auto rect_fields(const Fields&... own) {
  using field::dst_side, field::src_side;
  return command_fields(own..., field::width, field::height, field::depth, src_side.x, src_side.y,
                        src_side.z, src_side.row_pitch, src_side.slice_pitch, dst_side.x,
                        dst_side.y, dst_side.z, dst_side.row_pitch, dst_side.slice_pitch);
}

constexpr auto write_rect_fields =
    rect_fields(field::buffer, field::blocking, field::skew, field::style, field::seed, field::via,
                field::read_only_pages, field::thread);
constexpr auto read_rect_fields =
    rect_fields(field::buffer, field::blocking, field::skew, field::via, field::thread);
constexpr auto copy_rect_fields =
    rect_fields(field::src, field::dst, field::into, field::after, field::thread);

}  // namespace

constinit const OpKind op::write_rect = checked({.name = "write-rect",
                                                 .rank = 1700,
                                                 .fields = write_rect_fields,
                                                 .lower = lower_write_rect,
                                                 .target = {&field::buffer, &field::dst_side.x},
                                                 .size = &field::width,
                                                 .reach = Reach::ranges});
constinit const OpKind op::read_rect = checked({.name = "read-rect",
                                                .rank = 1800,
                                                .fields = read_rect_fields,
                                                .lower = lower_read_rect,
                                                .source = {&field::buffer, &field::src_side.x},
                                                .size = &field::width,
                                                .reach = Reach::ranges});
constinit const OpKind op::copy_rect = checked({.name = "copy-rect",
                                                .rank = 1900,
                                                .fields = copy_rect_fields,
                                                .lower = lower_copy_rect,
                                                .source = {&field::src, &field::src_side.x},
                                                .target = {&field::dst, &field::dst_side.x},
                                                .size = &field::width,
                                                .reach = Reach::ranges});

}  // namespace clstress
