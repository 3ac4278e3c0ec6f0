#include "tests/unit/lowering.hpp"

namespace clstress {
namespace {

TEST(Contexts, NoObjectOutlivesItsContext) {
  expect_verdicts("buffer id=a size=1; context id=c; buffer id=b size=1;",
                  {{"fill buffer=b size=1", "legal"},
                   {"fill buffer=a size=1", "after its last release"},
                   {"context id=d; fill buffer=b size=1", "after its last release"},
                   {"retain object=c; release object=c", "legal"},
                   {"release object=c", "only the end of the case"},
                   {"context id=d invalid=user-data; fill buffer=b size=1", "legal"},
                   {"context id=d from=type", "must name its platform"},
                   {"exit; flush", "has ended"}});
}

TEST(Contexts, OnlyCasesThatGiveUpTheWorkersContextNeedAProcess) {
  EXPECT_FALSE(plan_from("context id=c").needs_own_process());
  EXPECT_TRUE(plan_from("context id=c alone=yes").needs_own_process());
  EXPECT_TRUE(plan_from("exit keeps-context=yes").needs_own_process());
}

TEST(Contexts, AWatchedCaseMayNotKeepItsObjects) {
  EXPECT_THAT(verdict_on("watch-memory; user-event id=e; set-event event=e status=failed"),
              testing::HasSubstr("must release"));
}

TEST(Print, ExpectsWhatCWouldPrint) {
  EXPECT_THAT(plan_from("print of=strings global-x=1").texts,
              testing::ElementsAre("|letters|     letters|letters     |let|a|%\n"));
  // The value of line 1 is 0xCF1BBCDCBFA53E0A.
  EXPECT_THAT(plan_from("print of=lengths global-x=1 seed=1").texts,
              testing::ElementsAre("|10|10|15882|3e0a|-3523014627193176566|14923729446516375050|"
                                   "cf1bbcdcbfa53e0a\n"));
}

}  // namespace
}  // namespace clstress
