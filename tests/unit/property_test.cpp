// Seeded property tests of our own code.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <cstring>
#include <set>

#include "core/api/command_buffer/command_buffer.hpp"
#include "core/api/context/context.hpp"
#include "core/api/event/event.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/api/svm/svm.hpp"
#include "core/case/text.hpp"
#include "core/model/rect.hpp"
#include "core/reduce/trigger.hpp"
#include "fuzz/mutator.hpp"
#include "props/source.hpp"

namespace clstress {
namespace {

u64 any_below(u64 bound) { return *rc::gen::resize(100, rc::gen::inRange<u64>(0, bound)); }

DeviceInfo capable_device() {
  DeviceInfo device;
  device.set(capability::version, 30);
  device.set(capability::max_allocation, 8 * GiB);
  device.set(capability::non_uniform, 1);
  device.set(capability::device_enqueue, 1);
  device.set(capability::recording_revision, 100);
  for (const Capability& grain : capability::svm) device.set(grain, 1);
  for (const Capability* one :
       {&capability::command_buffers, &capability::unordered_recording,
        &capability::pending_enqueues, &capability::mutable_dispatch,
        &capability::mutable_arguments, &capability::mutable_global_size, &capability::two_devices,
        &capability::twin_device, &capability::partitions_equally})
    device.set(*one, 1);
  return device;
}

TEST(Property, AByteMapAgreesWithPlainBytes) {
  EXPECT_TRUE(rc::check([] {
    constexpr u64 size = 300;
    ByteMap map(size, Content::data(Style::noise, 0));
    std::vector<u8> plain(size);
    Content::data(Style::noise, 0).write(plain.data(), size);
    for (int round = 0; round < 12; ++round) {
      const u64 length = 1 + any_below(size);
      const u64 to = any_below(size - length + 1);
      const u64 from = any_below(size - length + 1);
      std::vector<Piece> pieces;
      if (any_below(2) == 0) {
        map.extract(from, length, to, pieces);
        std::memmove(&plain[to], &plain[from], length);
      } else {
        pieces = {{to, length, Content::pattern(Style::runs, from, 1 + any_below(128))}};
        pieces[0].content.write(&plain[to], length);
      }
      map.overlay(pieces);
    }
    u64 position = 0;
    for (const Piece& piece : map.pieces()) {
      RC_ASSERT(piece.begin == std::exchange(position, piece.end()));
      RC_ASSERT(piece.content.matches(&plain[piece.begin], piece.size));
    }
    RC_ASSERT(position == size);
  }));
}

TEST(Property, AnyWrongByteIsNoticed) {
  EXPECT_TRUE(rc::check([] {
    const auto style = static_cast<Style>(any_below(style_names.size()));
    const Content content =
        (any_below(2) == 0 ? Content::data(style, any_below(99))
                           : Content::pattern(style, any_below(99), 1 + any_below(128)))
            .skip(any_below(MiB));
    std::vector<u8> bytes(1 + any_below(u64{1} << any_below(21)));
    content.write(bytes.data(), bytes.size());
    RC_ASSERT(content.matches(bytes.data(), bytes.size()));
    bytes[any_below(bytes.size())] ^= static_cast<u8>(1 << any_below(8));
    RC_ASSERT(!content.matches(bytes.data(), bytes.size()));
  }));
}

TEST(Property, FiniteDataIsZeroOrNormalInEveryFloatType) {
  std::vector<u8> bytes(MiB);
  Content::data(Style::finite, 0).write(bytes.data(), bytes.size());
  const auto all_plain = [&]<typename Float>(Float value) {
    for (u64 at = 0; at < bytes.size(); at += sizeof value) {
      std::memcpy(&value, &bytes[at], sizeof value);
      if (value != 0 && !std::isnormal(value)) return false;
    }
    return true;
  };
  EXPECT_TRUE(all_plain(0.0F));
  EXPECT_TRUE(all_plain(0.0));
  for (u64 at = 0; at < bytes.size(); at += 2) {
    const int magnitude = (bytes[at + 1] & 0x7f) << 8 | bytes[at];
    ASSERT_TRUE(magnitude == 0 || (magnitude >= 0x400 && magnitude < 0x7c00)) << at;
  }
}

TEST(Property, OverlapMeansSharedBytes) {
  EXPECT_TRUE(rc::check([] {
    const std::array<u64, 3> region{1 + any_below(4), 1 + any_below(3), 1 + any_below(3)};
    const u64 row = region[0] + any_below(5);
    const u64 slice = row * (region[1] + any_below(3));
    std::vector<Rect> rects;
    std::set<u64> bytes;
    for (int side = 0; side < 2; ++side) {
      const std::array<u64, 3> at{any_below(9), any_below(4), any_below(3)};
      rects.push_back({at, region, row, slice});
      for (u64 i = 0; i < region[0] * region[1] * region[2]; ++i) {
        bytes.insert(at[0] + i % region[0] + (at[1] + i / region[0] % region[1]) * row +
                     (at[2] + i / region[0] / region[1]) * slice);
      }
    }
    RC_ASSERT(share_bytes(rects[0], 0, rects[1], 0) == (bytes.size() < 2 * rects[0].bytes()));
  }));
}

TEST(Property, GeneratedCasesSurviveTheirText) {
  const clstress::Setup setup{.device = capable_device()};
  for (const Property& property : properties()) {
    EXPECT_TRUE(rc::check(std::string(property.name), [&] {
      const PlannedCase made = generator(property, setup)(rc::Random(any_below(max_u64))).value();
      const std::string text = format_case(made.c);
      const Case again = parse_case(text, "text");
      RC_ASSERT(format_case(again) == text);
      RC_ASSERT(lower(again).steps.size() == made.plan.steps.size());
      RC_ASSERT(property.risky || !(has_invalid_call(again) || made.plan.disposable));
    }));
  }
}

TEST(Property, ThreadsAreLegalInTheOppositeOrderToo) {
  Source source({{property_index("threads")}}, capable_device());
  const auto turn = [](const Op& op) { return op.is(op::set_event) ? max_u64 : op[field::thread]; };
  const auto is_main = [](const Op& op) { return op[field::thread] == 0; };
  for (u64 i = 0; i < 20'000; ++i) {
    Case c = source.make(i).c;
    for (auto fork = c.ops.begin(); fork != c.ops.end();) {
      fork = std::ranges::find_if_not(fork, c.ops.end(), is_main);
      fork = std::ranges::stable_sort(fork, std::ranges::find_if(fork, c.ops.end(), is_main),
                                      std::greater(), turn);
    }
    ASSERT_NO_THROW(lower_input(c, "reversed")) << format_case(c);
  }
}

TEST(Property, GeneratorsReachEveryOperationAndMistake) {
  Recipe recipe;
  for (std::size_t i = 0; i < properties().size(); ++i) recipe.properties.push_back(i);
  Source source(recipe, capable_device());
  std::set<std::string_view> missing(field::invalid.choices.begin(), field::invalid.choices.end());
  for (const OpKind* kind : op_kinds()) missing.insert(kind->name);
  for (u64 i = 0; i < 60'000 && missing.size() > 2; ++i) {
    for (const Op& op : source.make(i).c.ops) {
      missing.erase(op.kind->name);
      missing.erase(op.mistake().name);
    }
  }
  EXPECT_EQ(missing, (std::set<std::string_view>{"checkpoint", "terminated"}));
}

TEST(Property, SequencesMakeEveryEnqueueCall) {
  constexpr std::size_t in_opencl_3 = 31;
  Source source({{property_index("sequence")}}, capable_device());
  std::set<std::string_view> made;
  for (u64 i = 0; i < 2000; ++i) {
    for (const Plan plan = source.make(i).plan; const Step& step : plan.steps) {
      const auto* call = std::get_if<step::Call>(&step.action);
      if (call != nullptr && call->function->enqueues) made.insert(call->function->name);
    }
  }
  EXPECT_EQ(made.erase("enqueue_command_buffer"), 1);
  EXPECT_EQ(made.size(), in_opencl_3);
}

TEST(Property, FewCasesMakeMostMistakesOfEveryCall) {
  Source source({{property_index("errors")}}, capable_device());
  std::set<std::pair<const OpKind*, const Mistake*>> made;
  std::size_t made_early = 0;
  for (u64 i = 0; i < 30'000; ++i) {
    for (const Op& op : source.make(i).c.ops) {
      if (op.is_invalid()) made.emplace(op.kind, &op.mistake());
    }
    if (i == 3000) made_early = made.size();
  }
  EXPECT_GT(made.size(), 200);
  EXPECT_GE(made_early, made.size() * 9 / 10);
}

TEST(Property, GeneratorsKeepWithinGlobalMemory) {
  DeviceInfo device = capable_device();
  device.set(capability::global_memory, 16 * MiB);
  device.set(capability::max_allocation, 16 * MiB);
  Recipe recipe;
  for (std::size_t i = 0; i < properties().size(); ++i) recipe.properties.push_back(i);
  Source source(recipe, device);
  u64 most = 0;
  for (u64 i = 0; i < 20'000; ++i) most = std::max(most, source.make(i).plan.needs[need::memory]);
  EXPECT_LE(most, device[capability::global_memory]);
  EXPECT_GT(most, device[capability::global_memory] / 2);
}

TEST(Property, EveryInvalidCommandIsGated) {
  Source source({{property_index("errors")}}, capable_device());
  u64 gated = 0;
  for (u64 i = 0; i < 5000; ++i) {
    const Plan plan = source.make(i).plan;
    for (const Step& step : plan.steps) {
      const auto* call = std::get_if<step::Call>(&step.action);
      // A command after a failed event is valid, though it may be refused.
      if (call == nullptr || !call->function->enqueues || plan.terminates(step.op)) continue;
      const bool valid = call->mistake == &mistake::none || call->mistake == &mistake::empty;
      ASSERT_EQ(call->gate == step::Gate::none, valid) << source.token(i);
      gated += valid ? 0 : 1;
    }
  }
  EXPECT_GT(gated, 1000);
}

TEST(Property, MutantsAreLegalAndNew) {
  for (const bool invalid_calls : {false, true}) {
    Mutator mutator(capable_device(), {.invalid_calls = invalid_calls});
    std::vector<Case> corpus{{}};
    std::set<std::string> texts;
    constexpr u64 rounds = 1500;
    for (u64 seed = 0; seed < rounds; ++seed) {
      const Case& parent = corpus[seed * 31 % corpus.size()];
      const Mutant child =
          seed % 4 == 3 ? mutator.cross(parent, corpus.back(), seed) : mutator.mutate(parent, seed);
      const Case again = parse_case(*texts.insert(child.text).first, "mutant");
      ASSERT_EQ(lower(again).steps.size(), child.planned.plan.steps.size()) << format_case(again);
      ASSERT_TRUE(invalid_calls || !has_invalid_call(again));
      corpus.push_back(again);
    }
    EXPECT_GT(texts.size(), rounds * 9 / 10);
  }
}

TEST(Property, FeedbackReachesMoreFeaturesInAsManyCases) {
  const auto reached = [](bool feedback) {
    Mutator mutator(capable_device(), {.feedback = feedback});
    std::set<Feature> features;
    for (u64 seed = 0; seed < 1000; ++seed) {
      const Case c = mutator.mutate({}, seed).planned.c;
      for (const Feature feature : features_of(c)) features.insert(feature);
    }
    return features.size();
  };
  EXPECT_GT(reached(true), reached(false));
}

}  // namespace
}  // namespace clstress
