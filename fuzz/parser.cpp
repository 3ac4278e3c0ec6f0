// The target for our own parser and model. It needs no driver.
#include <cstdlib>

#include "core/case/text.hpp"
#include "core/model/model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const clstress::u8* data, std::size_t size) {
  using namespace clstress;
  Case c;
  try {
    c = parse_case({reinterpret_cast<const char*>(data), size}, "input");
  } catch (const InputError&) {
    return 0;
  }
  // Whatever is accepted prints as a case that means the same.
  const std::string printed = format_case(c);
  const Case again = parse_case(printed, "printed");
  if (format_case(again) != printed || try_lower(c).has_value() != try_lower(again).has_value())
    std::abort();
  return 0;
}
