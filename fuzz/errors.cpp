// The target for sequences with one invalid call.
#include "fuzz/harness.hpp"

const std::string_view clstress::fuzzed_property = "errors";
