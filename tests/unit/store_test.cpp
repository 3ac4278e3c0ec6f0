#include "campaign/store.hpp"

#include <gmock/gmock.h>

#include "campaign/detours.hpp"
#include "core/case/text.hpp"
#include "props/source.hpp"
#include "reports/merge.hpp"
#include "reports/summary_json.hpp"
#include "tests/unit/scripted_driver.hpp"

namespace clstress {
namespace {
namespace fs = std::filesystem;
using testing::HasSubstr;

class StoreTest : public testing::Test, public ScriptedDriver {
 protected:
  StoreTest() {
    std::string name = fs::temp_directory_path() / "clstress-XXXXXX";
    root = mkdtemp(name.data());
  }
  ~StoreTest() override { fs::remove_all(root); }

  void open(const std::string& list = "", const char* name = "out") {
    store.reset();
    known = KnownList(list, "known.txt");
    const bool resumes = fs::exists(root / name);
    Summary summary = resumes ? read_summary(root / name) : Summary();
    summary.command = "run";
    summary.state = "finished";
    summary.judged = 1;
    store.emplace(std::move(summary),
                  resumes ? Folder::reopen(root / name) : Folder::create(root / name), known,
                  Store::Listeners{[this] { return now; }});
    store->write_summary();
  }
  std::optional<std::size_t> see(const Incident& incident) {
    return store->see({std::make_shared<const Incident>(incident)});
  }
  void judge_all() {
    const auto is_listed = [&](const std::string& name) { return known.excusing(name) != nullptr; };
    while (!store->pending().empty()) {
      const auto [ticket, pending] = *store->pending().begin();
      store->conclude(ticket, *pending.incident,
                      triage(*pending.incident, Knowledge{store->bugs(), is_listed}));
    }
  }
  Summary finish() {
    store->write_summary(true);
    return store->snapshot();
  }
  std::string list_of_all() { return known.updated({store->bugs(), {}, {}}); }
  [[nodiscard]] std::ptrdiff_t files_named(const char* name) const {
    return std::ranges::count_if(
        fs::recursive_directory_iterator(root / "out"),
        [&](const auto& entry) { return entry.path().filename() == name; });
  }

