#pragma once

#include "core/schema/field.hpp"

namespace clstress {

// How a kernel moves a scalar, which decides the bit patterns that are sure to survive.
enum class Arithmetic : u8 { integer, single, double_precision, half, record };

struct Scalar {
  std::string_view name;
  u32 size;
  Arithmetic arithmetic;
  std::array<std::string_view, 6> vector_names;
};

inline constexpr std::array<u32, 6> widths{1, 2, 3, 4, 8, 16};

#define CLSTRESS_SCALAR(name, size, arithmetic)                         \
  Scalar {                                                              \
    #name, size, Arithmetic::arithmetic,                                \
        {#name, #name "2", #name "3", #name "4", #name "8", #name "16"} \
  }
inline constexpr std::array scalars{
    CLSTRESS_SCALAR(uchar, 1, integer),  CLSTRESS_SCALAR(char, 1, integer),
    CLSTRESS_SCALAR(ushort, 2, integer), CLSTRESS_SCALAR(short, 2, integer),
    CLSTRESS_SCALAR(uint, 4, integer),   CLSTRESS_SCALAR(int, 4, integer),
    CLSTRESS_SCALAR(ulong, 8, integer),  CLSTRESS_SCALAR(long, 8, integer),
    CLSTRESS_SCALAR(float, 4, single),   CLSTRESS_SCALAR(double, 8, double_precision),
    CLSTRESS_SCALAR(half, 2, half),
};
#undef CLSTRESS_SCALAR

struct ElementType {
  std::string_view name;
  std::string_view scalar;
  u32 scalar_size = 0;
  u32 width = 0;
  Arithmetic arithmetic = Arithmetic::integer;

  // Three-lane vectors are packed (vload3, vstore3), so that no lane is left undefined.
  [[nodiscard]] constexpr u32 size() const { return scalar_size * width; }
  [[nodiscard]] constexpr u32 argument_size() const {
    return scalar_size * (width == 3 ? 4 : width);
  }
  [[nodiscard]] constexpr u32 alignment() const {
    const bool by_lane =
        width == 3 || arithmetic == Arithmetic::half || arithmetic == Arithmetic::record;
    return by_lane ? scalar_size : size();
  }
};

inline constexpr auto element_types = [] {
  std::array<ElementType, scalars.size() * widths.size() + 1> types;
  std::size_t next = 0;
  for (const Scalar& scalar : scalars) {
    for (std::size_t w = 0; w < widths.size(); ++w) {
      types[next++] = {scalar.vector_names[w], scalar.name, scalar.size, widths[w],
                       scalar.arithmetic};
    }
  }
  types[next] = {"struct", "struct", 4, 2, Arithmetic::record};
  return types;
}();

inline constexpr auto element_type_names = names_of(element_types);

}  // namespace clstress
