// The model allows threads only what is right however they interleave.
#include "tests/unit/lowering.hpp"

namespace clstress {
namespace {

constexpr const char* shared_objects =
    "buffer id=a size=8; buffer id=b size=8; user-event id=gate;";

TEST(Threads, OneQueueDoesNotOrderTheirCommands) {
  expect_verdicts(std::string(shared_objects) + "fill buffer=a size=8 thread=1;",
                  {{"fill buffer=b size=8 thread=2", "legal"},
                   {"read buffer=a size=8 thread=1", "legal"},
                   {"read buffer=a size=8 thread=2", "nothing orders"},
                   {"finish thread=1; read buffer=a size=8 thread=2", "nothing orders"},
                   {"finish thread=2; read buffer=a size=8 thread=2", "nothing orders"},
                   {"read buffer=a size=8", "joined first"},
                   {"join; read buffer=a size=8 thread=2", "legal"}});
}

TEST(Threads, WhatOneHasWaitedForStillRacesWithAnother) {
  expect_verdicts(std::string(shared_objects) +
                      "queue id=q out-of-order=yes; fill buffer=a size=2 thread=1; finish thread=1;"
                      "fill buffer=a size=1 queue=q thread=1;",
                  {{"read buffer=a offset=1 size=1 queue=q thread=2", "nothing orders"}});
}

TEST(Threads, KeepToTheirOwnObjectsAndReferences) {
  expect_verdicts(
      shared_objects,
      {{"marker event=e thread=1; wait events=e thread=2", "another has made"},
       {"marker event=e; wait events=e thread=1; wait events=e thread=2", "legal"},
       {"retain object=a thread=1; release object=a thread=1", "legal"},
       {"retain object=a thread=1; release object=a thread=2", "retained itself"},
       {"map id=m buffer=a size=1 blocking=yes; unmap mapping=m thread=1", "another thread"},
       {"kernel-store buffer=a size=1 thread=1", "fresh-kernel"}});
}

TEST(Threads, CannotWaitForEachOtherInARing) {
  expect_verdicts(
      shared_objects,
      {{"set-event event=gate thread=1; marker wait=gate thread=2; finish thread=2", "legal"},
       {"marker wait=gate thread=2; set-event event=gate thread=1", "below the line"},
       {"finish thread=1; set-event event=gate thread=1", "before any call that may wait"}});
}

TEST(Threads, AReadIsCheckedOnlyByWhoeverHasWaitedForIt) {
  const auto checker = [](const char* lines) {
    const Plan plan =
        plan_from(std::string("buffer id=a size=8; read buffer=a size=8 thread=1;") + lines);
    return std::ranges::find_if(
               plan.steps,
               [](const Step& step) { return std::holds_alternative<step::Expect>(step.action); })
        ->thread;
  };
  EXPECT_EQ(checker("finish thread=1"), 1);
  EXPECT_EQ(checker("finish thread=2"), 0);
}

}  // namespace
}  // namespace clstress
