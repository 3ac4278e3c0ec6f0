#pragma once

#include "core/model/effect.hpp"

namespace clstress {

// A command's claim on an allocation.
struct Use {
  u32 storage;
  Access access;
  bool mapping;
};

// All that a command would do if it were enqueued.
struct Declared {
  const Function& function;
  std::span<const Arg> args;  // those between the queue and the wait list
  std::span<const Use> uses;
  std::span<const Effect> effects;
  Leeway leeway;
};

// What a command sees of the command buffer that its `into` field names.
struct Recording : Handle {
  static constexpr const ObjectKind& object_kind = object::command_buffer;

  // Makes the call that records the command, and keeps its effects for later. Throws Illegal.
  virtual void record(Model& m, const Op& op, const Declared& command) = 0;
};

}  // namespace clstress
