#pragma once

#include "core/model/command.hpp"

namespace clstress {

// The host's side of a command that moves bytes between a memory object and an array.
class HostTransfer {
 public:
  enum Direction : u8 { write, read };

  // Declares what the command does, and prepares the array. Both sides must have been judged.
  HostTransfer(Model& model, const Op& op, Command& command, Direction direction,
               const Region& device, const Rect& host);

  // Two of the call's arguments.
  [[nodiscard]] Arg blocking() const { return command_.blocks(blocking_); }
  [[nodiscard]] Arg pointer() const { return {Arg::slot, array_, start_}; }

  // Enqueues the command, and checks and frees the array as soon as the host may.
  void enqueue(const Function& function, std::initializer_list<Arg> args);

 private:
  void use_mapping(const Op& op);
  // What a read leaves in the array, gaps included.
  std::vector<Piece> contents();

  Model& model_;
  Command& command_;
  Direction direction_;
  Region device_;
  Rect host_;
  bool blocking_;
  Slot array_ = 0;
  u64 size_ = 0;
  Content data_;
  Mapping* mapping_ = nullptr;  // if the array is a part of one,
  u64 start_ = 0;               // from this byte on
};

}  // namespace clstress
