#include "core/plan/check_support.hpp"

#include <format>

#include "core/plan/checks.hpp"

namespace clstress::c {

void wrong(const char* symptom, const char* where, const char* expected, const char* actual,
           const char* rule) {
  const std::string_view whole = symptom;
  const std::size_t colon = whole.find(':');
  const auto kind = std::ranges::find(failure_kind_names, whole.substr(0, colon));
  if (kind == failure_kind_names.end()) throw InternalError("no such kind of failure");
  throw CheckFailed{
      {static_cast<FailureKind>(kind - failure_kind_names.begin()), symptom + colon + 1},
      where,
      expected,
      actual,
      rule};
}

void skip(const char* reason) { throw Undecided{reason}; }

void terminated(cl_int status) { throw CommandTerminated{status}; }

const char* argument(int position) {
  const Plan& plan = *invocation.plan;
  return text("%s", spell(plan, slot_names(plan), invocation.args[position - 1]).c_str());
}

const char* like_argument(int position, cl_ulong value) {
  const Arg& model = invocation.args[position - 1];
  const std::string spelt = model.symbols != nullptr    ? model.symbols->spell(value)
                            : model.kind == Arg::number ? std::to_string(value)
                                                        : std::format("{:#x}", value);
  return text("%s", spelt.c_str());
}

void check_status(std::string_view call, cl_int status) {
  if (status != CL_SUCCESS) throw CallFailed{call.substr(0, call.find('(')), status};
}

}  // namespace clstress::c
