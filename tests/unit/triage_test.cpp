#include <gtest/gtest.h>

#include "core/case/text.hpp"
#include "core/reduce/trigger_text.hpp"
#include "tests/unit/scripted_driver.hpp"

namespace clstress {
namespace {

struct Triage : testing::Test, ScriptedDriver {
  static std::string name_of(const Conclusion& conclusion) {
    return signature(conclusion.specimen->failure.symptom, conclusion.specimen->planned);
  }
  static Incident stalled(const std::optional<Verdict>& late) {
    Incident incident = seen(write_and_fill, hang(), 2);
    incident.failure.provisional = true;
    std::promise<std::optional<Verdict>> promise;
    promise.set_value(late);
    incident.late_verdict = promise.get_future();
    return incident;
  }
  static Verdict failing(Failure failure) {
    Verdict verdict;
    verdict.status = Verdict::failed;
    verdict.failure = std::move(failure);
    return verdict;
  }
};

TEST_F(Triage, ANewFailureIsShrunkAndConfirmed) {
  faults = {{is_wide_fill, wrong_data()}};
  const Conclusion result = triage(seen(write_and_fill, wrong_data(), 2));
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_EQ(name_of(result), "wrong-data:contents:fill.size~16.pattern=16");
  EXPECT_EQ(result.specimen->replays_failed, 10);
}

TEST_F(Triage, AFlakyFailureOfALargeCaseIsNotTakenForARareOne) {
  faults = {{[](const Op& op) { return is_write(op) && op[field::size] >= 64; }, wrong_data(), 4}};
  const Conclusion result =
      triage(seen("buffer id=b size=33554432;write buffer=b size=33554432", wrong_data(), 1));
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_EQ(result.specimen->planned.c.ops.back()[field::size], 64);
  EXPECT_LT(result.specimen->planned.c.repeat, rare_repeat);
}

TEST_F(Triage, ARepeatCostsAFewRunsAndNoShrinking) {
  faults = {{is_wide_fill, wrong_data()}};
  const Conclusion result =
      triage(seen(write_and_fill, wrong_data(), 2), {bug_from(wide_fill, wrong_data())});
  EXPECT_EQ(result.state, Conclusion::repeat);
  EXPECT_LE(result.requests, 2);
}

TEST_F(Triage, ATriggerThatMatchesIsNoEvidenceIfTheFailureOutlastsIt) {
  faults = {{is_write, wrong_data()}, {is_wide_fill, wrong_data()}};
  const Conclusion result =
      triage(seen(write_and_fill, wrong_data(), 1), {bug_from(wide_fill, wrong_data())});
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_EQ(name_of(result), "wrong-data:contents:write");
}

TEST_F(Triage, ARareWrongWriteIsNotExcusedByAKnownWrongFill) {
  faults = {{is_wide_fill, wrong_data()}};
  const Conclusion result =
      triage(seen(write_and_fill, wrong_data(), 1), {bug_from(wide_fill, wrong_data())});
  ASSERT_EQ(result.state, Conclusion::unreproduced);
  EXPECT_EQ(result.specimen->planned.c.ops.size(), 4);
}

TEST_F(Triage, AFlakyWrongWriteIsNotExcusedByAKnownRaceThatItsCaseCanProvoke) {
  const auto is_held_barrier = [](const Op& op) {
    return op.is(op::barrier) && !op.events.empty();
  };
  const Failure early = failure_of(FailureKind::wrong_order, "ran-early");
  const Bug race = bug_from("user-event id=e;barrier wait=e", early);
  const Incident incident =
      seen("buffer id=b size=99;write buffer=b offset=3 size=9;barrier", wrong_data(), 1);
  faults = {{is_held_barrier, early}, {is_write, wrong_data(), 50}};
  const Conclusion result = triage(incident, {race});
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_EQ(name_of(result), "wrong-data:contents:write");
}

TEST_F(Triage, AFailureThatIsFollowedToItsCauseStillTeachesItsOwnTrigger) {
  const auto is_large_launch = [](const Op& op) {
    return op[op.is(op::ndrange) ? field::global_size[0] : field::size] >= 8 &&
           op.has(field::local);
  };
  faults = {{is_large_launch, wrong_data()}};
  const Incident incident =
      seen("buffer id=b size=99;kernel-store buffer=b size=64", wrong_data(), 1);
  const Conclusion result = triage(incident);
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_EQ(name_of(result), "wrong-data:contents:ndrange");
  ASSERT_TRUE(result.wider_cause);
  EXPECT_EQ(format_trigger(result.wider_cause->trigger), "kernel-store size=8 + buffer size=8");
}

TEST_F(Triage, OneSegfaultIsNotExcusedByAnotherFailureOfItsCase) {
  for (const Failure& known : {wrong_data(), segfault("fill")}) {
    faults = {{is_wide_fill, known}};
    const Conclusion result =
        triage(seen(write_and_fill, segfault("write"), 1), {bug_from(wide_fill, known)});
    ASSERT_EQ(result.state, Conclusion::unreproduced);
    EXPECT_EQ(result.specimen->failure.site, "write");
    EXPECT_FALSE(result.wider_cause);
  }
}

TEST_F(Triage, AFlakySegfaultDoesNotAbsorbACertainOneInTheSameCall) {
  const auto is_offset_fill = [](const Op& op) {
    return is_wide_fill(op) && op[field::offset] > 0;
  };
  faults = {{is_offset_fill, segfault("certain")}, {is_wide_fill, segfault("flaky"), 3}};
  const Bug flaky = bug_from("repeat 64;" + wide_fill, segfault("flaky"));
  now = 3600;
  const Conclusion result = triage(seen(write_and_fill, segfault("certain"), 2), {flaky});
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_EQ(result.specimen->failure.site, "certain");
  EXPECT_EQ(identify({std::make_shared<const Bug>(flaky)}, *result.specimen), std::nullopt);
}

TEST_F(Triage, ACertainFailureIsNoVariantOfABugThatOnlyComesAndGoes) {
  const Failure failure = failure_of(FailureKind::wrong_data, "get_global_size");
  const Specimen certain{case_from("ndrange dimensions=2 global-x=9"), failure};
  const auto known = [&](const char* minimal) {
    return Bugs{std::make_shared<const Bug>(bug_from(minimal, failure))};
  };
  EXPECT_EQ(identify(known("repeat 256;ndrange global-x=8"), certain), std::nullopt);
  EXPECT_EQ(identify(known("ndrange global-x=8"), certain), 0);
}

TEST_F(Triage, ACrashThatShrinksIntoAnotherIsNotLost) {
  const auto is_marker = [](const Op& op) { return op.is(op::marker); };
  faults = {{is_write, segfault("write")}, {is_marker, segfault("marker")}};
  const Conclusion result = triage(seen(write_and_fill, segfault("write"), 1));
  ASSERT_EQ(result.state, Conclusion::confirmed);
  const Failure& kept = result.uncovered ? result.uncovered->failure : result.specimen->failure;
  EXPECT_EQ(kept.site, "write");
}

TEST_F(Triage, AFailureBehindAKnownOneComesToLight) {
  const auto is_marker = [](const Op& op) { return op.is(op::marker); };
  faults = {{is_wide_fill, wrong_data()}, {is_marker, segfault("marker")}};
  const Conclusion result =
      triage(seen(write_and_fill, wrong_data(), 2), {bug_from(wide_fill, wrong_data())});
  EXPECT_EQ(result.state, Conclusion::repeat);
  ASSERT_TRUE(result.uncovered);
  EXPECT_EQ(result.uncovered->failure.site, "marker");
}

TEST_F(Triage, AFailureThatNeedsEarlierCasesIsReproducedAfterThem) {
  faults = {{is_write, wrong_data()}};
  Incident incident = seen(wide_fill, wrong_data(), 1);
  incident.history = [](std::size_t) { return std::vector{case_from(write_and_fill).c}; };
  EXPECT_EQ(name_of(triage(incident)), "wrong-data:contents:write");
}

TEST_F(Triage, EarlierCasesAreNeverWeighedForLeaks) {
  Incident incident = seen(wide_fill, wrong_data(), 1);
  incident.history = [](std::size_t) {
    return std::vector{case_from("watch-memory;" + write_and_fill).c};
  };
  EXPECT_TRUE(
      incident.with_history(8)
          .transform([](const PlannedCase& joined) { return joined.plan.runs_again == nullptr; })
          .value_or(false));
  incident.original = case_from("watch-memory;" + wide_fill);
  EXPECT_FALSE(incident.with_history(8).has_value());
}

TEST_F(Triage, LackOfTimeIsNoEvidence) {
  faults = {{is_write, wrong_data()}};
  deadline = 0.002;
  const Conclusion result =
      triage(seen(write_and_fill, wrong_data(), 1), {bug_from(wide_fill, wrong_data())});
  EXPECT_LT(result.state, Conclusion::confirmed);
}

TEST_F(Triage, AHangIsConfirmedOnlyAfterTheWholeTimeOut) {
  faults = {{is_wide_fill, hang()}};
  const Conclusion result = triage(stalled(failing(hang())));
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_FALSE(result.specimen->failure.provisional);
  EXPECT_GT(now, timeout);
}

TEST_F(Triage, AHangThatComesAndGoesWaitsOutFewTimeOuts) {
  faults = {{is_wide_fill, hang(), 20}};
  const Conclusion result = triage(seen(wide_fill, hang(), 1));
  ASSERT_EQ(result.state, Conclusion::confirmed);
  EXPECT_GT(result.specimen->attempts, 20);
  EXPECT_LT(now, 4 * timeout);
}

TEST_F(Triage, AHangThatHappenedOnceStaysAFailure) {
  EXPECT_EQ(triage(stalled(failing(hang()))).state, Conclusion::unreproduced);
}

TEST_F(Triage, AHangThatHappenedOnceHasASiteOnlyIfAThreadIsStuck) {
  Failure failure = hang();
  failure.thread_sites = {"idle"};
  EXPECT_EQ(triage(stalled(failing(failure))).specimen->failure.site, "");
  failure.thread_sites = {"drain", "idle", "lock"};
  EXPECT_EQ(triage(stalled(failing(failure))).specimen->failure.site, "drain & lock");
}

TEST_F(Triage, ASlowCasePassesAfterAll) {
  faults = {{is_wide_fill, hang(), 1, 1.5}};
  EXPECT_EQ(triage(stalled(Verdict())).state, Conclusion::passed);
  // The same after a resumption, when the stalled worker is gone.
  Incident resumed = stalled({});
  resumed.late_verdict = {};
  EXPECT_EQ(triage(resumed).state, Conclusion::passed);
}

TEST_F(Triage, AStallThatWasNeverWaitedOutIsLeftUnjudged) {
  EXPECT_EQ(triage(stalled(std::nullopt)).state, Conclusion::seen);
}

TEST_F(Triage, AStalledWorkersLateFailureIsKept) {
  const Conclusion result = triage(stalled(failing(wrong_data())));
  ASSERT_TRUE(result.uncovered);
  EXPECT_EQ(result.uncovered->failure.symptom, wrong_data().symptom);
}

TEST_F(Triage, RareFailuresThatDifferOnlyInFlagsAreOneNewBug) {
  PlannedCase first = case_from("buffer id=b size=1 access=read-only;map id=m buffer=b size=1");
  first.c.repeat = 4096;
  Bug bug;
  bug.add_variant("wrong-status:map-fails:map+buffer.access=read-only", first);
  Specimen second{.planned = case_from("buffer id=b size=1;map id=m buffer=b size=1 mode=write"),
                  .failure = {},
                  .attempts = 4096};
  second.failure.symptom = {FailureKind::wrong_status, "map-fails"};
  EXPECT_EQ(identify({std::make_shared<const Bug>(bug)}, second), 0);
  bug.listed = true;
  EXPECT_EQ(identify({std::make_shared<const Bug>(bug)}, second), std::nullopt);
}

}  // namespace
}  // namespace clstress
