#pragma once

#include "core/exec/pulse.hpp"
#include "core/exec/verdict.hpp"
#include "core/plan/plan.hpp"

// Verdicts on a worker that can no longer give its own.
namespace clstress {

std::string describe_exit(int wait_status);
Verdict diagnose_death(int wait_status, const Pulse& pulse, const Plan& plan, std::string_view log);
Verdict diagnose_hang(const Pulse& pulse, const Plan& plan);

}  // namespace clstress
