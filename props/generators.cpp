#include "props/generators.hpp"

namespace clstress {

std::span<const Generators* const> family_generators() {
#define CLSTRESS_ADDRESS(name) &generators::name,
  static constexpr std::array all{CLSTRESS_FAMILIES(CLSTRESS_ADDRESS)};
#undef CLSTRESS_ADDRESS
  return all;
}

std::span<const Generator* const> op_generators() {
  static const std::vector<const Generator*> all = [] {
    std::vector<const Generator*> found;
    for (const Generators* family : family_generators()) {
      for (const Generator& generator : family->operations) found.push_back(&generator);
    }
    std::ranges::sort(found, {}, [](const Generator* one) { return one->kind->rank; });
    return found;
  }();
  return all;
}

const Generator* generator_of(const OpKind& kind) {
  const auto found = std::ranges::find(op_generators(), &kind, &Generator::kind);
  return found == op_generators().end() ? nullptr : *found;
}

}  // namespace clstress
