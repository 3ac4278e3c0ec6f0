#pragma once

#include <variant>
#include <vector>

#include "core/plan/content.hpp"
#include "core/plan/program.hpp"
#include "core/schema/capability.hpp"
#include "core/schema/mistake.hpp"
#include "core/schema/object_kind.hpp"

// A plan is a case spelled out as driver calls and checks. The executor runs it and the reproducer
// prints it, so the two cannot differ in what they do.
namespace clstress {

// A variable of the plan: a handle, a pointer or a callback record. 0 is NULL.
using Slot = u32;
inline constexpr Slot main_queue_slot = 1;

// The kinds of slot that are no object of the driver's.
namespace object {
inline constexpr ObjectKind host{
    .name = "host memory", .c_type = "unsigned char *", .own_prefix = "host"};
// It starts out as zeros, and is never freed.
inline constexpr ObjectKind callback{
    .name = "callback", .c_type = "callback *", .own_prefix = "call"};
}  // namespace object

struct SlotInfo {
  const ObjectKind* kind = nullptr;
  Id id = 0;  // the object of the case, if it is one
};

// A stretch of one of the plan's pools.
struct Range {
  u32 first = 0;
  u32 count = 0;
};

// A C struct that a call is given the address of. It stays valid to the end of the case.
struct Layout {
  enum Type : u8 { natural, integer, single, slot };
  struct Member {
    std::string_view name;
    u8 offset;
    u8 size;
    Type type = natural;
    const Symbols* symbols = nullptr;
  };
  static constexpr std::size_t max_size = 128;

  std::string_view c_type;
  std::span<const Member> members;
};

// A member of a Layout, as in CLSTRESS_MEMBER(cl_image_desc, image_width).
#define CLSTRESS_MEMBER(c_type, member, ...)                               \
  ::clstress::Layout::Member {                                             \
    #member, offsetof(c_type, member), sizeof(c_type::member), __VA_ARGS__ \
  }

struct Arg {
  enum Kind : u8 {
    number,
    null,
    context,
    device,
    devices,   // a list of that one
    slot,      // the slot's value, plus `value` bytes
    slot_out,  // where the call stores the slot's value
    slots,     // an array of slot values
    pointers,  // the same, with two words for each: the slot, and bytes to add
    numbers,   // an array of the values of slots that hold a cl_uint
    sizes,     // an array of size_t
    bytes,     // the bytes of a piece
    record,    // a struct, with one word for each member of its layout
    text,      // a string
    texts,     // an array of strings
    literal,   // a string that stays as it is after the call
    scratch,   // room for an answer that is not looked at
  };

  Arg(u64 plain) : value(plain) {}
  Arg(u64 named, const Symbols& table) : value(named), symbols(&table) {}
  Arg(u64 address, const char* c_name) : value(address), name(c_name) {}
  Arg(Kind what, u32 where = 0, u64 amount = 0) : kind(what), index(where), value(amount) {}

  Kind kind = number;
  u32 index = 0;  // a slot, or the start in Plan::words, Plan::pieces or Plan::texts
  u64 value = 0;  // for arrays, their length
  const Symbols* symbols = nullptr;
  union {
    const char* name = nullptr;  // of a number that is the address of something in a checks.hpp
    const Layout* layout;
  };

  // Whether this asks a call to block. No call has another boolean parameter.
  [[nodiscard]] bool blocks() const { return symbols == &symbols::boolean && value == CL_TRUE; }
};

// Rows that lie wherever the driver has said, which a plan counts as if they lay end to end.
struct Pitches {
  Slot row = 0;  // 0: they do lie so
  Slot slice = 0;
  u64 width = 0;  // in bytes
  u64 height = 0;
};

namespace step {

// How an invalid command is kept from running on a device other than the CPU, where it could damage
// more than our process. It waits for a user event that is set only once the call has been refused,
// and the call does not block. If the wait list is itself the mistake, a barrier does the waiting,
// and the call moves to the main queue: that is in order, so a barrier there changes nothing else.
enum class Gate : u8 { none, in_wait_list, by_barrier };

// Arrays and bytes among the arguments are overwritten as soon as the call returns.
struct Call {
  const Function* function;
  Range args;
  Slot result = 0;
  const Mistake* mistake = &mistake::none;
  int references = 0;  // what it adds to the count of its first argument
  Leeway leeway = {};
  Gate gate = Gate::none;
  // A call that records a command shares that one's checks and their bugs, and so its symptoms.
  const Function* records = nullptr;
};
// Calls a function of a checks.hpp.
struct Check {
  const Function* function;
  Range args;
};
// Releases an object that the driver was free to refuse, if it did not.
struct ReleaseIfCreated {
  Slot object;
};
struct GetKernel {
  Slot slot;  // with none, only the limit is checked
  KernelId kernel;
  bool fresh;  // a new object that the plan releases, rather than the worker's own
  u64 group;   // the kernel's own limit must allow this many work-items
};
// Host memory starts out as poison, between guard bytes, `skew` bytes past a page boundary.
struct Allocate {
  Slot host;
  u64 size;
  u64 skew;
};
// Makes its pages read-only until it is freed.
struct Protect {
  Slot host;
};
// Checks the guards and overwrites the memory, unless it is lent.
struct Free {
  Slot host;
};
// The memory belongs to the buffer until the driver destroys that.
struct Lend {
  Slot host;
  Slot buffer;
};
struct Store {
  Slot pointer;
  Piece piece;  // with pitches, whole rows
  Pitches pitches = {};
};
struct Expect {
  Slot pointer;
  Range pieces;
  Slot buffer;           // for messages: the bytes came from this buffer,
  u64 offset;            // from this offset on, or from a rectangle if max_u64
  Pitches pitches = {};  // with these, no piece spans two rows
};
// Waits until it has been called.
struct AwaitCallback {
  Slot callback;
};
struct Pause {
  u64 microseconds;
};
// Together these give a command that ignores its dependency the chance to run. The first flushes,
// unless that would block.
struct Urge {
  Slot queue;
};
struct Hold {};
// From here on the case runs in this context, with this main queue. With none, in the worker's
// context, which is opened again if it has been left.
struct Enter {
  Slot context = 0;
  Slot queue = 0;
};
// Releases the kernels that have been built in the context in use. If that is the worker's, its
// main queue and the context go too.
struct Leave {};
// From here on this is the device that calls and checks name. With none, the one that was chosen.
struct UseDevice {
  Slot device = 0;
};
// The steps from `first` up to here belong to threads. These start together, and run to their ends.
struct Join {
  u32 first;
};

}  // namespace step

struct Step {
  std::variant<step::Call, step::Check, step::ReleaseIfCreated, step::GetKernel, step::Allocate,
               step::Protect, step::Free, step::Lend, step::Store, step::Expect,
               step::AwaitCallback, step::Pause, step::Urge, step::Hold, step::Enter, step::Leave,
               step::UseDevice, step::Join>
      action;
  u32 op;                 // the number of operations stands for the checks at the end
  bool advisory = false;  // a wrong result or a hang here breaks no rule of the specification
  bool builds = false;    // it may run a compiler, and so take much longer
  u8 thread = 0;

