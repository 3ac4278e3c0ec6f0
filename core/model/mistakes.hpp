#pragma once

#include "core/schema/mistake.hpp"

// The mistakes that calls of any family can make.
namespace clstress {
namespace mistake {

constexpr Mistake in_wait_list(Mistake mistake) {
  mistake.of_wait_list = true;
  return mistake;
}

inline constexpr Mistake range =
    dangerous("range", CL_INVALID_VALUE, "a region outside the buffer");
inline constexpr Mistake wrap{.name = "wrap",
                              .codes = range.codes,
                              .meaning = "a region whose end lies beyond SIZE_MAX",
                              .dangerous = true,
                              .special_case_of = &range};
inline constexpr Mistake empty{
    "empty", {CL_SUCCESS, CL_INVALID_VALUE}, "a size of zero, which does nothing"};
inline constexpr Mistake zero_extent =
    dangerous("zero-extent", CL_INVALID_VALUE, "a region with no bytes");
inline constexpr Mistake row_pitch =
    dangerous("row-pitch", CL_INVALID_VALUE, "a row pitch under the width");
inline constexpr Mistake slice_pitch = dangerous(
    "slice-pitch", CL_INVALID_VALUE, "a slice pitch too small and no multiple of the row pitch");
inline constexpr Mistake host_access =
    harmless("host-access", CL_INVALID_OPERATION, "a transfer that a CL_MEM_HOST_* flag forbids");
inline constexpr Mistake flags =
    harmless("flags", CL_INVALID_VALUE, "flags that are unknown or exclude each other");
inline constexpr Mistake null_buffer =
    dangerous("null-buffer", CL_INVALID_MEM_OBJECT, "a NULL buffer");
inline constexpr Mistake null_pointer =
    dangerous("null-pointer", CL_INVALID_VALUE, "a NULL pointer");
inline constexpr Mistake wait_count = in_wait_list(
    harmless("wait-count", CL_INVALID_EVENT_WAIT_LIST, "a wait list with a count of zero"));
inline constexpr Mistake wait_null = in_wait_list(
    harmless("wait-null", CL_INVALID_EVENT_WAIT_LIST, "a NULL wait list with a count"));
inline constexpr Mistake wait_entry = in_wait_list(
    dangerous("wait-entry", CL_INVALID_EVENT_WAIT_LIST, "a NULL event in a wait list"));
inline constexpr Mistake foreign_event = in_wait_list(
    dangerous("foreign-event", CL_INVALID_CONTEXT, "an event of another context in a wait list"));
inline constexpr Mistake foreign_buffer =
    dangerous("foreign-buffer", CL_INVALID_CONTEXT, "a buffer of another context");

}  // namespace mistake

inline constexpr std::array common_mistakes{
    &mistake::none,          &mistake::range,        &mistake::wrap,
    &mistake::empty,         &mistake::zero_extent,  &mistake::row_pitch,
    &mistake::slice_pitch,   &mistake::host_access,  &mistake::flags,
    &mistake::null_buffer,   &mistake::null_pointer, &mistake::wait_count,
    &mistake::wait_null,     &mistake::wait_entry,   &mistake::foreign_event,
    &mistake::foreign_buffer};

}  // namespace clstress