  fs::path root;
  KnownList known;
  std::optional<Store> store;
};

TEST_F(StoreTest, AFailureIsOnDiskAndFailsTheRunFromTheMomentItIsSeen) {
  open();
  see(seen(write_and_fill, segfault("a"), 1));
  const Summary killed = read_summary(root / "out");
  ASSERT_EQ(killed.findings.size(), 1);
  EXPECT_EQ(killed.findings[0].failure.site, "a");
  EXPECT_EQ(killed.exit_status(), 1);
  EXPECT_EQ(finish().exit_status(), 1);
}

TEST_F(StoreTest, AnUnjudgedFailureThatLooksLikeAListedOneFailsTheRun) {
  open("crash:SIGSEGV:*,Flake\ncrash:SIGSEGV:unshrunk,Fail\n");
  see(seen(write_and_fill, segfault("a"), 1));
  EXPECT_EQ(finish().exit_status(), 1);
}

TEST_F(StoreTest, AnUnjudgedHangGainsItsBacktraceOnceItHasBeenWaitedOut) {
  open();
  Incident incident = seen(write_and_fill, hang(), 2);
  incident.failure.provisional = true;
  std::promise<std::optional<Verdict>> late;
  incident.late_verdict = late.get_future();
  see(incident);
  finish();
  Verdict verdict{Verdict::failed, hang(), ""};
  verdict.failure.backtrace = "#0 lock";
  late.set_value(verdict);
  finish();
  EXPECT_EQ(read_summary(root / "out").findings.at(0).failure.backtrace, "#0 lock");
}

TEST_F(StoreTest, ResumingJudgesWhatWasLeftAndKeepsWhatDoesNotRecur) {
  open();
  see(seen(write_and_fill, segfault("certain"), 2));
  see(seen("marker", segfault("once"), 0));
  finish();
  faults = {{is_wide_fill, segfault("certain")}};
  open();
  judge_all();
  const Summary summary = finish();
  ASSERT_EQ(summary.findings.size(), 2);
  EXPECT_EQ(summary.by_severity()[0]->signature, "crash:SIGSEGV:fill.pattern=16");
  EXPECT_EQ(summary.by_severity()[1]->state, Finding::unreproduced);
  EXPECT_EQ(files_named("original.clcase"), 2);
}

TEST_F(StoreTest, EveryUnreproducedFailureKeepsItsCaseAndHistory) {
  open("wrong-data:contents:unreproduced,Flake\nwrong-data:*,Flake\n");
  Incident incident = seen(wide_fill, wrong_data(), 1);
  incident.history = [](std::size_t) { return std::vector{case_from("marker").c}; };
  see(incident);
  see(incident);
  judge_all();
  const Summary summary = finish();
  ASSERT_EQ(summary.findings.size(), 1);
  EXPECT_EQ(summary.findings[0].count, 2);
  EXPECT_EQ(summary.exit_status(), 1);
  EXPECT_EQ(files_named("original.clcase"), 2);
  EXPECT_EQ(files_named("history.clcase"), 2);
  EXPECT_THAT(known.warnings(), testing::ElementsAre(HasSubstr("known.txt:1:")));
}

TEST_F(StoreTest, OneSiteIsOneBugWithItsVariants) {
  open();
  faults = {{is_wide_fill, segfault("a")}, {is_write, segfault("a")}};
  see(seen(wide_fill, segfault("a"), 1));
  see(seen(write_and_fill, segfault("a"), 1));
  judge_all();
  const Incident audited = seen(write_and_fill, segfault("a"), 1);
  EXPECT_EQ(see(audited), 0);
  store->conclude(0, audited, triage(audited, Knowledge{store->bugs()}));
  const Summary summary = finish();
  ASSERT_EQ(summary.findings.size(), 1);
  EXPECT_EQ(summary.findings[0].count, 3);
  ASSERT_EQ(summary.findings[0].variants.size(), 1);
  EXPECT_EQ(summary.findings[0].variants[0].signature, "crash:SIGSEGV:write");
  EXPECT_EQ(files_named("original.clcase"), 1);
}

TEST_F(StoreTest, AnUpdatedListExcusesItsOwnBugsAndNoOthers) {
  open();
  faults = {{is_wide_fill, segfault("fill")}};
  see(seen(wide_fill, segfault("fill"), 1));
  see(seen("marker", segfault("once"), 0));
  judge_all();
  const std::string list = list_of_all();
  EXPECT_THAT(list, testing::Not(HasSubstr("unreproduced")));

  open(list, "second");
  EXPECT_TRUE(see(seen(write_and_fill, segfault("fill"), 2)));
  EXPECT_TRUE(see(seen(write_and_fill, segfault("once"), 1)));
  EXPECT_EQ(finish().exit_status(), 0);
  EXPECT_EQ(list_of_all(), list);
  see(seen("marker", segfault("elsewhere"), 0));
  judge_all();
  EXPECT_EQ(finish().exit_status(), 1);
}

TEST_F(StoreTest, ANewBugThatStrikesInAListedCaseIsNew) {
  const auto is_buffer = [](const Op& op) { return op.is(op::buffer); };
  open(KnownList().updated(
      {{std::make_shared<const Bug>(bug_from(wide_fill, segfault("fill")))}, {}, {}}));
  faults = {{is_buffer, segfault("create")}, {is_wide_fill, segfault("fill")}};
  see(seen(wide_fill, segfault("create"), 0));
  judge_all();
  EXPECT_EQ(finish().exit_status(), 1);
}

TEST_F(StoreTest, AListedBugIsStillKnownAfterItsSiteHasMoved) {
  open(KnownList().updated(
      {{std::make_shared<const Bug>(bug_from(wide_fill, segfault("old")))}, {}, {}}));
  faults = {{is_wide_fill, segfault("rebuilt")}};
  see(seen(write_and_fill, segfault("rebuilt"), 2));
  judge_all();
  EXPECT_EQ(finish().exit_status(), 0);
  EXPECT_THAT(list_of_all(), HasSubstr("| site: rebuilt\n"));
}

TEST_F(StoreTest, AListOfNamesStillExcusesAndGainsCases) {
  open("# mine\r\nWRONG-DATA:contents:fill.size~16.pattern=16,Fail\r\n");
  faults = {{is_wide_fill, wrong_data()}};
  see(seen(write_and_fill, wrong_data(), 2));
  judge_all();
  EXPECT_EQ(finish().exit_status(), 0);
  const KnownList updated(list_of_all(), "updated");
  ASSERT_EQ(updated.entries().size(), 1);
  EXPECT_EQ(updated.entries()[0].bug.variants.at(0).minimal.ops.size(), 2);
}

TEST_F(StoreTest, AnUnlistedCaseMakesItsFindingNewInEitherOrder) {
  for (const bool listed_first : {true, false}) {
    open("", listed_first ? "one" : "two");
    for (const bool listed : {listed_first, !listed_first})
      store->record_unshrunk(seen(wide_fill, wrong_data(), 1), "wrong-data:contents:fill", listed);
    EXPECT_EQ(finish().exit_status(), 1);
  }
}

TEST_F(StoreTest, AnAdvisoryFailsTheRunOnlyIfThatIsStrict) {
  open();
  const Failure advisory = failure_of(FailureKind::advisory, "not-terminated");
  faults = {{is_wide_fill, advisory}};
  see(seen(wide_fill, advisory, 1));
  judge_all();
  EXPECT_EQ(finish().exit_status(), 0);
  const std::array runs{root / "out"};
  EXPECT_EQ(merge_runs(runs, root / "lenient", false).exit_status(), 0);
  EXPECT_EQ(merge_runs(runs, root / "strict", true).exit_status(), 1);
}

TEST_F(StoreTest, AListedBugIsLetThroughInTimeUnlessItIsToBeSkipped) {
  open(
      "hang:stuck:marker,Fail\n| clcase 1\n| marker\n"
      "hang:stuck:barrier,Skip\n| clcase 1\n| barrier\n");
  Detours detours;
  detours.begin(store->bugs(), 0.1, 0);
  EXPECT_EQ(detours.active(*store, 0).size(), 2);
  EXPECT_EQ(detours.active(*store, 3600), store->bugs()[1]->triggers());
  detours.charge(store->bugs(), 0, 1, 3600);
  EXPECT_EQ(detours.active(*store, 3630).size(), 2);
  EXPECT_EQ(detours.active(*store, 3650).size(), 1);
}

TEST_F(StoreTest, AFaultThatStrikesByChanceIsOneBugEvenOnASlowMachine) {
  faults = {{[](const Op& op) { return is_write(op) && op[field::size] >= 64; }, wrong_data(), 4}};
  seconds_per_byte = 1e-8;
  DeviceInfo device;
  device.set(capability::version, 30);
  device.set(capability::max_allocation, GiB);
  Source source({.properties = {property_index("write")}, .seed = 1}, device);
  std::vector<PlannedCase> cases;
  cases.reserve(200);
  for (u64 number = 0; number < 200; ++number) cases.push_back(source.make(number));
  for (u64 seed = 0; seed < 100; ++seed) {
    dice.emplace(seed);
    store.emplace(Summary(), std::nullopt, known, Store::Listeners{[this] { return now; }});
    for (const PlannedCase& planned : cases) {
      const Verdict verdict = run(planned.c, planned.plan, 1, {});
      if (verdict.status == Verdict::failed) see({planned, verdict.failure});
    }
    // The first few are shrunk side by side, and cannot learn from each other.
    const auto first = store->pending();
    for (const auto& [ticket, pending] : first | std::views::take(4))
      store->conclude(ticket, *pending.incident, triage(*pending.incident));
    judge_all();
    const Summary summary = store->snapshot();
    ASSERT_EQ(summary.findings.size(), 1) << "seed " << seed;
    EXPECT_THAT(summary.findings[0].case_text,
                HasSubstr("buffer id=b0 size=64\nwrite buffer=b0 size=64"));
  }
}

TEST(KnownListText, AMistakeInACaseNamesTheLineOfTheList) {
  const auto message = [](const char* text) {
    try {
      return std::to_string(KnownList(text, "known.txt").entries().size());
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  EXPECT_THAT(message("\n\nhang:stuck:marker,Fail\n| clcase 1\n\n| markr\n"),
              HasSubstr("known.txt:6:"));
  EXPECT_THAT(message("mine,Fail\n| clcase 1\n| marker\n"),
              HasSubstr("known.txt:2: expected 'variant"));
  EXPECT_THAT(message("| clcase 1\n"), HasSubstr("known.txt:1: expected 'name,Fail'"));
}

}  // namespace
}  // namespace clstress
