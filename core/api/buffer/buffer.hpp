#pragma once

#include "core/model/effect.hpp"
#include "core/model/memory_flags.hpp"

// Buffers and sub-buffers, the commands on them, and what all memory objects have in common.
namespace clstress {

namespace op {
extern const OpKind buffer, sub_buffer, on_destroy;
extern const OpKind fill, write, read, copy, migrate, map, unmap, write_rect, read_rect, copy_rect;
}  // namespace op

namespace object {
extern const ObjectKind buffer;
}

struct Buffer : Memory {
  static constexpr const ObjectKind& object_kind = object::buffer;
};

inline constexpr auto migrate_choices = std::to_array<FlagChoice>({
    {"device", 0},
    {"host", CL_MIGRATE_MEM_OBJECT_HOST},
    {"device-undefined", CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED},
    {"host-undefined", CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED},
    {"unknown-flag", 1U << 7, false},
});

namespace choices {
inline constexpr auto migrate = names_of(migrate_choices);
}

namespace field {

inline constexpr Field new_buffer = definition_field("id", object::buffer);
inline constexpr Field new_mapping = definition_field("id", object::mapping);
inline constexpr Field buffer = reference_field("buffer", object::buffer);
inline constexpr Field parent = reference_field("parent", object::buffer);
inline constexpr Field src = reference_field("src", object::buffer);
inline constexpr Field dst = reference_field("dst", object::buffer);
inline constexpr Field memory = reference_field("buffer", object::memory);
inline constexpr Field also = reference_field("also", object::memory, false);
inline constexpr Field mapping = reference_field("mapping", object::mapping);

inline constexpr Field src_offset = offset_field("src-offset");
inline constexpr Field dst_offset = offset_field("dst-offset");
inline constexpr Field pattern{
    .name = "pattern", .type = FieldType::unit, .simplest = 1, .max = 1024};
inline constexpr Field alloc = choice_field("alloc", choices::alloc);
inline constexpr Field access = choice_field("access", choices::access);
inline constexpr Field host = choice_field("host", choices::host);
inline constexpr Field mode = choice_field("mode", choices::map);
inline constexpr Field skip_front = offset_field("skip-front");
inline constexpr Field skip_back = offset_field("skip-back");
inline constexpr Field untouched = flag_field("untouched");
inline constexpr Field to = choice_field("to", choices::migrate);

// Rectangles.
inline constexpr Field width = size_field("width");
inline constexpr Field height = extent_field("height");
inline constexpr Field depth = extent_field("depth");
struct Side {
  Field x, y, z, row_pitch, slice_pitch;
};
inline constexpr Side src_side{offset_field("src-x"), offset_field("src-y"), offset_field("src-z"),
                               offset_field("src-row-pitch"), offset_field("src-slice-pitch")};
inline constexpr Side dst_side{offset_field("dst-x"), offset_field("dst-y"), offset_field("dst-z"),
                               offset_field("dst-row-pitch"), offset_field("dst-slice-pitch")};

}  // namespace field

namespace mistake {

inline constexpr Mistake zero_size =
    harmless("zero-size", CL_INVALID_BUFFER_SIZE, "a buffer of no bytes");
inline constexpr Mistake too_large =
    harmless("too-large", CL_INVALID_BUFFER_SIZE, "a buffer past CL_DEVICE_MAX_MEM_ALLOC_SIZE");
inline constexpr Mistake alignment = dangerous(
    "alignment", CL_INVALID_VALUE, "an offset or size that is no multiple of the pattern size");
inline constexpr Mistake pattern_size =
    dangerous("pattern-size", CL_INVALID_VALUE, "a pattern size other than 1, 2, 4 ... 128");
inline constexpr Mistake origin = harmless("origin", CL_MISALIGNED_SUB_BUFFER_OFFSET,
                                           "an origin off CL_DEVICE_MEM_BASE_ADDR_ALIGN");
// Overlap is computed differently for rows and for slices.
inline constexpr auto overlap_fields = field_list(field::height, field::depth);
inline constexpr Mistake overlap{.name = "overlap",
                                 .codes = {CL_MEM_COPY_OVERLAP, CL_MEM_COPY_OVERLAP},
                                 .meaning = "a copy between regions that share bytes",
                                 .told_apart_by = overlap_fields};
inline constexpr Mistake unequal_pitches = harmless(
    "unequal-pitches", CL_INVALID_VALUE, "a copy within one buffer with two sets of pitches");
inline constexpr Mistake wider_access =
    harmless("wider-access", CL_INVALID_VALUE, "a sub-buffer with more access than its parent");
inline constexpr Mistake nested =
    harmless("nested", CL_INVALID_MEM_OBJECT, "a sub-buffer of a sub-buffer");
inline constexpr Mistake host_pointer =
    harmless("host-pointer", CL_INVALID_HOST_PTR, "a host pointer that contradicts the flags");
inline constexpr Mistake foreign_pointer =
    dangerous("foreign-pointer", CL_INVALID_VALUE, "unmapping a pointer that was not mapped");
inline constexpr Mistake overlapping_maps =
    dangerous("overlapping-maps", CL_INVALID_OPERATION,
              "mapping bytes for writing that are mapped for writing already");

}  // namespace mistake

namespace capability {
extern const Capability base_alignment;  // in bytes
extern const Capability wide_patterns;   // of 128 bytes
}  // namespace capability

namespace need {
inline constexpr Requirement refused_allocation{&capability::max_allocation, Requirement::below,
                                                within_limits};
inline constexpr Requirement widest_type{&capability::wide_patterns, Requirement::at_least,
                                         "with no 64-bit types, it has no type of 128 bytes"};
}  // namespace need

// When a case ends, a buffer up to this size is read whole. Of a larger one only the known bytes
// are, so that offsets past 4 GiB are cheap to test.
inline constexpr u64 largest_whole_read = 64 * MiB;

// A buffer that the host may not read is copied out in parts of this size.
inline constexpr u64 staging_bytes = MiB;

inline Rect rect_of(const Op& op, const field::Side& side) {
  return {{op[side.x], op[side.y], op[side.z]},
          {op[field::width], op[field::height], op[field::depth]},
          op[side.row_pitch],
          op[side.slice_pitch]};
}

}  // namespace clstress
