#pragma once

#include "core/case/field.hpp"
#include "core/kernels/types.hpp"
#include "core/model/content.hpp"
#include "core/model/defects.hpp"

// The fields that operations share, or that generators set by name.
namespace clstress {

// A choice that stands for OpenCL flags.
struct FlagChoice {
  std::string_view name;
  u64 flags;
  bool valid = true;
};

enum class Alloc : u8 { copy, none, use, alloc, alloc_copy };
inline constexpr u64 alloc_count = 5;
inline constexpr auto alloc_choices = std::to_array<FlagChoice>({
    {"copy", CL_MEM_COPY_HOST_PTR},
    {"none", 0},
    {"use", CL_MEM_USE_HOST_PTR},
    {"alloc", CL_MEM_ALLOC_HOST_PTR},
    {"alloc-copy", CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR},
    {"use-copy", CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, false},
    {"use-alloc", CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, false},
});
inline constexpr u64 alloc_bits =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

enum class KernelAccess : u8 { unset, read_write, read_only, write_only };
inline constexpr auto access_choices = std::to_array<FlagChoice>({
    {"default", 0},
    {"read-write", CL_MEM_READ_WRITE},
    {"read-only", CL_MEM_READ_ONLY},
    {"write-only", CL_MEM_WRITE_ONLY},
    {"read-only-write-only", CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, false},
    {"read-write-read-only", CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, false},
});

enum class HostAccess : u8 { unset, read_only, write_only, no_access };
inline constexpr auto host_choices = std::to_array<FlagChoice>({
    {"default", 0},
    {"read-only", CL_MEM_HOST_READ_ONLY},
    {"write-only", CL_MEM_HOST_WRITE_ONLY},
    {"no-access", CL_MEM_HOST_NO_ACCESS},
    {"read-only-write-only", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, false},
    {"read-only-no-access", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, false},
});

enum class MapMode : u8 { read, write, read_write, invalidate };
inline constexpr auto map_choices = std::to_array<FlagChoice>({
    {"read", CL_MAP_READ},
    {"write", CL_MAP_WRITE},
    {"read-write", CL_MAP_READ | CL_MAP_WRITE},
    {"invalidate", CL_MAP_WRITE_INVALIDATE_REGION},
    {"invalidate-read", CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_READ, false},
    {"invalidate-write", CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_WRITE, false},
});

inline constexpr auto migrate_choices = std::to_array<FlagChoice>({
    {"device", 0},
    {"host", CL_MIGRATE_MEM_OBJECT_HOST},
    {"device-undefined", CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED},
    {"host-undefined", CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED},
    {"unknown-flag", 1U << 7, false},
});

enum class WaitBy : u8 { wait, poll, callback };
enum class Outcome : u8 { complete, failed, running };
enum class Local : u8 { given, automatic };
enum class Arguments : u8 { all, changed, fresh_kernel };
enum class Question : u8 {
  context,
  type,
  flags,
  size,
  offset,
  parent,
  host_pointer,
  queue,
  status
};

namespace choices {
inline constexpr auto alloc = names_of(alloc_choices);
inline constexpr auto access = names_of(access_choices);
inline constexpr auto host = names_of(host_choices);
inline constexpr auto map = names_of(map_choices);
inline constexpr auto migrate = names_of(migrate_choices);
inline constexpr auto wait_by = words("wait", "poll", "callback");
inline constexpr auto outcome = words("complete", "failed", "running");
inline constexpr auto trigger = words("complete", "running", "submitted", "queued");
inline constexpr auto local = words("given", "auto");
inline constexpr auto arguments = words("all", "changed", "fresh-kernel");
inline constexpr auto question = words("context", "type", "flags", "size", "offset", "parent",
                                       "host-pointer", "queue", "status");
inline constexpr auto beyond = words("none", "global-size", "global-offset", "local-size",
                                     "num-groups", "group-id", "local-id", "global-id");
inline constexpr auto child_start = words("wait-kernel", "no-wait", "wait-work-group");
}  // namespace choices

namespace field {

// Objects.
inline constexpr Field new_queue = definition_field("id", ObjectKind::queue);
inline constexpr Field new_buffer = definition_field("id", ObjectKind::buffer);
inline constexpr Field new_event = definition_field("id", ObjectKind::event);
inline constexpr Field new_mapping = definition_field("id", ObjectKind::mapping);
inline constexpr Field buffer = reference_field("buffer", ObjectKind::buffer);
inline constexpr Field parent = reference_field("parent", ObjectKind::buffer);
inline constexpr Field src = reference_field("src", ObjectKind::buffer);
inline constexpr Field dst = reference_field("dst", ObjectKind::buffer);
inline constexpr Field also = reference_field("also", ObjectKind::buffer, false);
inline constexpr Field mapping = reference_field("mapping", ObjectKind::mapping);
inline constexpr Field of_event = reference_field("event", ObjectKind::event);
inline constexpr Field since = reference_field("since", ObjectKind::event, false);
inline constexpr Field object = reference_field("object", ObjectKind::any);
inline constexpr Field events{.name = "events", .type = FieldType::events, .required = true};

// Every command has these four.
inline constexpr Field queue = reference_field("queue", ObjectKind::queue, false);
inline constexpr Field wait{.name = "wait", .type = FieldType::events};
inline constexpr Field event = definition_field("event", ObjectKind::event, false);
inline constexpr Field invalid = choice_field("invalid", defect_names);

// Ranges and data.
inline constexpr Field size = size_field("size");
inline constexpr Field offset = offset_field("offset");
inline constexpr Field src_offset = offset_field("src-offset");
inline constexpr Field dst_offset = offset_field("dst-offset");
inline constexpr Field skew = offset_field("skew", 4095);
inline constexpr Field pattern = setting_field("pattern", 1, 1024);
inline constexpr Field style = choice_field("style", style_names);
inline constexpr Field seed{.name = "seed", .type = FieldType::seed};
inline constexpr Field blocking = flag_field("blocking");

// Buffers, mappings and queues.
inline constexpr Field alloc = choice_field("alloc", choices::alloc);
inline constexpr Field access = choice_field("access", choices::access);
inline constexpr Field host = choice_field("host", choices::host);
inline constexpr Field mode = choice_field("mode", choices::map);
inline constexpr Field skip_front = offset_field("skip-front");
inline constexpr Field skip_back = offset_field("skip-back");
inline constexpr Field untouched = flag_field("untouched");
inline constexpr Field to = choice_field("to", choices::migrate);
inline constexpr Field out_of_order = flag_field("out-of-order");
inline constexpr Field profiled = flag_field("profiled");
inline constexpr Field with_properties = flag_field("with-properties");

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

// Kernels.
inline constexpr Field type = choice_field("type", element_type_names);
inline constexpr Field local = choice_field("local", choices::local);
inline constexpr Field arguments = choice_field("arguments", choices::arguments);
inline constexpr Field dimensions = setting_field("dimensions", 1, 3);
inline constexpr std::array global_size{size_field("global-x"), extent_field("global-y"),
                                        extent_field("global-z")};
inline constexpr std::array local_size{extent_field("local-x", MiB), extent_field("local-y", MiB),
                                       extent_field("local-z", MiB)};
inline constexpr std::array global_offset{offset_field("offset-x"), offset_field("offset-y"),
                                          offset_field("offset-z")};
inline constexpr Field zero_offset = flag_field("zero-offset");
inline constexpr Field modern = flag_field("opencl-c-2");
inline constexpr Field beyond = choice_field("beyond", choices::beyond);
inline constexpr Field parents = extent_field("parents", 16);
inline constexpr Field child_start = choice_field("start", choices::child_start);

// Events and queries.
inline constexpr Field by = choice_field("by", choices::wait_by);
inline constexpr Field outcome = choice_field("status", choices::outcome);
inline constexpr Field trigger = choice_field("on", choices::trigger);
inline constexpr Field asks = flag_field("asks");
inline constexpr Field what = choice_field("what", choices::question);
inline constexpr Field milliseconds = extent_field("milliseconds", 1000);

}  // namespace field
}  // namespace clstress
