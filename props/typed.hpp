#pragma once

#include "props/shapes.hpp"

// The properties that send typed data through a kernel. The sweep and the random generator fill in
// the same description.
namespace clstress {

enum class Route : u8 { write, map_write, fill, profile_write, profile_read };

struct BufferChoice {
  u64 size;
  Alloc alloc;
  KernelAccess access = KernelAccess::unset;
  HostAccess host = HostAccess::unset;
  u64 skew = 0;
};

struct TypedCase {
  Route route;
  TypedShape shape;
  BufferChoice src;
  BufferChoice dst;
  Extent sent;    // what the write, map or fill covers in src
  Extent copied;  // what the kernel reads of src
  u64 dst_offset = 0;
  Style style = Style::noise;
  u64 pattern = 1;
  bool blocking_send = false;
  bool blocking_read = false;
  bool invalidate = false;
  bool stored = false;       // profile-read: the kernel stores its argument instead of copying
  bool timed_twice = false;  // a profiled command comes again after a pause
  u64 send_skew = 0;
  u64 read_skew = 0;
};

void build_typed(Builder& builder, const TypedCase& typed);
TypedCase random_typed(Builder& builder, Route route);

}  // namespace clstress
