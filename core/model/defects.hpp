#pragma once

#include <CL/cl.h>

#include "core/case/field.hpp"

namespace clstress {

// The one thing that is wrong with a call on purpose.
enum class Defect : u8 {
  none,
  range,
  wrap,
  empty,
  zero_extent,
  zero_size,
  too_large,
  alignment,
  pattern_size,
  origin,
  overlap,
  row_pitch,
  slice_pitch,
  unequal_pitches,
  host_access,
  wider_access,
  flags,
  nested,
  host_pointer,
  null_buffer,
  null_pointer,
  wait_count,
  wait_null,
  wait_entry,
  foreign_pointer,
  dimensions,
  group_size,
  group_limit,
  offset_wrap,
  unset_argument,
  argument_index,
  argument_size,
  set_twice,
  status,
  not_user_event,
  no_profiling,
  unfinished,
  user_event,
  short_result,
  terminated,
};

struct DefectRule {
  Defect defect;
  std::string_view name;
  std::array<cl_int, 2> codes;  // either is right
  // A driver that goes ahead anyway may damage its process, which must then be replaced.
  bool dangerous;
  std::string_view meaning;

  [[nodiscard]] constexpr bool allows(cl_int code) const {
    return code == codes[0] || code == codes[1];
  }
};

// clang-format off
inline constexpr auto defect_rules = std::to_array<DefectRule>({
    {Defect::none, "none", {CL_SUCCESS, CL_SUCCESS},
     false, ""},
    {Defect::range, "range", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "a region outside the buffer"},
    {Defect::wrap, "wrap", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "a region whose end lies beyond SIZE_MAX"},
    {Defect::empty, "empty", {CL_SUCCESS, CL_INVALID_VALUE},
     false, "a size of zero, which does nothing"},
    {Defect::zero_extent, "zero-extent", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "a region with no bytes"},
    {Defect::zero_size, "zero-size", {CL_INVALID_BUFFER_SIZE, CL_INVALID_BUFFER_SIZE},
     false, "a buffer of no bytes"},
    {Defect::too_large, "too-large", {CL_INVALID_BUFFER_SIZE, CL_INVALID_BUFFER_SIZE},
     false, "a buffer past CL_DEVICE_MAX_MEM_ALLOC_SIZE"},
    {Defect::alignment, "alignment", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "an offset or size that is no multiple of the pattern size"},
    {Defect::pattern_size, "pattern-size", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "a pattern size other than 1, 2, 4 ... 128"},
    {Defect::origin, "origin", {CL_MISALIGNED_SUB_BUFFER_OFFSET, CL_MISALIGNED_SUB_BUFFER_OFFSET},
     false, "an origin off CL_DEVICE_MEM_BASE_ADDR_ALIGN"},
    {Defect::overlap, "overlap", {CL_MEM_COPY_OVERLAP, CL_MEM_COPY_OVERLAP},
     false, "a copy between regions that share bytes"},
    {Defect::row_pitch, "row-pitch", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "a row pitch under the width"},
    {Defect::slice_pitch, "slice-pitch", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "a slice pitch too small and no multiple of the row pitch"},
    {Defect::unequal_pitches, "unequal-pitches", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     false, "a copy within one buffer with two sets of pitches"},
    {Defect::host_access, "host-access", {CL_INVALID_OPERATION, CL_INVALID_OPERATION},
     false, "a transfer that a CL_MEM_HOST_* flag forbids"},
    {Defect::wider_access, "wider-access", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     false, "a sub-buffer with more access than its parent"},
    {Defect::flags, "flags", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     false, "flags that are unknown or exclude each other"},
    {Defect::nested, "nested", {CL_INVALID_MEM_OBJECT, CL_INVALID_MEM_OBJECT},
     false, "a sub-buffer of a sub-buffer"},
    {Defect::host_pointer, "host-pointer", {CL_INVALID_HOST_PTR, CL_INVALID_HOST_PTR},
     false, "a host pointer that contradicts the flags"},
    {Defect::null_buffer, "null-buffer", {CL_INVALID_MEM_OBJECT, CL_INVALID_MEM_OBJECT},
     true, "a NULL buffer"},
    {Defect::null_pointer, "null-pointer", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "a NULL pointer"},
    {Defect::wait_count, "wait-count", {CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST},
     false, "a wait list with a count of zero"},
    {Defect::wait_null, "wait-null", {CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST},
     false, "a NULL wait list with a count"},
    {Defect::wait_entry, "wait-entry", {CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_EVENT_WAIT_LIST},
     true, "a NULL event in a wait list"},
    {Defect::foreign_pointer, "foreign-pointer", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "unmapping a pointer that was not mapped"},
    {Defect::dimensions, "dimensions", {CL_INVALID_WORK_DIMENSION, CL_INVALID_WORK_DIMENSION},
     true, "a work dimension of zero"},
    {Defect::group_size, "group-size", {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_GROUP_SIZE},
     false, "a local size that does not divide the global size"},
    {Defect::group_limit, "group-limit", {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE},
     true, "a work-group past the device's limit"},
    {Defect::offset_wrap, "offset-wrap", {CL_INVALID_GLOBAL_OFFSET, CL_INVALID_GLOBAL_OFFSET},
     false, "a global offset plus size beyond SIZE_MAX"},
    {Defect::unset_argument, "unset-argument", {CL_INVALID_KERNEL_ARGS, CL_INVALID_KERNEL_ARGS},
     true, "a launch with an argument unset"},
    {Defect::argument_index, "argument-index", {CL_INVALID_ARG_INDEX, CL_INVALID_ARG_INDEX},
     true, "an argument index past the last"},
    {Defect::argument_size, "argument-size", {CL_INVALID_ARG_SIZE, CL_INVALID_ARG_SIZE},
     false, "an argument of the wrong size"},
    {Defect::set_twice, "set-twice", {CL_INVALID_OPERATION, CL_INVALID_OPERATION},
     true, "setting a user event a second time"},
    {Defect::status, "status", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     true, "an execution status that the call does not take"},
    {Defect::not_user_event, "not-user-event", {CL_INVALID_EVENT, CL_INVALID_EVENT},
     true, "setting the status of a command's event"},
    {Defect::no_profiling, "no-profiling", {CL_PROFILING_INFO_NOT_AVAILABLE, CL_PROFILING_INFO_NOT_AVAILABLE},
     false, "a profiling query on a queue without profiling"},
    {Defect::unfinished, "unfinished", {CL_PROFILING_INFO_NOT_AVAILABLE, CL_PROFILING_INFO_NOT_AVAILABLE},
     false, "a profiling query on an unfinished command"},
    {Defect::user_event, "user-event", {CL_PROFILING_INFO_NOT_AVAILABLE, CL_PROFILING_INFO_NOT_AVAILABLE},
     false, "a profiling query on a user event"},
    {Defect::short_result, "short-result", {CL_INVALID_VALUE, CL_INVALID_VALUE},
     false, "a query with too little room for its answer"},
    {Defect::terminated, "terminated", {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST},
     false, "waiting for a terminated command"},
});
// clang-format on
inline constexpr auto defect_names = names_of(defect_rules);

static_assert([] {
  for (std::size_t i = 0; i < defect_rules.size(); ++i) {
    if (static_cast<std::size_t>(defect_rules[i].defect) != i) return false;
  }
  return true;
}());

constexpr const DefectRule& rule_of(Defect defect) {
  return defect_rules[static_cast<std::size_t>(defect)];
}

// One more status that a call may return, besides those of its defect.
struct Leeway {
  enum Kind : u8 {
    none,
    right,     // its condition holds too, and errors have no precedence
    advisory,  // the specification can be read either way
    shortage,  // the driver's way to say that it lacks the resources for this call
  };
  Kind kind = none;
  u8 before = 0;  // only before this version of OpenCL, as in 30 for 3.0; 0: in all
  cl_int status = CL_SUCCESS;

  static constexpr Leeway of(Kind kind, cl_int status, u8 before = 0) {
    return {kind, before, status};
  }
  [[nodiscard]] constexpr Kind of_status(cl_int returned, u32 version) const {
    return returned == status && (before == 0 || version < before) ? kind : none;
  }
};

// Every enqueue call checks its wait list the same way, so these say nothing about the command.
constexpr bool is_wait_list_defect(Defect defect) {
  return defect >= Defect::wait_count && defect <= Defect::wait_entry;
}

}  // namespace clstress
