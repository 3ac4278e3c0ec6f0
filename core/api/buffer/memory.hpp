#pragma once

#include "core/api/buffer/buffer.hpp"
#include "core/model/command.hpp"

// What every kind of memory object does as a buffer does.
namespace clstress {

cl_mem_flags access_flags(Model& m, const Op& op);
// The access that a view asks for. Notes whether that is more than its parent has.
cl_mem_flags view_flags(Model& m, const Op& op, const Memory& parent);
// The flags of a view that was created with `asked`.
cl_mem_flags inherited(cl_mem_flags parent, cl_mem_flags asked);

// The creation of an allocation, from its `alloc`, `access`, `host` and data fields.
class Allocation {
 public:
  Allocation(Model& m, const Op& op);

  [[nodiscard]] cl_mem_flags flags() const { return flags_; }
  [[nodiscard]] bool has_host_data() const { return has_data_; }
  // Once every flaw is noted: the host pointer for the call.
  Arg host_pointer(u64 size);
  // After the call. Returns whether that was valid.
  bool finish(Slot created);
  void give_to(Memory& object);

 private:
  Model& m_;
  const Op& op_;
  cl_mem_flags flags_;
  bool has_data_;
  Slot host_ = 0;
  u64 size_ = 0;
};

// Notes what is wrong with the pattern of a fill, and returns its bytes.
Content judge_pattern(Model& m, const Op& op);
u64 pattern_size(const Op& op);

// Declares a map command, from its `mode` field. Returns the flags for the call.
Arg declare_map(Model& m, const Op& op, Command& command, const Region& region);
// After a valid one. The host looks at the mapping as soon as it knows the map to be complete.
void open_mapping(Model& m, const Op& op, const Command& command, Slot pointer,
                  const Region& region, const Pitches& pitches = {});

// At the end of a case, compares what the host may not read. `copy_to` enqueues a copy of it, with
// no gaps, to the start of a buffer.
void compare_through_copy(Model& m, const Region& region, const std::function<void(Arg)>& copy_to);
// `records` are those of one object's destructor callbacks, oldest first.
void expect_no_destructor_yet(Model& m, std::span<const Slot> records);
void await_destructors(Model& m, std::span<const Slot> records, bool may_never_come = false);
void before_memory_release(Model& m, Handle& object);
void after_memory_release(Model& m, Handle& object);
void expect_memory_answer(Model& m, const Handle& object, u32 name, u64 size, Arg expected,
                          u64 ignored_bits = 0);
void query_buffer(Model& m, const Op& op, Handle& object);

}  // namespace clstress
