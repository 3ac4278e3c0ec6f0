#include <gtest/gtest.h>

#include "core/worker/journal.hpp"
#include "core/worker/site.hpp"

namespace clstress {
namespace {

TEST(Site, IsTheTopThreeFramesOfTheDriver) {
  const std::vector<Frame> frames{{Frame::system, "libc.so", 1, "memcpy"},
                                  {Frame::driver, "libdriver.so", 0x2a},
                                  {Frame::driver, "libdriver.so", 3, "copy"},
                                  {Frame::driver, "libdriver.so", 4, "submit"},
                                  {Frame::driver, "libdriver.so", 5, "enqueue"}};
  EXPECT_EQ(crash_site(frames, "a warning\n"), "libdriver.so+0x2a < copy < submit");
}

TEST(Site, IsEmptyForACrashInOurOwnCode) {
  const std::vector<Frame> frames{{Frame::ours, "clstress", 1}, {Frame::driver, "libdriver.so", 2}};
  EXPECT_EQ(crash_site(frames, ""), "");
}

TEST(Site, IsTheMessageWithoutWhatChangesBetweenBuilds) {
  EXPECT_EQ(
      crash_site({}, "exe: /src/lib/mem.c:12: void drop(cl_mem): Assertion `count > 0' failed.\n"),
      "drop: Assertion `count > 0' failed.");
  EXPECT_EQ(crash_site({}, "thread 'a' panicked at 'overflow', /one/src/api.rs:7:1\nnote: x\n"),
            crash_site({}, "thread 'b' panicked at 'overflow', ../two/api.rs:90:5\n"));
  EXPECT_NE(crash_site({}, "panicked at 'overflow', api.rs:7:1\n"),
            crash_site({}, "panicked at 'no value', api.rs:7:1\n"));
}

TEST(Journal, KeepsTheLatestEntriesWholeAcrossTheEndOfItsRing) {
  const auto journal = std::make_unique<Journal>();
  const auto entry = [](std::size_t i) { return std::string(i % 9000, 'x') + std::to_string(i); };
  for (std::size_t i = 0; i < 20000; i += 7) {
    journal->append(entry(i));
    const std::vector<std::string> latest = journal->entries(journal->length(), 2);
    ASSERT_EQ(latest.back(), entry(i));
    ASSERT_EQ(latest.front(), entry(i == 0 ? 0 : i - 7));
  }
  const std::vector<std::string> all = journal->entries(journal->length(), max_u64);
  EXPECT_EQ(all.front(), entry(19999 - 7 * (all.size() - 1)));
}

}  // namespace
}  // namespace clstress
