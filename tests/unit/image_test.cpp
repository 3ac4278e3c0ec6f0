#include "core/api/image/image.hpp"

#include <gmock/gmock.h>

#include "core/api/image/simpler.hpp"
#include "core/case/text.hpp"
#include "props/source.hpp"
#include "tests/unit/lowering.hpp"

namespace clstress {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Images, RegionsAreJudgedOnEachAxis) {
  expect_verdicts(
      "image id=i width=4 height=4; image id=a type=1d-array width=4 height=2;",
      {{"read-image image=i x=3 y=3 width=1", "legal"},
       {"read-image image=i x=4 width=1", "invalid=range"},
       {"read-image image=i z=1 width=1", "invalid=unused-axis"},
       {"read-image image=a y=2 width=1", "invalid=layer"},
       {"read-image image=i width=0", "invalid=zero-extent"},
       {"read-image image=i width=2 row-pitch=4", "must not overlap"},
       {"read-image image=a width=1 height=2 slice-pitch=8", "in a 1D array the row pitch"},
       {"copy-image src=i dst=a width=4 height=2", "legal"},
       {"copy-image src=i dst=i width=2 height=2 dst-x=2", "legal"},
       {"copy-image src=i dst=i width=2 height=2 dst-x=1 dst-y=1", "invalid=overlap"},
       {"image id=o width=1 channel=int8; copy-image src=i dst=o width=1",
        "invalid=format-mismatch"}});
}

TEST(Images, AViewSharesItsParentsRules) {
  expect_verdicts(
      "buffer id=b size=64; image-over id=i parent=b width=16; queue id=q;",
      {{"fill-image image=i width=1; read buffer=b size=1 queue=q", "nothing orders it"},
       {"map-image id=m image=i width=1; fill buffer=b size=1", "is mapped"},
       {"release object=b", "another was created from"},
       {"release object=i; release object=b", "legal"},
       {"image-to-buffer image=i buffer=b width=1 offset=32", "invalid=own-buffer"},
       {"image-over id=j parent=b width=17", "invalid=descriptor"}});
}

TEST(Images, AKernelReadsOnlyWhatIsExact) {
  expect_verdicts(
      "image id=i width=2 height=2; buffer id=b size=1024;",
      {{"kernel-read-image image=i buffer=b width=3", "only a sampler that clamps"},
       {"kernel-read-image image=i buffer=b width=3 constant-sampler=none",
        "only a sampler that clamps"},
       {"kernel-read-image image=i buffer=b width=3 constant-sampler=clamp", "legal"},
       {"sampler id=s filter=linear; kernel-read-image image=i buffer=b width=1 sampler=s",
        "exact results"}});
}

TEST(Images, ASamplerGivesTheBorderOrRepeatsTheEdge) {
  const std::string read =
      "image id=i type=1d order=r width=2 style=ones; buffer id=b size=4 seed=1;"
      "write-image image=i x=1 width=1 seed=7;"
      "kernel-read-image image=i buffer=b width=4 back=1 constant-sampler=";
  const int second = Content::data(Style::noise, 7).at(0);
  EXPECT_THAT(first_demand(read + "clamp", 4), ElementsAre(0, 255, second, 0));
  EXPECT_THAT(first_demand(read + "clamp-to-edge", 4), ElementsAre(255, 255, second, second));
}

TEST(Images, BytesThatAFormatMayChangeAreNotDemanded) {
  const std::string copy =
      "; image id=i order=r channel=half width=1; buffer-to-image image=i buffer=b width=1; "
      "read-image image=i width=1 blocking=yes";
  EXPECT_THAT(first_demand("buffer id=b size=2 style=zeros" + copy, 2), ElementsAre(0, 0));
  EXPECT_THAT(first_demand("buffer id=b size=2 style=ones" + copy, 2), ElementsAre(-1, -1));
}

TEST(Images, OnlyAFormatWithARangeHasAColourBeyondIt) {
  expect_verdicts("image id=i width=1; image id=f width=1 channel=float;",
                  {{"fill-image image=i width=1 colour=beyond", "legal"},
                   {"fill-image image=i width=1 colour=below", "no such colour"},
                   {"fill-image image=f width=1 colour=beyond", "no such colour"}});
}

TEST(Images, LaunchesShareAKernelThatLivesForOneCase) {
  const std::string read = "kernel-read-image image=i buffer=b width=1;";
  const Plan plan = plan_from("image id=i width=1; buffer id=b size=4;" + read + read);
  int created = 0, released = 0;
  for (const Step& step : plan.steps) {
    if (const auto* get = std::get_if<step::GetKernel>(&step.action)) created += get->fresh ? 1 : 0;
    if (const auto* call = std::get_if<step::Call>(&step.action))
      released += call->function->name == "clReleaseKernel" ? 1 : 0;
  }
  EXPECT_EQ(created, 1);
  EXPECT_EQ(released, 1);
}

TEST(Images, TheCopyThatEndsACaseIsSpelledOut) {
  const Case c = parse_case("clcase 1\nimage id=i width=3 height=2 host=no-access", "f");
  std::string offered;
  EXPECT_TRUE(theory::final_pixel_copy_is_wrong(c, {FailureKind::wrong_data, "contents"},
                                                [&](const PlannedCase& planned, FailureKind) {
                                                  offered = format_case(planned.c);
                                                  return true;
                                                }));
  EXPECT_EQ(offered,
            "clcase 1\nimage id=i0 width=3 height=2\nbuffer id=b0 size=1048576 seed=1\n"
            "image-to-buffer image=i0 buffer=b0 width=3 height=2\n");
}

TEST(Images, ACaseNeedsItsFormatToBeListed) {
  DeviceInfo device;
  const Needs needs = plan_from("image id=i width=1").needs;
  device.set_members(capability::image_formats, "1");
  EXPECT_EQ(lacking(device, needs), "");
  device.set_members(capability::image_formats, "e");
  EXPECT_THAT(std::string(lacking(device, needs)), HasSubstr("does not list"));
}

TEST(Images, AViewOfAnImageNeedsImagesOverBuffers) {
  DeviceInfo device;
  const Needs needs = plan_from(
                          "image id=i channel=unorm8 width=1;image-over id=v parent=i type=2d "
                          "order=srgba channel=unorm8 width=1")
                          .needs;
  device.set(capability::version, 30);
  EXPECT_EQ(lacking(device, needs), "");
  device.set(capability::images_over_buffers, 0);
  EXPECT_NE(lacking(device, needs), "");
}

TEST(Images, EveryCellOfTheSweepIsLegal) {
  for (const u64 elements : {1, 19}) {
    Source source({{property_index("image")}, 1, elements}, {});
    for (u64 cell = 0; cell < source.size(); ++cell)
      ASSERT_NO_THROW(source.make(cell)) << source.token(cell);
  }
}

}  // namespace
}  // namespace clstress
