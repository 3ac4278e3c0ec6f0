// The target for valid sequences.
#include "fuzz/harness.hpp"

const std::string_view clstress::fuzzed_property = "sequence";
