#pragma once

#include <CL/cl_ext.h>

#include <bitset>

#include "core/model/recording.hpp"

// cl_khr_command_buffer. A command of another family is recorded through its `into` field.
namespace clstress {

namespace op {
extern const OpKind command_buffer, finalize, enqueue_commands, update_launch;
}

inline constexpr std::size_t max_recorded = 256;

enum class After : u8 { conflicts, last, all };

struct CommandBuffer : Recording {
  using Commands = std::bitset<max_recorded>;
  struct Entry {
    Slot sync_point;
    Commands past;  // itself included
    Range uses;
  };
  // A typed launch that can be changed.
  struct Launch {
    Op op;
    Slot handle;
    std::size_t effect;
  };

  void record(Model& m, const Op& op, const Declared& command) override;
  [[nodiscard]] bool is_idle(const Model& m) const {
    return !last_run || m.host.includes(last_run->stamp);
  }

  Id queue = 0;
  bool finalized = false;
  bool simultaneous = false;
  bool is_mutable = false;
  bool has_sync_points = false;
  std::vector<Entry> entries;
  Commands last_barrier;
  std::vector<Use> uses;
  std::vector<Effect> effects;
  Facts first_facts;
  std::vector<Handle*> pinned_objects;
  std::optional<Launch> last_launch;
  std::optional<Access> last_run;
};

namespace field {
inline constexpr Field new_commands = definition_field("id", object::command_buffer);
inline constexpr Field commands = reference_field("commands", object::command_buffer);
inline constexpr Field simultaneous = flag_field("simultaneous");
inline constexpr Field is_mutable = flag_field("mutable");
inline constexpr Field sync_points = flag_field("sync-points");
inline constexpr Field names_queue = flag_field("queue-list");
inline constexpr Field new_value = flag_field("new-value");
inline constexpr Field kept_groups = offset_field("groups", max_work_items);
}  // namespace field

namespace mistake {
inline constexpr Mistake finalized =
    dangerous("finalized", CL_INVALID_OPERATION,
              "recording in a finalized command buffer, or finalizing it again");
inline constexpr Mistake unfinalized = dangerous(
    "unfinalized", CL_INVALID_OPERATION, "enqueuing a command buffer that is not finalized");
inline constexpr Mistake null_commands =
    dangerous("null-commands", CL_INVALID_COMMAND_BUFFER_KHR, "a NULL command buffer");
inline constexpr Mistake sync_null = dangerous("sync-null", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                                               "a NULL list of sync points with a count");
inline constexpr Mistake sync_count = harmless("sync-count", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                                               "a list of sync points with a count of zero");
}  // namespace mistake

namespace capability {
extern const Capability command_buffers;
extern const Capability recording_revision;  // of that extension, as in 96 for 0.9.6
extern const Capability unordered_recording, pending_enqueues;
extern const Capability mutable_dispatch, mutable_arguments, mutable_global_size;
}  // namespace capability

namespace need {
inline constexpr Requirement command_buffers{&capability::command_buffers, Requirement::at_least,
                                             "it has no command buffers of a version that we know"};
inline constexpr Requirement command_buffer_revision{&capability::recording_revision,
                                                     Requirement::at_least,
                                                     "its version of command buffers is too old"};
}  // namespace need

}  // namespace clstress
