#include "core/reduce/steering.hpp"

#include <gtest/gtest.h>

#include <set>

#include "core/api/command_buffer/command_buffer.hpp"
#include "core/api/image/image.hpp"
#include "core/case/text.hpp"
#include "core/reduce/trigger_text.hpp"
#include "props/source.hpp"
#include "tests/unit/scripted_driver.hpp"

namespace clstress {
namespace {

std::string steered(const std::string& minimal, const std::string& lines, u64 choice = 0) {
  PlannedCase planned = case_from(lines);
  const std::array triggers{Trigger::of(case_from(minimal))};
  DeviceInfo device;
  device.set(capability::command_buffers, 1);
  device.set(capability::recording_revision, 100);
  const Steered result = steer_around(triggers, planned, device, choice);
  return result == Steered::left_out ? "left out" : format_case(planned.c);
}

std::string text_of(const std::string& lines) { return format_case(case_from(lines).c); }

TEST(Steering, KeepsACommandThatFailsOnlyInAThreadOrWhenRecorded) {
  const std::string direct = "buffer id=a size=1\ncommand-buffer id=c\nfill buffer=a size=1";
  for (const char* way : {" thread=1", " into=c"})
    EXPECT_EQ(steered(direct + way, direct + way), text_of(direct));
}

TEST(Steering, ChangesOnlyTheValueThatSetsTheBugOff) {
  const std::string bug = "ndrange global-x=1 offset-x=0x80000000";
  EXPECT_EQ(steered(bug, "ndrange global-x=64 local-x=8 offset-x=0x100000040"),
            text_of("ndrange global-x=64 local-x=8 offset-x=0x40000000"));
  EXPECT_EQ(steered(bug, "ndrange global-x=64 offset-x=7"),
            text_of("ndrange global-x=64 offset-x=7"));
}

TEST(Steering, HidesOnlyTheWholeOfATrigger) {
  std::set<std::string> results;
  for (u64 choice = 0; choice < 20; ++choice) {
    results.insert(steered("buffer id=b size=32;fill buffer=b offset=16 size=16 pattern=16",
                           "buffer id=b size=64;fill buffer=b offset=32 size=32 pattern=16",
                           choice));
  }
  EXPECT_EQ(results,
            (std::set{text_of("buffer id=b size=64;fill buffer=b offset=32 size=32 pattern=8"),
                      text_of("buffer id=b size=64;fill buffer=b size=32 pattern=16")}));
}

TEST(Steering, LeavesOutACaseThatIsAboutTheMistake) {
  const std::string bug = "buffer id=b size=1;read buffer=b offset=1 size=1 invalid=range";
  EXPECT_EQ(steered(bug, "buffer id=b size=9;marker;read buffer=b size=90 invalid=range"),
            "left out");
}

TEST(Steering, EachPartOfATriggerNeedsAnOperationOfItsOwn) {
  const Trigger trigger = Trigger::of(case_from("marker event=e;barrier;barrier wait=e"));
  const PlannedCase one = case_from("marker event=e;barrier wait=e");
  const PlannedCase two = case_from("marker event=e;barrier wait=e;barrier wait=e");
  EXPECT_FALSE(trigger.matches(one.c, one.plan));
  EXPECT_TRUE(trigger.matches(two.c, two.plan));
}

TEST(Steering, ATriggerWidensToWhatItSharesWithAnotherCase) {
  const Trigger narrow =
      Trigger::of(case_from("buffer id=b size=1;user-event id=g;migrate buffer=b to=host wait=g"));
  EXPECT_EQ(format_trigger(narrow), "migrate to=host wait=1 + user-event");
  EXPECT_EQ(parse_trigger("MIGRATE to=host  wait=1 + user-event"), narrow);
  const PlannedCase other =
      case_from("buffer id=b size=1;user-event id=g;marker wait=g;migrate buffer=b");
  EXPECT_EQ(format_trigger(narrow.widened_to(other)), "migrate + user-event");
  for (const char* bad :
       {"", "migrate +", "migrat", "migrate to=mars", "migrate buffer=1", "fill size=1k"})
    EXPECT_EQ(parse_trigger(bad), std::nullopt) << bad;
}

TEST(Steering, ANumberThatShrinkingMovedIsLookedForWhereItWas) {
  PlannedCase minimal = case_from("ndrange global-x=1 offset-x=0x80000000");
  minimal.c.ops[0].origin = 1;
  const PlannedCase original = case_from("ndrange dimensions=2 global-x=4 offset-y=0x90000000");
  EXPECT_EQ(format_trigger(Trigger::of(minimal, original)), "ndrange offset-y=2147483648");
}

TEST(Steering, OfTwoThatAreNeededOneStays) {
  EXPECT_EQ(steered("queue id=p;queue id=q", "queue id=p;queue id=q;marker queue=p;marker queue=q"),
            text_of("queue id=p;marker queue=p;marker"));
}

TEST(Steering, ABugOfAValidCallLeavesItsMistakesAlone) {
  const std::array triggers{
      Trigger::of(case_from("buffer id=a size=2;copy src=a dst=a dst-offset=1 size=1"))};
  PlannedCase invalid =
      case_from("buffer id=a size=2;copy src=a dst=a dst-offset=1 size=1 invalid=wait-entry");
  EXPECT_EQ(steer_around(triggers, invalid, {}, 0), Steered::untouched);
  // It is still a suspect, should the call fail.
  EXPECT_TRUE(sets_off(triggers, invalid));
}

TEST(Steering, MakesNoChangeThatTheDeviceCannotRun) {
  const PlannedCase planned =
      case_from("image id=i width=1 access=read-only;read-image image=i width=1");
  const Trigger trigger = Trigger::of(planned);
  DeviceInfo device;
  EXPECT_EQ(format_case(defused(trigger, planned, device).c),
            text_of("image id=i width=1;read-image image=i width=1"));
  // The first member is the plainest format, for reading and writing.
  device.set_members(capability::image_formats, "e");
  EXPECT_EQ(format_case(defused(trigger, planned, device).c),
            text_of("image id=i width=1 access=read-only"));
}

TEST(Steering, KeepsMostOfGeneratedCasesAndKeepsThemLegal) {
  const std::array triggers{Trigger::of(
      case_from("buffer id=a size=2;sub-buffer id=b parent=a size=1;fill buffer=b size=1"))};
  Source source({{property_index("sequence")}, 1}, {});
  u64 before = 0;
  u64 after = 0;
  for (u64 number = 0; number < 2000; ++number) {
    PlannedCase planned = source.make(number);
    const std::size_t size = planned.c.ops.size();
    const bool matched = sets_off(triggers, planned);
    EXPECT_EQ(steer_around(triggers, planned, {}, number) != Steered::untouched, matched);
    EXPECT_FALSE(sets_off(triggers, planned));
    EXPECT_EQ(lower(planned.c).steps.size(), planned.plan.steps.size());
    before += matched ? size : 0;
    after += matched ? planned.c.ops.size() : 0;
  }
  EXPECT_GT(before, 0);
  EXPECT_GT(after, before * 9 / 10);
}

}  // namespace
}  // namespace clstress