  [[nodiscard]] bool sets_user_event() const;
};

// How an operation stands to others, which its own fields do not show.
enum Relation : u8 {
  on_sub_buffer = 1,
  same_buffer = 2,
  siblings = 4,
  across_queues = 8,
  recorded = 16,
  threaded = 32,
  replays_nothing = 64
};
inline constexpr auto relation_names =
    words("sub", "same-buffer", "siblings", "across-queues", "recorded", "threaded", "empty");

enum class Dependency : u8 { none, in_order, event, other_queue, user_event };
inline constexpr auto dependency_names =
    words("none", "in-order", "event", "other-queue", "user-event");

// What the model learned about one operation; reach, feedback and signatures use it.
struct Facts {
  u8 relations = 0;
  Dependency dependency = Dependency::none;
  bool command = false;  // a valid enqueue
  u8 queue_properties = 0;
  bool on_second_device = false;
  u32 mem_flags = 0;  // of the first buffer it uses
  u32 other_flags = 0;
  u64 offset = 0;  // in that buffer's allocation
  u64 size = 0;
  bool to_the_end = false;
  bool sparse = false;  // it creates memory so large that only the bytes in use are compared
};

struct Plan {
  std::vector<Step> steps;
  std::vector<SlotInfo> slots{{}, {&object::queue}};
  std::vector<Arg> args;
  std::vector<u64> words;
  std::vector<Piece> pieces;
  std::vector<std::string> texts;
  std::vector<Facts> facts;  // one per operation
  Needs needs;
  u64 work = 0;  // roughly, the bytes moved: a large case gets more time
  u64 work_items = 0;
  u64 paused = 0;  // in microseconds
  // A command is terminated, after which neither the context nor the process can be trusted.
  bool disposable = false;
  u32 first_termination = 0;   // the operation that fails a user event
  bool leaves_worker = false;  // it releases the worker's context, or exits
  bool exits = false;          // the process ends in order once the case has passed
  // A check that is given the number of runs so far, and says whether there is to be another.
  const Function* runs_again = nullptr;

  // Whether a search should spare its own worker the case.
  [[nodiscard]] bool needs_own_process() const { return disposable || leaves_worker; }

  // Whether commands may have been terminated on purpose by this operation.
  [[nodiscard]] bool terminates(u32 op) const { return disposable && op >= first_termination; }

  template <typename CallOrCheck>
  [[nodiscard]] std::span<const Arg> args_of(const CallOrCheck& call) const {
    return std::span(args).subspan(call.args.first, call.args.count);
  }
  [[nodiscard]] std::span<const u64> words_of(const Arg& arg) const {
    return std::span(words).subspan(arg.index, arg.value);
  }
  [[nodiscard]] std::span<const Step> steps_of(const step::Join& join) const {
    const auto first = steps.begin() + join.first;
    return {first, std::ranges::find(first, steps.end(), 0, &Step::thread)};
  }
  [[nodiscard]] std::span<const Piece> pieces_of(const step::Expect& expect) const {
    return std::span(pieces).subspan(expect.pieces.first, expect.pieces.count);
  }
};

// The name of each slot. An object of the case keeps the name that it is printed with.
std::vector<std::string> slot_names(const Plan& plan);
// Each of these as a reproducer has it.
std::string spell(const Plan& plan, std::span<const std::string> slot_names, const Arg& arg);
std::string spell(const Content& content, std::string_view added_to_phase = "");
std::string spell_number(u64 value);
std::string string_literal(std::string_view text);

}  // namespace clstress
