// What the model allows of shared virtual memory, and what it then demands.
#include "tests/unit/lowering.hpp"

namespace clstress {
namespace {

TEST(Svm, OnlyFineGrainIsSharedByBytes) {
  expect_verdicts(
      "queue id=q; svm id=coarse size=8; svm id=fine size=8 grain=fine;",
      {{"svm-fill svm=fine size=4; svm-fill svm=fine offset=4 size=4 queue=q", "legal"},
       {"svm-fill svm=fine size=5; svm-fill svm=fine offset=4 size=4 queue=q", "nothing orders"},
       {"svm-fill svm=coarse size=4; svm-fill svm=coarse offset=4 size=4 queue=q",
        "nothing orders"},
       {"svm-fill svm=fine size=4; svm-store svm=fine offset=4 size=4", "legal"},
       {"svm-fill svm=fine size=4; svm-load svm=fine offset=3 size=1", "has not waited"},
       {"svm-load svm=coarse size=1", "only fine-grained"}});
}

TEST(Svm, IsFreedOnlyAfterItsUsers) {
  expect_verdicts("queue id=q; svm id=v size=8;",
                  {{"svm-fill svm=v size=8; svm-free svm=v", "legal"},
                   {"svm-fill svm=v size=8; svm-free svm=v queue=q", "nothing orders"},
                   {"svm-fill svm=v size=8; svm-release svm=v", "has not waited"},
                   {"svm-buffer id=b svm=v size=8; svm-release svm=v", "still uses"},
                   {"svm-buffer id=b svm=v size=8; release object=b; svm-release svm=v", "legal"},
                   {"svm-free svm=v; svm-read svm=v size=1", "after its last release"}});
}

TEST(Svm, OnlyListedErrorsAreMistakes) {
  expect_verdicts("svm id=v size=8 alignment=4;",
                  {{"svm-fill svm=v offset=4 size=8", "no error is specified"},
                   {"svm-fill svm=v offset=2 size=4 pattern=4", "invalid=alignment"},
                   {"svm-fill svm=v size=8 pattern=8", "may not be aligned"},
                   {"svm-copy src=v dst=v dst-offset=1 size=2", "invalid=overlap"},
                   {"svm-migrate svm=v offset=4 size=5", "invalid=range"},
                   {"svm-buffer id=b svm=v size=9", "invalid=beyond-svm"}});
}

TEST(Svm, ABufferOverItHasItsBytes) {
  EXPECT_EQ(first_demand("svm id=v size=3; svm-fill svm=v offset=1 size=2 style=ones; finish;"
                         "svm-buffer id=b svm=v size=3; read buffer=b size=3 blocking=yes",
                         3),
            (std::vector{-1, 255, 255}));
}

}  // namespace
}  // namespace clstress
