// What the model allows of command buffers, and what it then demands.
#include "tests/unit/lowering.hpp"

namespace clstress {
namespace {

constexpr const char* two_buffers =
    "buffer id=a size=2 style=zeros; buffer id=b size=2 style=zeros;";

TEST(CommandBuffer, RunsNothingUntilItIsEnqueuedAndThenReadsMemoryAnew) {
  const std::string recorded = std::string(two_buffers) +
                               "command-buffer id=c; copy src=a dst=b size=1 into=c; finalize "
                               "commands=c; fill buffer=a size=2 style=ones;";
  const std::string read = "read buffer=b size=2 blocking=yes";
  EXPECT_EQ(first_demand(recorded + read, 2), (std::vector{0, 0}));
  EXPECT_EQ(first_demand(recorded + "enqueue-commands commands=c;" + read, 2),
            (std::vector{255, 0}));
}

TEST(CommandBuffer, AnUpdateChangesLaterRuns) {
  EXPECT_EQ(
      first_demand(std::string(two_buffers) + "command-buffer id=c mutable=yes; kernel-store "
                                              "buffer=a size=2 into=c; finalize commands=c;"
                                              "update-launch commands=c groups=1 new-value=yes "
                                              "style=ones; enqueue-commands commands=c",
                   2),
      (std::vector{255, 0}));
}

TEST(CommandBuffer, ListsTheSyncPointsThatARaceCallsFor) {
  const Plan plan = plan_from(std::string(two_buffers) +
                              "queue id=q out-of-order=yes; command-buffer id=c queue=q; fill "
                              "buffer=a size=1 into=c; fill buffer=b size=1 into=c;"
                              "copy src=a dst=b size=1 into=c; fill buffer=a size=1 into=c; "
                              "barrier into=c; fill buffer=b size=1 into=c");
  std::vector<u64> counts;
  for (const Step& step : plan.steps) {
    const auto* call = std::get_if<step::Call>(&step.action);
    if (call != nullptr && call->function->name.starts_with("clCommand"))
      counts.push_back(plan.args_of(*call).last(4)[0].value);
  }
  EXPECT_EQ(counts, (std::vector<u64>{0, 0, 2, 1, 0, 0}));
}

TEST(CommandBuffer, RefusesWhatTheSpecificationLeavesOpen) {
  const std::string recorded =
      "fill buffer=a size=1 into=c; finalize commands=c; enqueue-commands commands=c;";
  expect_verdicts(std::string(two_buffers) + "queue id=q; command-buffer id=c;" + recorded,
                  {{"enqueue-commands commands=c", "not simultaneous"},
                   {"finish; enqueue-commands commands=c", "legal"},
                   {"fill buffer=a size=1 queue=q", "nothing orders"},
                   {"release object=c", "legal"},
                   {"finish; release object=a", "a command buffer uses"},
                   {"finish; release object=c; release object=a", "legal"},
                   {"fill buffer=b size=1 into=c", "invalid=finalized"}});
  expect_verdicts(
      std::string(two_buffers) + "queue id=q; command-buffer id=c simultaneous=yes;" + recorded,
      {{"enqueue-commands commands=c", "legal"},
       {"enqueue-commands commands=c queue=q", "nothing orders"}});
}

}  // namespace
}  // namespace clstress
