#pragma once

#include <CL/cl.h>

#include "core/plan/content.hpp"
#include "core/schema/function.hpp"

// The types of image, and the formats in which every bit of a pixel is defined.
namespace clstress {

struct ImageType {
  std::string_view name;
  Symbol symbol;
  u32 axes;  // that its origins and regions use, the layers included
  bool is_array = false;

  // Whether it has a slice pitch.
  [[nodiscard]] constexpr bool has_slices() const { return is_array || axes == 3; }
  [[nodiscard]] constexpr bool is_layer_axis(u32 axis) const {
    return is_array && axis + 1 == axes;
  }
};
enum class Geometry : u8 { plane, line, volume, line_array, plane_array, line_buffer };
inline constexpr auto image_types = std::to_array<ImageType>({
    {"2d", CLSTRESS_SYMBOL(CL_MEM_OBJECT_IMAGE2D), 2},
    {"1d", CLSTRESS_SYMBOL(CL_MEM_OBJECT_IMAGE1D), 1},
    {"3d", CLSTRESS_SYMBOL(CL_MEM_OBJECT_IMAGE3D), 3},
    {"1d-array", CLSTRESS_SYMBOL(CL_MEM_OBJECT_IMAGE1D_ARRAY), 2, true},
    {"2d-array", CLSTRESS_SYMBOL(CL_MEM_OBJECT_IMAGE2D_ARRAY), 3, true},
    {"1d-buffer", CLSTRESS_SYMBOL(CL_MEM_OBJECT_IMAGE1D_BUFFER), 1},
});
constexpr const ImageType& type_of(Geometry geometry) {
  return image_types[static_cast<std::size_t>(geometry)];
}

struct ChannelOrder {
  std::string_view name;
  Symbol symbol;
  // For red, green, blue and alpha: which channel of the pixel it is, or '-'.
  std::string_view places;
  u32 channels;
  bool in_opencl_1 = true;
};
inline constexpr auto channel_orders = std::to_array<ChannelOrder>({
    {"rgba", CLSTRESS_SYMBOL(CL_RGBA), "0123", 4},
    {"r", CLSTRESS_SYMBOL(CL_R), "0---", 1},
    {"a", CLSTRESS_SYMBOL(CL_A), "---0", 1},
    {"rg", CLSTRESS_SYMBOL(CL_RG), "01--", 2},
    {"ra", CLSTRESS_SYMBOL(CL_RA), "0--1", 2},
    {"bgra", CLSTRESS_SYMBOL(CL_BGRA), "2103", 4},
    {"argb", CLSTRESS_SYMBOL(CL_ARGB), "1230", 4},
    {"abgr", CLSTRESS_SYMBOL(CL_ABGR), "3210", 4, false},
    {"luminance", CLSTRESS_SYMBOL(CL_LUMINANCE), "000-", 1},
    {"intensity", CLSTRESS_SYMBOL(CL_INTENSITY), "0000", 1},
    {"depth", CLSTRESS_SYMBOL(CL_DEPTH), "0---", 1, false},
    {"srgba", CLSTRESS_SYMBOL(CL_sRGBA), "0123", 4, false},
    {"sbgra", CLSTRESS_SYMBOL(CL_sBGRA), "2103", 4, false},
    {"rgb", CLSTRESS_SYMBOL(CL_RGB), "012-", 3},
});

// In the order of pixels.cl.
enum class Encoding : u8 { natural, integer, unorm, snorm, half, single };
struct ChannelType {
  std::string_view name;
  Symbol symbol;
  Encoding encoding;
  u32 bits;  // of a channel, or of a whole pixel if it is packed
  // If it is packed, the bits of each channel, from the highest down.
  std::array<u32, 4> packed = {};
};
inline constexpr auto channel_types = std::to_array<ChannelType>({
    {"uint8", CLSTRESS_SYMBOL(CL_UNSIGNED_INT8), Encoding::natural, 8},
    {"uint16", CLSTRESS_SYMBOL(CL_UNSIGNED_INT16), Encoding::natural, 16},
    {"uint32", CLSTRESS_SYMBOL(CL_UNSIGNED_INT32), Encoding::natural, 32},
    {"int8", CLSTRESS_SYMBOL(CL_SIGNED_INT8), Encoding::integer, 8},
    {"int16", CLSTRESS_SYMBOL(CL_SIGNED_INT16), Encoding::integer, 16},
    {"int32", CLSTRESS_SYMBOL(CL_SIGNED_INT32), Encoding::integer, 32},
    {"unorm8", CLSTRESS_SYMBOL(CL_UNORM_INT8), Encoding::unorm, 8},
    {"unorm16", CLSTRESS_SYMBOL(CL_UNORM_INT16), Encoding::unorm, 16},
    {"snorm8", CLSTRESS_SYMBOL(CL_SNORM_INT8), Encoding::snorm, 8},
    {"snorm16", CLSTRESS_SYMBOL(CL_SNORM_INT16), Encoding::snorm, 16},
    {"float", CLSTRESS_SYMBOL(CL_FLOAT), Encoding::single, 32},
    {"half", CLSTRESS_SYMBOL(CL_HALF_FLOAT), Encoding::half, 16},
    {"unorm565", CLSTRESS_SYMBOL(CL_UNORM_SHORT_565), Encoding::unorm, 16, {5, 6, 5}},
    {"unorm1010102", CLSTRESS_SYMBOL(CL_UNORM_INT_101010_2), Encoding::unorm, 32, {10, 10, 10, 2}},
});

// Where a colour component lies in a pixel. It has no bits if the format lacks it.
struct BitField {
  u32 shift = 0;
  u32 bits = 0;
};

struct Format {
  u8 order_index = 0;
  u8 channel_index = 0;

