// The three rectangular transfers. The host is the src side of a write and the dst side of a read.
#include "core/ops/rect.hpp"

#include "core/ops/host_memory.hpp"
#include "core/ops/ops.hpp"

namespace clstress {
namespace {

void require_few_rows(const Model& m, const Rect& rect) {
  Model::require(!m.flawless() || rect.rows() <= max_rows,
                 "the region has more than the limit of 131072 rows");
}

// Judges both sides of a read or write and allocates the host's.
HostMemory prepare(Model& m, const Op& op, const Buffer& buffer, const Rect& device,
                   const Rect& host) {
  device.judge(m, &buffer);
  host.judge(m, nullptr);
  require_few_rows(m, device);
  return host_memory(m, buffer, host.padded_end(), op[field::skew]);
}

bool enqueue(Model& m, const Op& op, Command& command, const Function& function,
             const Buffer& buffer, const Rect& device, const Rect& host, Slot memory) {
  return command.enqueue(function, {{Arg::slot, buffer.slot},
                                    command.blocks(op.as<bool>(field::blocking)),
                                    m.array(Arg::sizes, device.origin),
                                    m.array(Arg::sizes, host.origin),
                                    m.array(Arg::sizes, device.region),
                                    device.given_row_pitch,
                                    device.given_slice_pitch,
                                    host.given_row_pitch,
                                    host.given_slice_pitch,
                                    {Arg::slot, memory}});
}

void lower_write_rect(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_WRITE_BUFFER_RECT);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const Rect src = rect_of(op, field::src_side);
  const Rect dst = rect_of(op, field::dst_side);
  m.flaw(Defect::host_access, !buffer.host_writes());
  const HostMemory host = prepare(m, op, buffer, dst, src);
  command.writes(buffer, dst.begin(), dst.bytes());
  const Content data = data_of(op);
  m.emit(step::Store{host.slot, {0, host.size, data}});
  const bool valid =
      enqueue(m, op, command, CLSTRESS_API(clEnqueueWriteBufferRect), buffer, dst, src, host.slot);
  if (valid) {
    std::vector<Piece> pieces;
    pieces.reserve(dst.rows());
    for (u64 row = 0; row < dst.rows(); ++row) {
      pieces.push_back({dst.row_begin(row), dst.region[0], data.skip(src.row_begin(row))});
    }
    m.write(buffer, pieces);
  }
  after_write(m, command, host, op.as<bool>(field::blocking) || !valid);
}

void lower_read_rect(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_READ_BUFFER_RECT);
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const Rect src = rect_of(op, field::src_side);
  const Rect dst = rect_of(op, field::dst_side);
  m.flaw(Defect::host_access, !buffer.host_reads());
  const HostMemory host = prepare(m, op, buffer, src, dst);
  command.reads(buffer, src.begin(), src.bytes());
  if (!enqueue(m, op, command, CLSTRESS_API(clEnqueueReadBufferRect), buffer, src, dst,
               host.slot)) {
    m.emit(step::Free{host.slot});
    return;
  }
  std::vector<Piece> pieces;
  u64 position = 0;
  const auto untouched_until = [&](u64 end) {
    if (end > position) pieces.push_back({position, end - position, Content::poison()});
  };
  for (u64 row = 0; row < src.rows(); ++row) {
    untouched_until(dst.row_begin(row));
    m.read(buffer, src.row_begin(row), src.region[0], dst.row_begin(row), pieces);
    position = pieces.back().end();
  }
  untouched_until(host.size);
  after_read(m, command, host, op.as<bool>(field::blocking),
             m.expectation(host.slot, pieces, buffer, max_u64));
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
    m.flaw(Defect::unequal_pitches, true);
    // Nor do they say whether two slice pitches of 0 differ when the pitches they stand for do.
    if (from.given_slice_pitch == to.given_slice_pitch) {
      command.tolerate(Leeway::of(Leeway::advisory, CL_SUCCESS, 31));
    }
    return;
  }
  Model::require(m.flawless() || apart, "the regions may overlap as well");
  const bool overlap = m.flawless() && share_bytes(from, src.origin, to, dst.origin);
  m.flaw(Defect::overlap, overlap);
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
  command.writes(dst, to.begin(), to.bytes());
  command.reads(src, from.begin(), from.bytes());
  if (!command.enqueue(CLSTRESS_API(clEnqueueCopyBufferRect), {{Arg::slot, src.slot},
                                                               {Arg::slot, dst.slot},
                                                               m.array(Arg::sizes, from.origin),
                                                               m.array(Arg::sizes, to.origin),
                                                               m.array(Arg::sizes, from.region),
                                                               from.given_row_pitch,
                                                               from.given_slice_pitch,
                                                               to.given_row_pitch,
                                                               to.given_slice_pitch})) {
    return;
  }
  std::vector<Piece> pieces;
  for (u64 row = 0; row < from.rows(); ++row) {
    m.read(src, from.row_begin(row), from.region[0], to.row_begin(row), pieces);
  }
  m.write(dst, pieces);
}

template <typename... Fields>
constexpr auto rect_fields(const Fields&... own) {
  using field::dst_side, field::src_side;
  return command_fields(own..., field::width, field::height, field::depth, src_side.x, src_side.y,
                        src_side.z, src_side.row_pitch, src_side.slice_pitch, dst_side.x,
                        dst_side.y, dst_side.z, dst_side.row_pitch, dst_side.slice_pitch);
}

constexpr auto write_rect_fields =
    rect_fields(field::buffer, field::blocking, field::skew, field::style, field::seed);
constexpr auto read_rect_fields = rect_fields(field::buffer, field::blocking, field::skew);
constexpr auto copy_rect_fields = rect_fields(field::src, field::dst);

}  // namespace

const OpKind op::write_rect{"write-rect", write_rect_fields, lower_write_rect};
const OpKind op::read_rect{"read-rect", read_rect_fields, lower_read_rect};
const OpKind op::copy_rect{"copy-rect", copy_rect_fields, lower_copy_rect};

}  // namespace clstress
