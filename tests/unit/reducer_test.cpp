#include "core/reduce/reducer.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "core/api/buffer/buffer.hpp"
#include "core/api/image/image.hpp"
#include "core/case/text.hpp"
#include "core/reduce/signature.hpp"
#include "core/reduce/trigger.hpp"
#include "props/source.hpp"

namespace clstress {
namespace {

using Flaw = bool (*)(const Op&, const Facts&);

bool strikes(Flaw bug, const Case& c, const Plan& plan) {
  for (std::size_t i = 0; i < c.ops.size(); ++i) {
    if (bug(c.ops[i], plan.facts[i])) return true;
  }
  return false;
}

// The distinct minima of the first generated sequences that have the bug.
std::set<std::string> minima(Flaw bug) {
  Source source({{property_index("sequence")}, 1}, {});
  std::set<std::string> found;
  for (u64 index = 0, shrunk = 0; shrunk < 12; ++index) {
    PlannedCase original = source.make(index);
    for (u32 place = 0; Op& op : original.c.ops) op.origin = ++place;
    if (!strikes(bug, original.c, original.plan) || !lacking({}, original.plan.needs).empty())
      continue;
    const auto fails = [&](const Case& c, const Plan& plan) { return strikes(bug, c, plan); };
    PlannedCase minimal = Reducer(original, {}, fails, [] { return false; }).reduce();
    EXPECT_TRUE(Trigger::of(minimal, original).matches(original.c, original.plan));
    for (Op& op : minimal.c.ops) op.set_if_present(&field::seed, 0);
    found.insert(format_case(minimal.c));
    ++shrunk;
  }
  return found;
}

TEST(Reducer, FindsAThreshold) {
  EXPECT_EQ(minima([](const Op& op, const Facts&) {
              return op.is(op::fill) && op[field::pattern] >= 8 && op[field::size] > 1000;
            }),
            std::set<std::string>{
                "clcase 1\nbuffer id=b0 size=1008\nfill buffer=b0 size=1008 pattern=8\n"});
}

TEST(Reducer, MovesRangesThatMustOverlapTogether) {
  const auto overlap = [](const Case& c, const Plan&) { return has_invalid_call(c); };
  u64 executions = 0;
  const PlannedCase minimal =
      Reducer(parse_planned(
                  "clcase 1\nbuffer id=b0 size=65536\n"
                  "map id=m0 buffer=b0 offset=32768 size=1 mode=write blocking=yes\n"
                  "map id=m1 buffer=b0 offset=32767 size=2 mode=write invalid=overlapping-maps\n",
                  "case"),
              {}, overlap, [&] { return ++executions > 20'000; })
          .reduce();
  EXPECT_EQ(minimal.c.ops.front()[field::size], 1) << format_case(minimal.c);
}

TEST(Reducer, ShrinksARangeTogetherWithItsBuffer) {
  EXPECT_EQ(
      minima([](const Op& op, const Facts& facts) {
        return op.is(op::read) && facts.to_the_end && op[field::offset] > 0;
      }),
      std::set<std::string>{"clcase 1\nbuffer id=b0 size=2\nread buffer=b0 offset=1 size=1\n"});
}

TEST(Reducer, GivesASparseBufferContentsOnlyOnceItIsSmall) {
  const PlannedCase original = parse_planned(
      "clcase 1\nbuffer id=b size=0x80000000 alloc=none\n"
      "fill buffer=b offset=0x7fffff00 size=16\nfill buffer=b offset=0x7fffffff size=1\n",
      "test");
  DeviceInfo device;
  device.set(capability::max_allocation, 4 * GiB);
  u64 most_work = 0;
  const auto fails = [&](const Case& c, const Plan& plan) {
    most_work = std::max(most_work, plan.work);
    return std::ranges::count(c.ops, &op::fill, &Op::kind) == 2;
  };
  EXPECT_EQ(format_case(Reducer(original, device, fails, [] { return false; }).reduce().c),
            "clcase 1\nbuffer id=b0 size=1\nfill buffer=b0 size=1 seed=1\nfill buffer=b0 size=1 "
            "seed=2\n");
  EXPECT_LE(most_work, 64 * MiB);
}

TEST(Reducer, DropsACommandThatOnlyMakesBuffersDiffer) {
  const PlannedCase original = parse_planned(
      "clcase 1\nbuffer id=a size=1\nbuffer id=b size=1\n"
      "fill buffer=a size=1 seed=2\ncopy src=a dst=b size=1\n",
      "test");
  // As a lost copy does, it shows only if the source's bytes are not the destination's.
  const auto fails = [](const Case& c, const Plan&) {
    std::map<u64, u64> seeds;
    for (const Op& op : c.ops) {
      if (op.has(field::seed))
        seeds[op[op.is(op::buffer) ? field::new_buffer : field::buffer]] = op[field::seed];
      if (op.is(op::copy)) return seeds[op[field::src]] != seeds[op[field::dst]];
    }
    return false;
  };
  EXPECT_EQ(format_case(Reducer(original, {}, fails, [] { return false; }).reduce().c),
            "clcase 1\nbuffer id=b0 size=1\nbuffer id=b1 size=1 seed=1\n"
            "copy src=b0 dst=b1 size=1\n");
}

TEST(Reducer, SeparatesBuffersThatNeedNotBeOne) {
  EXPECT_EQ(minima([](const Op& op, const Facts&) { return op.is(op::copy); }),
            std::set<std::string>{
                "clcase 1\nbuffer id=b0 size=1\nbuffer id=b1 size=1\ncopy src=b0 dst=b1 size=1\n"});
}

TEST(Reducer, BringsARangeBackToTheFirstBoundary) {
  EXPECT_EQ(minima([](const Op& op, const Facts& facts) {
              return op.is(op::write) && facts.size <= 128 &&
                     facts.offset % 4096 + facts.size > 4096;
            }),
            std::set<std::string>{
                "clcase 1\nbuffer id=b0 size=4097\nwrite buffer=b0 offset=3969 size=128\n"});
}

TEST(Reducer, MovesAnOriginIntoX) {
  EXPECT_EQ(minima([](const Op& op, const Facts&) {
              return op.is(op::read_rect) && rect_of(op, field::dst_side).begin() > 0;
            }),
            std::set<std::string>{
                "clcase 1\nbuffer id=b0 size=1\nread-rect buffer=b0 width=1 dst-x=1\n"});
}

// A race makes any candidate fail now and then, so a pass may succeed where no steady bug lets it.
TEST(Reducer, EveryPassCopesWithSuccessAtAnyStep) {
  Source source({{property_index("sequence"), property_index("errors"), property_index("image"),
                  property_index("image-kernel")},
                 1},
                {});
  std::mt19937 random(1);
  for (u64 index = 0; index < 300; ++index) {
    const PlannedCase original = source.make(index);
    if (original.c.ops.size() > 40) continue;
    // The case keeps most of its operations, which lets the later passes see them.
    const std::size_t fewest = std::min<std::size_t>(original.c.ops.size(), 3 + index % 8);
    const auto fails = [&](const Case& c, const Plan&) {
      return c.ops.size() >= fewest && random() % 4 == 0;
    };
    const PlannedCase result = Reducer(original, {}, fails, [] { return false; }).reduce();
    ASSERT_TRUE(try_lower(result.c)) << source.token(index);
    ASSERT_LE(complexity(result.c, result.plan), complexity(original.c, original.plan));
  }
}

TEST(Reducer, ShrinksAnImageTogetherWithItsRegion) {
  EXPECT_EQ(
      minima([](const Op& op, const Facts&) { return op.is(op::fill_image) && op[field::x] > 0; }),
      std::set<std::string>{"clcase 1\nimage id=i0 width=2\nfill-image image=i0 x=1 width=1\n"});
}

TEST(Reducer, StopsWhenTheBudgetIsSpent) {
  const PlannedCase original = Source({{property_index("sequence")}, 1}, {}).make(0);
  int executions = 0;
  const auto never = [&](const Case&, const Plan&) { return ++executions < 0; };
  const PlannedCase result = Reducer(original, {}, never, [&] { return executions == 3; }).reduce();
  EXPECT_EQ(executions, 3);
  EXPECT_EQ(result.c.ops.size(), original.c.ops.size());
}

TEST(Signature, NamesWhatMattersAndNotTheSeeds) {
  const auto name = [](const std::string& lines) {
    const Case c = parse_case("clcase 1\nbuffer id=a size=5000 " + lines, "f");
    return signature({FailureKind::wrong_data, "contents"}, PlannedCase{c, lower(c)});
  };
  EXPECT_EQ(name("\nfill buffer=a size=256 pattern=128 seed=9"),
            "wrong-data:contents:fill.size~256.pattern=128+buffer.size~4K");
  EXPECT_EQ(name("seed=3\nfill buffer=a size=256 pattern=128"),
            name("\nfill buffer=a size=256 pattern=128"));
  EXPECT_EQ(name("\nfill buffer=a size=256 pattern=128 seed=777"), "wrong-data:contents:fill.data");
  EXPECT_NE(name("\nfill buffer=a size=256 pattern=64"),
            name("\nfill buffer=a size=256 pattern=128"));
}

}  // namespace
}  // namespace clstress