  bool operator==(const Format&) const = default;
  [[nodiscard]] constexpr const ChannelOrder& order() const { return channel_orders[order_index]; }
  [[nodiscard]] constexpr const ChannelType& channel() const {
    return channel_types[channel_index];
  }
  [[nodiscard]] constexpr bool has_order(cl_channel_order value) const {
    return order().symbol.value == value;
  }
  [[nodiscard]] constexpr bool is_srgb() const {
    return has_order(CL_sRGBA) || has_order(CL_sBGRA);
  }
  [[nodiscard]] constexpr bool is_integer() const {
    return channel().encoding <= Encoding::integer;
  }
  [[nodiscard]] constexpr bool is_normalised() const {
    return channel().encoding == Encoding::unorm || channel().encoding == Encoding::snorm;
  }
  [[nodiscard]] constexpr bool is_packed() const { return channel().packed[0] != 0; }
  [[nodiscard]] constexpr u64 pixel_size() const {
    return channel().bits / 8 * (is_packed() ? 1 : order().channels);
  }
  // Whether the specification says what such an image holds.
  [[nodiscard]] constexpr bool suits(Geometry geometry) const {
    if (has_order(CL_RGB) || is_packed())
      return is_packed() && has_order(channel().bits == 16 ? CL_RGB : CL_RGBA);
    if (is_srgb()) return channel().symbol.value == CL_UNORM_INT8;
    if (has_order(CL_DEPTH)) {
      return (geometry == Geometry::plane || geometry == Geometry::plane_array) &&
             (channel().symbol.value == CL_UNORM_INT16 || channel().symbol.value == CL_FLOAT);
    }
    if (has_order(CL_LUMINANCE) || has_order(CL_INTENSITY)) return !is_integer();
    return order().channels < 4 || has_order(CL_RGBA) || channel().bits == 8;
  }
  // Whether an image of this format may be created over one of that.
  [[nodiscard]] constexpr bool is_other_order_of(Format parent) const {
    return channel_index == parent.channel_index &&
           (has_order(CL_DEPTH)
                ? parent.has_order(CL_R)
                : is_srgb() != parent.is_srgb() && order().places == parent.order().places);
  }
  // Of red, green, blue or alpha.
  [[nodiscard]] constexpr BitField component(std::size_t index) const {
    if (order().places[index] == '-') return {};
    const auto place = static_cast<u32>(order().places[index] - '0');
    if (!is_packed()) return {place * channel().bits, channel().bits};
    u32 shift = channel().bits;
    for (u32 i = 0; i <= place; ++i) shift -= channel().packed[i];
    return {shift, channel().packed[place]};
  }
  // A driver may convert pixels whenever it moves them.
  [[nodiscard]] constexpr Fidelity fidelity() const {
    const bool floats = channel().encoding >= Encoding::half;
    return {static_cast<u8>(floats ? channel().bits / 8 : 0),
            channel().encoding == Encoding::snorm};
  }
};

// A device lists its formats for each of these.
enum class Usage : u8 { read_write, read_only, write_only, kernel_read_and_write };
inline constexpr std::array usages{
    CLSTRESS_SYMBOL(CL_MEM_READ_WRITE), CLSTRESS_SYMBOL(CL_MEM_READ_ONLY),
    CLSTRESS_SYMBOL(CL_MEM_WRITE_ONLY), CLSTRESS_SYMBOL(CL_MEM_KERNEL_READ_AND_WRITE)};
constexpr Usage usage_of(cl_mem_flags flags) {
  return (flags & CL_MEM_READ_ONLY) != 0    ? Usage::read_only
         : (flags & CL_MEM_WRITE_ONLY) != 0 ? Usage::write_only
                                            : Usage::read_write;
}

// One entry of those lists, as a member of capability::image_formats.
struct Listing {
  Geometry geometry;
  Usage usage;
  Format format;

  static constexpr u32 count =
      image_types.size() * usages.size() * channel_orders.size() * channel_types.size();
  [[nodiscard]] constexpr u64 member() const {
    const u64 list = static_cast<u64>(geometry) * usages.size() + static_cast<u64>(usage);
    return (list * channel_orders.size() + format.order_index) * channel_types.size() +
           format.channel_index;
  }
  static constexpr Listing of(u64 member) {
    const u64 pair = member / channel_types.size();
    const u64 list = pair / channel_orders.size();
    return {static_cast<Geometry>(list / usages.size()),
            static_cast<Usage>(list % usages.size()),
            {static_cast<u8>(pair % channel_orders.size()),
             static_cast<u8>(member % channel_types.size())}};
  }
};

// The `symbol` column of a table.
template <typename Row, std::size_t N>
constexpr std::array<Symbol, N> symbols_of(const std::array<Row, N>& rows) {
  std::array<Symbol, N> symbols;
  for (std::size_t i = 0; i < N; ++i) symbols[i] = rows[i].symbol;
  return symbols;
}

namespace symbols {
inline constexpr auto image_type_rows = symbols_of(image_types);
inline constexpr auto channel_order_rows = symbols_of(channel_orders);
inline constexpr auto channel_type_rows = symbols_of(channel_types);
inline constexpr Symbols image_type{image_type_rows};
inline constexpr Symbols channel_order{channel_order_rows};
inline constexpr Symbols channel_type{channel_type_rows};
}  // namespace symbols

}  // namespace clstress
