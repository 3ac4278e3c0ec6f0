#pragma once

#include <string>
#include <vector>

#include "core/schema/symptom.hpp"

namespace clstress {

struct Failure {
  Symptom symptom;
  std::string where;
  std::string expected;
  std::string actual;
  std::string rule;  // the specification's section, and what it says
  u32 op = 0;
  // A coarse class of where the wrong bytes lie in their range. A new one hints at another bug.
  u32 look = 0;
  std::string log = {};  // the end of what the driver printed during the case

  // The supervisor adds the rest.
  u32 step = ~0U;                              // of the plan
  std::string site = {};                       // of a crash, or of a hang that was not reproduced
  std::string backtrace = {};                  // of a crash, or of every thread at a hang
  std::string output = {};                     // all that the worker printed
  std::vector<std::string> thread_sites = {};  // at a hang: see thread_sites()
  // A stall that was given less than the whole time-out, and so may be mere slowness.
  bool provisional = false;
};

struct Verdict {
  // Inconclusive: the driver ran out of resources, which it may, or the worker was killed.
  enum Status : u8 { passed, failed, inconclusive };
  Status status = passed;
  Failure failure;     // of an inconclusive run, only `op` is set: where it stopped
  std::string reason;  // for being inconclusive
  u64 executions = 0;  // of a repeated case, up to the failure
  // The process must not run another case.
  bool retire = false;

  [[nodiscard]] bool is_hang() const { return status == failed && failure.symptom.is_stall(); }
  [[nodiscard]] bool fails_with(const Symptom& symptom) const {
    return status == failed && failure.symptom == symptom;
  }
  static Verdict undecided(std::string why) {
    Verdict verdict;
    verdict.status = inconclusive;
    verdict.reason = std::move(why);
    return verdict;
  }
};

}  // namespace clstress
