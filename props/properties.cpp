#include "props/properties.hpp"

#include <rapidcheck/shrinkable/Create.h>

#include "props/errors.hpp"

namespace clstress {
namespace {

// These mix the operations of all families.
constexpr std::array mixed{
    Property{"sequence", 18, {}, build_sequence},
    Property{.name = "errors", .share = 9, .needs = {}, .build = build_errors, .risky = true}};

}  // namespace

std::span<const Property> properties() {
  static const std::vector<Property> all = [] {
    std::vector<Property> found;
    for (const Generators* family : family_generators())
      found.insert(found.end(), family->properties);
    found.append_range(mixed);
    return found;
  }();
  return all;
}

std::size_t property_index(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(properties(), name, &Property::name) -
                                  properties().begin());
}

rc::Gen<PlannedCase> generator(const Property& property, const Setup& setup) {
  return [&property, &setup](const rc::Random& random, int /*size*/) {
    // Lazily, so that the case is built once, straight into the caller's hands.
    return rc::shrinkable::lambda([&property, &setup, random] {
      Builder builder(setup, random);
      property.build(builder);
      return std::move(builder).finish();
    });
  };
}

}  // namespace clstress
