#pragma once

#include "props/composer.hpp"

// Drawing the launches of kernels that use images.
namespace clstress {

bool propose_image_launch(Composer& composer, Op& op);
// Several launches on few images, so that a kernel's arguments change between them.
void build_image_kernel(Builder& builder);

}  // namespace clstress
