#pragma once

#include <rapidcheck/Gen.h>

#include "props/generators.hpp"

namespace clstress {

std::span<const Property> properties();
// Returns properties().size() for an unknown name.
std::size_t property_index(std::string_view name);

// The property as a RapidCheck generator. It does not shrink: the reducer does that.
rc::Gen<PlannedCase> generator(const Property& property, const Setup& setup);

}  // namespace clstress
