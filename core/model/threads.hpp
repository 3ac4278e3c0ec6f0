#pragma once

#include <map>
#include <optional>

#include "core/case/case.hpp"
#include "core/model/objects.hpp"

namespace clstress {

// What one thread of the host knows to be complete, and has yet to check.
struct HostState {
  struct Pending {
    Stamp stamp;
    std::optional<step::Expect> expect;
    Slot host;       // to free, if any
    u64 size;        // of that memory
    Id mapping = 0;  // it is dropped if that ends first
  };

  Past host;
  // What blocking writes have completed. Before OpenCL 3.0 they promised only to capture the
  // source.
  Past written;
  std::vector<Pending> pending;
};

// The host threads between a fork and the next join. Each starts from what the main thread knows,
// and learns nothing of the others. So the order of their lines says nothing, and what the model
// allows is right however they interleave.
class Threads {
 public:
  [[nodiscard]] bool running() const { return running_; }
  // Of the operation in hand; 0 for the main thread.
  [[nodiscard]] u8 current() const { return current_; }

  // Around each operation. The model then has the state of the operation's thread.
  void enter(Model& m, const Op& op);
  void leave(Model& m, std::span<const Step> added);
  void join(Model& m);

  // A thread may drop only a reference that no other can be counting on.
  void note_retain(const Handle& object);
  void note_release(const Handle& object);
  // Whether the thread in hand has made a call that may wait for the commands of another.
  [[nodiscard]] bool may_have_waited() const { return threads_.at(current_).may_have_waited; }

 private:
  struct Thread {
    HostState state;
    std::vector<std::pair<Queue*, QueueState>> queues;  // those from before the fork
    std::vector<Id> retained;
    bool may_have_waited = false;
  };

  Thread& thread(Model& m);
  static void exchange(Model& m, Thread& thread);

  std::map<u8, Thread> threads_;
  u8 current_ = 0;
  bool running_ = false;
  u32 first_step_ = 0;
};

}  // namespace clstress
