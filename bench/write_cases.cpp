// Writes the first cases of a property as files, so that replay can be timed against run.
//
// usage: clstress-write-cases PROPERTY SEED COUNT FOLDER
#include <format>
#include <fstream>

#include "core/case/text.hpp"
#include "core/exec/executor.hpp"
#include "props/source.hpp"

int main(int argc, char** argv) {
  using namespace clstress;
  if (argc != 5 || property_index(argv[1]) == properties().size()) return 2;
  Pulse pulse;
  const Executor executor(list_devices().front(), pulse);
  Source source({{property_index(argv[1])}, std::stoull(argv[2])}, executor.device());
  for (u64 i = 0; i < std::stoull(argv[3]); ++i) {
    std::ofstream(std::format("{}/{:06}.clcase", argv[4], i)) << format_case(source.make(i).c);
  }
}
