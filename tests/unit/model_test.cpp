#include "core/model/model.hpp"

#include <gmock/gmock.h>

#include "core/api/buffer/buffer.hpp"
#include "tests/unit/lowering.hpp"

namespace clstress {
namespace {

// Two buffers, two disjoint sub-buffers and one that overlaps both, and two more queues.
const std::string scene =
    "buffer id=a size=1024\nbuffer id=b size=1024\n"
    "sub-buffer id=low parent=a size=256\nsub-buffer id=high parent=a offset=256 size=256\n"
    "sub-buffer id=mid parent=a offset=128 size=256\n"
    "queue id=other\nqueue id=loose out-of-order=yes\n";

Plan plan_of(const std::string& lines) { return plan_from(scene + lines); }

std::string judgement(const std::string& lines) { return verdict_on(scene + lines); }

void expect_judgements(std::initializer_list<std::pair<const char*, const char*>> examples) {
  expect_verdicts(scene, examples);
}

TEST(Model, RefusesRaces) {
  const char* race = "nothing orders it";
  expect_judgements({
      {"fill buffer=a size=1; fill buffer=a offset=9 size=1 queue=other", race},
      {"fill buffer=a size=1 event=e; fill buffer=a size=1 queue=other wait=e", "legal"},
      {"fill buffer=a size=1; finish; read buffer=a size=1 queue=other", "legal"},
      {"read buffer=a size=1; read buffer=a size=1 queue=other", "legal"},
      {"write buffer=a size=1; read buffer=a size=1 queue=other", race},
      {"fill buffer=low size=1; fill buffer=high size=1 queue=other", "legal"},
      {"fill buffer=low size=1; fill buffer=mid size=1 queue=other", race},
      {"fill buffer=high size=1; read buffer=a size=1 queue=other", race},
      {"fill buffer=a size=1 queue=loose; marker queue=loose; read buffer=a size=1 queue=loose",
       race},
      {"fill buffer=a size=1 queue=loose; barrier queue=loose; read buffer=a size=1 queue=loose",
       "legal"},
      {"marker event=e; fill buffer=a size=1 queue=loose; barrier queue=loose wait=e;"
       "read buffer=a size=1 queue=loose",
       race},
      {"read buffer=a size=1; migrate buffer=a queue=other", race},
  });
}

// The version of OpenCL that the case needs.
u64 version_for(const std::string& lines) { return plan_of(lines).needs[need::version]; }

TEST(Model, ABlockingWriteIsCompleteFromOpenCl3) {
  const std::string write = "fill buffer=b size=1; write buffer=a size=1 blocking=yes;";
  EXPECT_EQ(version_for(write + "read buffer=a size=1 queue=other"), 30);
  EXPECT_EQ(version_for(write + "read buffer=b size=1 queue=other"), 30);
  EXPECT_EQ(version_for(write + "read buffer=a size=1"), 0);
  EXPECT_EQ(version_for(write + "finish; read buffer=a size=1 queue=other"), 0);
}

TEST(Model, OneOutOfOrderQueueMayShareABufferByItsBytes) {
  const char* race = "nothing orders it";
  EXPECT_EQ(
      version_for("write buffer=b size=8 queue=loose; fill buffer=b offset=8 size=8 queue=loose"),
      20);
  expect_judgements({
      {"write buffer=b size=9 queue=loose; fill buffer=b offset=8 size=8 queue=loose", race},
      {"write buffer=b size=8 queue=loose; fill buffer=b offset=8 size=8", race},
      {"queue id=third out-of-order=yes; fill buffer=b size=8 queue=third event=e;"
       "fill buffer=b size=8 queue=loose wait=e; fill buffer=b offset=8 size=8 queue=loose",
       race},
      {"write buffer=a size=8 queue=loose; fill buffer=low offset=8 size=8 queue=loose", race},
      {"write buffer=b size=8 queue=loose event=e; fill buffer=b offset=8 size=8 queue=loose "
       "wait=e;"
       "read buffer=b size=8 queue=loose",
       race},
  });
}

TEST(Model, AGeneratorsModelRefusesWhatItsDeviceIsTooOldFor) {
  const DeviceInfo old;
  Model model(&old);
  const Case c = parse_case(
      "clcase 1\n" + scene + "write buffer=a size=1 blocking=yes\nread buffer=a size=1 queue=other",
      "f");
  for (const Op& op : std::span(c.ops).first(c.ops.size() - 1)) model.apply(op);
  EXPECT_THROW(model.apply(c.ops.back()), Illegal);
}

TEST(Model, ALaunchOfNoWorkItemsIsNoMarker) {
  EXPECT_EQ(version_for("ndrange global-x=0"), 21);
  expect_judgements({
      {"fill buffer=b size=1; ndrange global-x=0 event=e; read buffer=b size=1 queue=other wait=e",
       "nothing orders it"},
      {"fill buffer=b size=1 event=f; ndrange global-x=0 wait=f event=e; read buffer=b size=1 "
       "queue=other wait=e",
       "legal"},
  });
}

TEST(Model, AKernelMayCopyBetweenDisjointBytesOfOneBuffer) {
  expect_judgements({{"kernel-copy src=b dst=b size=64 dst-offset=64", "legal"},
                     {"kernel-copy src=b dst=b size=65 dst-offset=64", "the bytes that it reads"},
                     {"kernel-copy src=low dst=mid size=1", "another buffer"}});
}

TEST(Model, AMappingMayBeTheHostSideOfATransfer) {
  const std::string pinned = "map id=m buffer=b size=64 mode=write blocking=yes;";
  for (const auto& [lines, part] : std::initializer_list<std::pair<std::string, const char*>>{
           {"read buffer=a size=60 skew=4 via=m; finish; write buffer=a size=1 via=m", "legal"},
           {"read buffer=a size=61 skew=4 via=m", "with room"},
           {"read buffer=a size=1 via=m; write buffer=a size=1 via=m", "has not waited"},
           {"write buffer=a size=1 via=m; unmap mapping=m", "may still be using"},
           {"read buffer=b size=1 via=m", "is mapped"}}) {
    EXPECT_THAT(judgement(pinned + lines), testing::HasSubstr(part)) << lines;
  }
}

TEST(Model, StaysWithinASmallDevice) {
  DeviceInfo small;
  small.set(capability::wide_patterns, 0);
  small.set(capability::max_allocation, MiB);
  EXPECT_EQ(
      lacking(small, plan_of("fill buffer=b size=128 pattern=64; ndrange global-x=200000").needs),
      "");
  EXPECT_NE(lacking(small, plan_of("fill buffer=b size=128 pattern=128").needs), "");
  EXPECT_NE(lacking(small, plan_of("ndrange global-x=300000").needs), "");
}

TEST(Model, SettingAFieldThatAnOperationLacksIsAnError) {
  EXPECT_THROW(Op(op::read).set(field::pattern, 4), InternalError);
}

TEST(Model, KnowsWhatAUserEventForbids) {
  expect_judgements({
      {"user-event id=u; read buffer=a size=1 blocking=yes wait=u", "it blocks"},
      {"user-event id=u; marker wait=u; finish queue=other", "it blocks"},
      {"marker event=e; user-event id=u; marker wait=u; wait events=e", "legal"},
      {"user-event id=u; marker wait=u; marker queue=other event=e; wait events=e", "it blocks"},
      {"user-event id=u; marker wait=u; release object=b", "only events may be released"},
      {"user-event id=u; marker wait=u; set-event event=u; release object=b", "legal"},
      {"user-event id=u; release object=u", "drops a user event"},
      {"user-event id=u; set-event event=u status=failed; marker wait=u; finish", "legal"},
      {"user-event id=u; set-event event=u status=failed; marker event=e", "may follow"},
      {"user-event id=u; set-event event=u status=failed; release object=a", "may follow"},
      {"map id=m buffer=a size=1 blocking=yes; user-event id=u; set-event event=u status=failed; "
       "unmap mapping=m",
       "may follow"},
  });
}

TEST(Model, DemandsOnlySurvivalAfterAFailedEvent) {
  const Plan plan = plan_of(
      "user-event id=u; set-event event=u status=failed; read buffer=a size=1 blocking=yes wait=u; "
      "write buffer=a size=1");
  std::vector<cl_int> second_codes;
  for (const Step& step : plan.steps) {
    if (step.op <= plan.first_termination) continue;
    EXPECT_TRUE(step.advisory);
    EXPECT_FALSE(std::holds_alternative<step::Expect>(step.action) ||
                 std::holds_alternative<step::Free>(step.action));
    if (const auto* call = std::get_if<step::Call>(&step.action))
      second_codes.push_back(call->mistake->codes[1]);
  }
  EXPECT_THAT(second_codes, testing::ElementsAre(any_error, CL_SUCCESS));
}

TEST(Model, KnowsWhatACallbackTakesOver) {
  expect_judgements({
      {"marker event=e; callback event=e then=release; wait events=e", "after its last release"},
      {"marker event=e; retain object=e; callback event=e then=release; wait events=e", "legal"},
      {"user-event id=u; callback event=u then=release; set-event event=u", "legal"},
      {"user-event id=u; callback event=u then=release; callback event=u then=release",
       "every reference"},
      {"user-event id=u; callback event=u then=release; set-event event=u; marker wait=u",
       "after its last release"},
      {"marker event=e; user-event id=u; marker wait=u; callback event=e sets=u; finish", "legal"},
      {"user-event id=u; marker wait=u event=e; callback event=e sets=u", "it blocks"},
      {"marker event=e; user-event id=u; callback event=e sets=u; set-event event=u",
       "a callback sets"},
      {"marker event=e; user-event id=u; callback event=e sets=u; query object=u what=status",
       "could be anything"},
  });
}

TEST(Model, KnowsWhatAMappingForbids) {
  expect_judgements({
      {"map id=m buffer=low size=1 mode=write; read buffer=high size=1", "is mapped"},
      {"map id=m buffer=a size=1; read buffer=a size=1", "legal"},
      {"map id=m buffer=a size=1; fill buffer=a offset=9 size=1", "is mapped"},
      {"map id=m buffer=a size=1 mode=write; unmap mapping=m", "may not have completed"},
      {"map id=m buffer=a size=9; map id=n buffer=a offset=8 size=1 mode=write", "disjoint"},
      {"map id=m buffer=a size=9 mode=write blocking=yes; map id=n buffer=a offset=8 size=1 "
       "mode=write",
       "invalid=overlapping-maps"},
      {"map id=m buffer=b size=1; release object=b", "is mapped"},
  });
}

TEST(Model, AnInvalidCallMustSayWhatIsWrong) {
  expect_judgements({
      {"read buffer=a offset=1024 size=1", "invalid=range"},
      {"read buffer=a offset=1024 size=1 invalid=range", "legal"},
      {"read buffer=a size=1 invalid=range", "not invalid in the way it says"},
      {"read buffer=a offset=0xffffffffffffffff size=2", "invalid=wrap"},
      {"fill buffer=a offset=1023 size=2 pattern=2", "more than one thing"},
      {"copy src=low dst=mid src-offset=128 size=1", "invalid=overlap"},
      {"copy src=low dst=mid size=1", "may or may not"},
      {"copy src=a dst=low src-offset=512 size=1", "its own sub-buffer"},
      {"kernel-store buffer=a offset=1024 size=1", "may not reach outside"},
  });
}

TEST(Model, JudgesRectanglesByTheirBytes) {
  const std::string pitches =
      " src-row-pitch=16 dst-row-pitch=16 src-slice-pitch=64 dst-slice-pitch=64";
  EXPECT_EQ(judgement("copy-rect src=b dst=b width=8 src-x=12 dst-y=2" + pitches), "legal");
  EXPECT_EQ(judgement("copy-rect src=b dst=b width=8 height=4 dst-x=8" + pitches), "legal");
  EXPECT_THAT(judgement("copy-rect src=b dst=b width=8 src-x=12 src-y=3 dst-z=1" + pitches),
              testing::HasSubstr("invalid=overlap"));
  expect_judgements({
      {"read-rect buffer=b width=4 height=2 src-row-pitch=1000", "whole row or slice"},
      {"read-rect buffer=b width=4 height=2 src-slice-pitch=4", "revisions"},
      {"read-rect buffer=b width=4 height=2 src-slice-pitch=5", "invalid=slice-pitch"},
  });
}

TEST(Model, RefusesACasePastTheMemoryLimit) {
  expect_judgements({{"buffer id=c size=0x400000000 alloc=none", "16 GiB"},
                     {"buffer id=c size=0xc0000000", "2 GiB"}});
}

// What the case's calls make of a status that their mistakes do not list.
Leeway::Kind leeway(const std::string& lines, cl_int status, int version = 30) {
  for (const Step& step : plan_of(lines).steps) {
    const auto* call = std::get_if<step::Call>(&step.action);
    const Leeway::Kind kind =
        call != nullptr ? call->leeway.of_status(status, version) : Leeway::none;
    if (kind != Leeway::none) return kind;
  }
  return Leeway::none;
}

TEST(Model, ARegionThatLeavesItsSubBufferMayOverlapASibling) {
  const std::string rows =
      "copy-rect src=low dst=high width=4 height=2 src-row-pitch=16 dst-row-pitch=16 invalid=range";
  for (const auto& [lines, overlaps] : std::initializer_list<std::pair<std::string, bool>>{
           {"copy src=low dst=high src-offset=250 size=7 invalid=range", true},
           {"copy src=low dst=high src-offset=250 dst-offset=1 size=7 invalid=range", false},
           {"copy src=high dst=low src-offset=0xffffffffffffffff dst-offset=254 size=2 "
            "invalid=wrap",
            true},
           {"copy src=low dst=b src-offset=250 size=7 invalid=range", false},
           {"copy src=low dst=high src-offset=256 size=0 invalid=empty", false},
           {"copy src=low dst=high size=256", false},
           {rows + " src-y=15", true},
           {rows + " src-y=15 src-x=4", false},
           {rows + " src-y=15 dst-y=1", false},
           {"copy-rect src=low dst=high width=256", false}}) {
    EXPECT_EQ(leeway(lines, CL_MEM_COPY_OVERLAP), overlaps ? Leeway::right : Leeway::none) << lines;
  }
}

TEST(Model, KnowsWhenAValueIsInvalidToo) {
  const std::string pending = "map id=m buffer=b size=1; unmap mapping=m";
  const std::string complete = "map id=m buffer=b size=1 blocking=yes; unmap mapping=m";
  for (const auto& [lines, kind] : std::initializer_list<std::pair<std::string, Leeway::Kind>>{
           {"sub-buffer id=s parent=b size=0 invalid=zero-size", Leeway::right},
           {"sub-buffer id=s parent=b offset=1 size=1 invalid=origin", Leeway::right},
           {"buffer id=s size=0 invalid=zero-size", Leeway::none},
           {pending, Leeway::advisory},
           {pending + " invalid=wait-null", Leeway::right},
           {complete, Leeway::none},
           {complete + " invalid=wait-null", Leeway::none},
           {complete + " invalid=null-buffer", Leeway::right}}) {
    EXPECT_EQ(leeway(lines, CL_INVALID_VALUE), kind) << lines;
  }
}

TEST(Model, KnowsWhichErrorsOlderVersionsLeaveOpen) {
  const std::string large = "buffer id=c size=134217729 alloc=none invalid=too-large";
  EXPECT_EQ(leeway(large, CL_SUCCESS, 22), Leeway::right);
  EXPECT_EQ(leeway(large, CL_SUCCESS, 30), Leeway::none);
  const std::string pitches =
      "copy-rect src=b dst=b width=1 dst-z=1 dst-row-pitch=2 invalid=unequal-pitches";
  EXPECT_EQ(leeway(pitches, CL_SUCCESS, 30), Leeway::advisory);
  EXPECT_EQ(leeway(pitches, CL_SUCCESS, 31), Leeway::none);
  EXPECT_EQ(leeway(pitches + " src-slice-pitch=1 dst-slice-pitch=2", CL_SUCCESS, 30), Leeway::none);
}

TEST(Model, NeedsTheMostMemoryThatACaseHoldsAtOnce) {
  const std::string first =
      "buffer id=c size=5000; sub-buffer id=s parent=c size=1; release object=c;";
  const std::string second = "buffer id=d size=6000";
  EXPECT_EQ(plan_of(first + second).needs[need::memory], 2048 + 11'000);
  EXPECT_EQ(plan_of(first + "release object=s;" + second).needs[need::memory], 2048 + 6000);
  EXPECT_EQ(plan_of(first + "checkpoint;" + second).needs[need::memory], 2048 + 5000);
}

// The bytes that the last comparison of the case demands, with -1 for those it leaves open.
std::vector<int> demanded(const std::string& lines, u64 size) {
  const Plan plan = lower(parse_case("clcase 1\n" + lines, "f"));
  std::vector<int> bytes;
  for (const Step& step : plan.steps) {
    const auto* expect = std::get_if<step::Expect>(&step.action);
    if (expect == nullptr) continue;
    bytes.assign(size, -1);
    for (const Piece& piece : plan.pieces_of(*expect)) {
      for (u64 i = 0; i < piece.size; ++i) bytes.at(piece.begin + i) = piece.content.at(i);
    }
  }
  return bytes;
}

TEST(Model, ComparesABufferThatTheHostMayNotRead) {
  EXPECT_THAT(demanded("buffer id=a size=2 host=no-access style=ones", 2),
              testing::ElementsAre(255, 255));
}

TEST(Model, ATransferThroughAMappingChangesItsBuffer) {
  EXPECT_THAT(demanded("buffer id=a size=2 style=ones\nbuffer id=b size=4 style=zeros\n"
                       "map id=m buffer=b offset=1 size=3 mode=write blocking=yes\n"
                       "read buffer=a size=2 skew=1 via=m",
                       4),
              testing::ElementsAre(0, 0, 255, 255));
}

TEST(Model, DemandsOnlyKnownBytes) {
  using testing::ElementsAre;
  EXPECT_THAT(
      demanded("buffer id=a size=4 alloc=none\nfill buffer=a offset=1 size=2 style=ones", 4),
      ElementsAre(-1, 255, 255, -1));
  EXPECT_THAT(demanded("buffer id=a size=4 style=zeros\n"
                       "map id=m buffer=a offset=1 size=3 mode=invalidate blocking=yes\n"
                       "unmap mapping=m skip-front=1 skip-back=1 style=ones",
                       4),
              ElementsAre(0, -1, 255, -1));
  // All ones is a NaN, which need not keep its bits.
  EXPECT_THAT(demanded("buffer id=a size=4 style=ones\nbuffer id=b size=5 style=zeros\n"
                       "kernel-copy src=a dst=b size=4 type=float",
                       5),
              ElementsAre(-1, -1, -1, -1, 0));
}

}  // namespace
}  // namespace clstress
