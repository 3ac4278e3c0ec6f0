#pragma once

#include <array>

#include "tests/faults/helpers.hpp"
#include "tests/faults/image_calls.hpp"

namespace clstress::faults {

// An origin or a region, in pixels.
using Pixels = std::array<size_t, 3>;

inline Pixels pixels_at(const size_t* values) { return {values[0], values[1], values[2]}; }

// The driver's own account of an image.
struct ImageShape {
  cl_mem_object_type type = 0;
  size_t pixel_size = 0;
  // Along the axes of an origin, so the layers of a 1D array are second. All zero for anything but
  // an image.
  Pixels extent{};

  bool has_slices() const {
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }

  bool has_rows() const { return type == CL_MEM_OBJECT_IMAGE2D || has_slices(); }

  bool contains(const size_t* origin, const size_t* region) const {
    if (!origin || !region) return false;
    for (size_t axis = 0; axis < extent.size(); ++axis) {
      if (region[axis] == 0 || region[axis] > extent[axis] ||
          origin[axis] > extent[axis] - region[axis]) {
        return false;
      }
    }
    return true;
  }
};

inline cl_mem_object_type object_type_of(cl_mem object) {
  return query<cl_mem_object_type>(driver.clGetMemObjectInfo, object, CL_MEM_TYPE);
}

inline ImageShape shape_of(cl_mem image) {
  const cl_mem_object_type type = object_type_of(image);
  if (type == 0 || type == CL_MEM_OBJECT_BUFFER) return {};
  const auto ask = [image](cl_uint name) {
    return query<size_t>(driver.clGetImageInfo, image, name);
  };
  ImageShape shape{type, ask(CL_IMAGE_ELEMENT_SIZE), {ask(CL_IMAGE_WIDTH), 1, 1}};
  if (shape.has_rows()) shape.extent[1] = ask(CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) shape.extent[1] = ask(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) shape.extent[2] = ask(CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE3D) shape.extent[2] = ask(CL_IMAGE_DEPTH);
  return shape;
}

}  // namespace clstress::faults
