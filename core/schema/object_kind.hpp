#pragma once

#include <string>
#include <vector>

#include "core/schema/function.hpp"

namespace clstress {

class Model;
struct Handle;
struct Op;

// Everything that defines a kind of object, whether a case names it or only a plan does. Kinds are
// compared by address, and any member but the first two may be left out.
struct ObjectKind {
  std::string_view name;
  std::string_view c_type;           // with the blank or star that comes before a name
  std::string_view prefix = {};      // of the names of a case's objects, as in b0
  std::string_view own_prefix = {};  // of those that a plan makes for itself
  const ObjectKind* base = nullptr;  // a field that asks for that kind takes this one too
  u64 initial = 0;                   // of a slot, until a call stores into it

  bool stays_in_its_thread = false;  // no other may use it, even if it is from before the fork

  const Function* retain = nullptr;
  const Function* release = nullptr;
  // Refuses a release that would leave the result open, and adds whatever must come before it.
  void (*before_release)(Model&, Handle&) = nullptr;
  // Creates one like it in another context, for a call that must refuse that.
  void (*create_in)(Model&, const Handle& like, u32 context_slot, u32 result_slot) = nullptr;
  // Lowers a `query` operation.
  void (*query)(Model&, const Op&, Handle&) = nullptr;

  // How a case ends. Each stage visits every object, released ones too, before the next begins.
  void (*settle)(Model&, Handle&) = nullptr;     // lets go of commands, and waits for them
  void (*read_back)(Model&, Handle&) = nullptr;  // on the main queue
  void (*drain)(Model&, Handle&) = nullptr;      // waits for that
  void (*at_rest)(Model&, Handle&) = nullptr;    // every command is complete
  void (*after_release)(Model&, Handle&) = nullptr;

  [[nodiscard]] constexpr bool is_a(const ObjectKind& other) const {
    return this == &other || base == &other;
  }
};

// Hands out b0, b1, e0 and so on.
class Numbering {
 public:
  std::string next(std::string_view prefix) {
    auto found = std::ranges::find(counts_, prefix, &Count::first);
    if (found == counts_.end()) found = counts_.emplace(found, prefix, 0);
    return std::string(prefix) += std::to_string(found->second++);
  }

 private:
  using Count = std::pair<std::string_view, u32>;
  std::vector<Count> counts_;
};

// The kinds that the core itself works with. Their families define them.
namespace object {
extern const ObjectKind queue, event, memory, mapping, context, command_buffer;
}

}  // namespace clstress
