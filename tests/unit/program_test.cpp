#include "core/api/program/program.hpp"

#include "core/reduce/reducer.hpp"
#include "tests/unit/lowering.hpp"

namespace clstress {
namespace {

TEST(Programs, EachStageAllowsItsOwnCalls) {
  expect_verdicts(
      "program id=p from=source;",
      {{"kernel id=k program=p", "invalid=not-built"},
       {"build program=p; kernel id=k program=p number=1", "invalid=kernel-name"},
       {"build program=p broken=yes; build program=p; kernel id=k program=p", "legal"},
       {"build program=p; build program=p broken=yes; kernel id=k program=p",
        "may or may not be left"},
       {"build program=p; kernel id=k program=p; build program=p", "invalid=has-kernels"},
       {"build program=p; kernel id=k program=p; release object=k; build program=p",
        "cannot be built again"},
       {"link id=q program=p", "only a compiled program"},
       {"compile program=p mark-from=external; link id=q program=p", "must be linked in"},
       {"compile program=p mark-from=external; link id=q program=p library=yes; link id=r "
        "program=q with=object",
        "legal"},
       {"build program=p; reload id=q program=p; kernel id=k program=q", "may or may not be left"},
       {"build program=p; reload id=q program=p; build program=q mark=1", "with no options"}});
}

TEST(Programs, AKernelDoesNotKeepItsArgumentsAlive) {
  expect_verdicts(
      "buffer id=a size=9; buffer id=b size=9; program id=p arg1=global; kernel id=k program=p; "
      "set-argument kernel=k buffer=b;",
      {{"release object=p; launch kernel=k buffer=a", "legal"},
       {"release object=b; launch kernel=k buffer=a", "after its last release"},
       {"release object=b; set-argument kernel=k; launch kernel=k buffer=a", "legal"},
       {"launch kernel=k buffer=b", "a second time"},
       {"launch kernel=k buffer=a groups=4", "outside its buffer"},
       {"queue id=q; fill buffer=b size=1 queue=q; launch kernel=k buffer=a",
        "nothing orders it"}});
}

TEST(Programs, AReportHasTheMarkAndEveryArgument) {
  EXPECT_THAT(
      first_demand(
          "buffer id=a size=7; program id=p from=source arg1=uchar2 arg2=constant arg3=local "
          "local-array=5; build program=p mark=9;"
          "kernel id=k program=p; set-argument kernel=k style=ones; launch kernel=k buffer=a",
          7),
      testing::ElementsAre(9, 0xFF, 0xFF, 0xFF, 0, 0, 0));
}

TEST(Programs, ACloneTakesTheArgumentsAndThenGoesItsOwnWay) {
  EXPECT_THAT(first_demand("buffer id=a size=4; program id=p arg1=uchar; kernel id=k program=p; "
                           "set-argument kernel=k style=ones; clone-kernel id=c kernel=k;"
                           "set-argument kernel=k style=zeros; launch kernel=c buffer=a; launch "
                           "kernel=k buffer=a offset=2",
                           4),
              testing::ElementsAre(0, 0xFF, 0, 0));
}

TEST(Programs, AVariableCountsTheLaunchesOfItsOwnProgram) {
  const std::string start =
      "buffer id=a size=6; buffer id=b size=2; queue id=q; program id=p from=source variable=yes; "
      "build program=p standard=3.0;"
      "reload id=r program=p; build program=r; kernel id=k program=p; kernel id=l program=r; "
      "launch kernel=k buffer=a;";
  EXPECT_THAT(
      first_demand(start + "launch kernel=k buffer=a offset=2; launch kernel=l buffer=a offset=4",
                   6),
      testing::ElementsAre(0, 0, 0, 1, 0, 0));
  expect_verdicts(start, {{"launch kernel=k buffer=b queue=q", "nothing orders it"},
                          {"launch kernel=l buffer=b queue=q", "legal"}});
}

TEST(Programs, ShrinkingKeepsOnlyTheArgumentThatMatters) {
  const auto sets_a_struct = [](const Case& c, const Plan&) {
    const auto program = std::ranges::find(c.ops, &op::program, &Op::kind);
    return std::ranges::any_of(c.ops, [&](const Op& op) {
      return op.is(op::set_argument) &&
             source_of(*program).arguments[op[field::argument] - 1]->passing == Passing::record;
    });
  };
  const PlannedCase original = parse_planned(
      "clcase 1\nprogram id=p from=pieces arg1=local arg2=int4 arg3=struct arg4=global "
      "struct-size=40 kernels=3\ncompile program=p mark=2\n"
      "link id=q program=p\nkernel id=k program=q number=2\nset-argument kernel=k "
      "argument=2\nset-argument kernel=k argument=3\n",
      "case");
  EXPECT_EQ(
      format_case(Reducer(original, {}, sets_a_struct, [] { return false; }).reduce().c),
      "clcase 1\nprogram id=p0 arg1=struct\nkernel id=k0 program=p0\nset-argument kernel=k0\n");
}

}  // namespace
}  // namespace clstress
