#pragma once

#include <gmock/gmock.h>

#include "core/case/text.hpp"
#include "core/model/model.hpp"

// What the model makes of a few lines, which semicolons separate.
namespace clstress {

inline Plan plan_from(std::string lines) {
  std::ranges::replace(lines, ';', '\n');
  return lower(parse_case("clcase 1\n" + lines, "f"));
}

inline std::string verdict_on(const std::string& lines) {
  try {
    plan_from(lines);
  } catch (const Illegal& illegal) {
    return illegal.explain();
  }
  return "legal";
}

inline void expect_verdicts(const std::string& start,
                            std::initializer_list<std::pair<const char*, const char*>> examples) {
  for (const auto& [lines, part] : examples)
    EXPECT_THAT(verdict_on(start + lines), testing::HasSubstr(part)) << lines;
}

// The bytes that the first comparison of the case demands, with -1 for those it leaves open.
inline std::vector<int> first_demand(const std::string& lines, u64 size) {
  const Plan plan = plan_from(lines);
  std::vector<int> bytes(size, -1);
  for (const Step& step : plan.steps) {
    const auto* expect = std::get_if<step::Expect>(&step.action);
    if (expect == nullptr) continue;
    for (const Piece& piece : plan.pieces_of(*expect)) {
      for (u64 i = 0; i < piece.size; ++i) bytes.at(piece.begin + i) = piece.content.at(i);
    }
    break;
  }
  return bytes;
}

}  // namespace clstress
