#pragma once

#include "core/model/rect.hpp"
#include "core/model/timeline.hpp"
#include "core/plan/plan.hpp"

// The model's view of the objects in a case.
namespace clstress {

// Each type that derives from this names its kind, as `object_kind`.
struct Handle {
  virtual ~Handle() = default;

  const ObjectKind* kind = nullptr;
  Id id = 0;  // 0 for the main queue, and for what a plan makes for itself
  Slot slot = 0;
  u32 references = 1;
  Id pins = 0;  // an object that the case may not release before this one
  u32 pinned = 0;
  u8 thread = 0;  // that has created it, until the next join
};

// What a thread knows of the commands in a queue.
struct QueueState {
  Past everything{};
  Past last_barrier{};
  u32 chain = 0;               // of its last command
  bool may_hold_more = false;  // it was given an empty command, which the model does not track
  u32 enqueued = 0;
  u32 flushed = 0;
  u32 finished = 0;
  std::vector<Id> unfinished_events{};
};

struct Queue : Handle, QueueState {
  static constexpr const ObjectKind& object_kind = object::queue;

  cl_command_queue_properties properties = 0;
  bool has_property_list = false;
  Slot device = 0;       // if it is not the first of its context
  Slot last_marker = 0;  // of a queue released with work in it: how to wait for that

  [[nodiscard]] bool in_order() const {
    return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  }
  [[nodiscard]] bool profiled() const { return (properties & CL_QUEUE_PROFILING_ENABLE) != 0; }
};

// A memory object of any kind: a window on a Storage.
struct Memory : Handle {
  static constexpr const ObjectKind& object_kind = object::memory;

  // Shared virtual memory is such a window too, but is reached by a pointer and not by a handle.
  // Unordered commands may share it only if it is fine-grained, and they keep to their own bytes.
  enum Sharing : u8 { by_handle, coarse, fine };

  Sharing sharing = by_handle;
  u32 storage = 0;
  Id parent = 0;
  u64 origin = 0;
  u64 size = 0;
  cl_mem_flags flags = 0;  // with what it inherits
  Fidelity fidelity;       // of whatever is read or written through it
  std::vector<Slot> destructors{};

  static bool host_reads(cl_mem_flags with) {
    return (with & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0;
  }
  [[nodiscard]] bool host_reads() const { return host_reads(flags); }
  [[nodiscard]] bool host_writes() const {
    return (flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0;
  }
  [[nodiscard]] bool aliases(const Memory& other) const {
    return storage == other.storage && origin < other.origin + other.size &&
           other.origin < origin + size;
  }
};

// A command's use of a memory object. It covers the whole object, whichever bytes were named, but
// for commands that share an out-of-order queue.
struct Access {
  u64 begin;
  u64 end;
  bool writes;
  Stamp stamp{};
  Id queue = 0;
  Id event = 0;
  // If set, such commands may use bytes of this object outside [first, last).
  Id shared = 0;
  u64 first = 0;
  u64 last = 0;

  [[nodiscard]] bool conflicts_with(const Access& other) const {
    return (writes || other.writes) && begin < other.end && other.begin < end;
  }
};

struct Storage {
  ByteMap bytes;
  u64 size;
  Slot host = 0;  // the memory behind CL_MEM_USE_HOST_PTR
  u64 skew = 0;
  u32 views = 1;  // the memory objects on it that are not released
  std::vector<Access> accesses{};
  std::vector<Id> mappings{};
  bool compared = false;  // all of it has been read back since it last changed
  bool shared = false;    // `host` is shared virtual memory, which its own object frees
};

struct Callback {
  Slot slot;
  cl_int status;
  bool enqueues = false;  // a marker, on the main queue
};

struct Event : Handle {
  static constexpr const ObjectKind& object_kind = object::event;

  cl_command_type type = CL_COMMAND_USER;
  Id queue = 0;
  u32 number = 0;    // the command's place in its queue, from 1
  u32 sequence = 0;  // its place among all commands
  Past past{};       // the command included
  u64 gate = 0;      // an unset user event's bit
  bool awaited = false;
  bool failed = false;
  bool set_by_callback = false;  // a user event that is set at some time from now on
  u32 lent = 0;         // references of an unset user event that its callbacks will release
  u64 enqueued_at = 0;  // by Plan::paused
  u64 awaited_at = 0;
  std::vector<Callback> callbacks{};

  [[nodiscard]] bool is_user() const { return type == CL_COMMAND_USER; }
};

struct Mapping : Handle {
  static constexpr const ObjectKind& object_kind = object::mapping;

  Id memory = 0;
  Rect rect{};
  u64 offset = 0;  // from its first byte
  u64 size = 0;    // to its last
  Pitches pitches;
  cl_map_flags flags = 0;
  Stamp stamp{};
  Stamp transfer{};  // the last command that has it as its host memory

  [[nodiscard]] bool writable() const { return flags != CL_MAP_READ; }
};

}  // namespace clstress
