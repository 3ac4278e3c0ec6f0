#pragma once

#include "props/composer.hpp"

namespace clstress {

// Adds one call that has exactly one thing wrong with it, if one can be found.
bool add_invalid_call(Composer& composer);
// Ends the case with a user event that fails.
void add_failed_event(Builder& builder, Composer& composer);

bool ends_the_case(const Op& op);

// A value for one field of `op` that is just past, or far past, what is likely to be legal.
void distort(Builder& builder, Op& op);
// Adds `op`, declaring its mistake if it has exactly one. Returns whether it was added as invalid.
bool add_as_invalid(Builder& builder, Op op);

void build_errors(Builder& builder);

}  // namespace clstress
