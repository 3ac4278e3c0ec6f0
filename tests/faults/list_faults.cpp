#include <iostream>

#include "tests/faults/catalogue.hpp"

int main() {
  for (const auto& fault : clstress::faults::catalogue()) {
    std::cout << fault.name << '\t' << to_string(fault.kind) << '\t' << fault.conditions << '\t'
              << (fault.held_out ? 1 : 0) << '\t' << fault.description << '\n';
  }
  return std::cout.flush() ? 0 : 1;
}
