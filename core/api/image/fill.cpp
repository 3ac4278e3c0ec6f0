// Filling an image. The colour is worked out from the bytes that it should give.
#include <bit>
#include <cmath>

#include "core/api/image/image.hpp"

namespace clstress {
namespace {

template <Layout::Type type>
constexpr std::array colour_members{
    CLSTRESS_MEMBER(cl_uint4, s[0], type), CLSTRESS_MEMBER(cl_uint4, s[1], type),
    CLSTRESS_MEMBER(cl_uint4, s[2], type), CLSTRESS_MEMBER(cl_uint4, s[3], type)};
constexpr Layout natural_colour{"cl_uint4", colour_members<Layout::natural>};
constexpr Layout integer_colour{"cl_int4", colour_members<Layout::integer>};
constexpr Layout float_colour{"cl_float4", colour_members<Layout::single>};

// Of a half that is zero or normal.
float half_value(u32 code) {
  const int exponent = static_cast<int>(code >> 10 & 31);
  const float magnitude =
      exponent == 0 ? 0 : std::ldexp(static_cast<float>(1024 + (code & 1023)), exponent - 25);
  return (code & 0x8000) != 0 ? -magnitude : magnitude;
}

// How far the colour lies from `value`, in steps of the format.
float distance(Colour colour, int value, u32 bits, bool has_sign) {
  if (colour != Colour::beyond)
    return colour == Colour::exact ? 0 : colour == Colour::below ? -0.25F : 0.25F;
  // A colour has no room beyond 32 bits.
  if (bits == 32) return 0;
  const int highest = (1 << (bits - (has_sign ? 1 : 0))) - 1;
  return value == highest ? 3 : value == (has_sign ? -highest - 1 : 0) ? -3 : 0;
}

// The bits of the colour component that gives `code`.
u32 component_for(u32 code, u32 bits, Encoding encoding, Colour colour) {
  const int with_sign = static_cast<int>(code << (32 - bits)) >> (32 - bits);
  const bool has_sign = encoding == Encoding::integer || encoding == Encoding::snorm;
  const float beside =
      distance(colour, has_sign ? with_sign : static_cast<int>(code), bits, has_sign);
  const auto largest = [](u32 count) { return static_cast<float>((1U << count) - 1); };
  switch (encoding) {
    case Encoding::natural:
      return code + static_cast<u32>(std::max(beside, 0.0F));
    case Encoding::integer:
      return static_cast<u32>(with_sign + static_cast<int>(beside));
    case Encoding::unorm:
      return std::bit_cast<u32>((static_cast<float>(code) + beside) / largest(bits));
    case Encoding::snorm:
      return std::bit_cast<u32>((static_cast<float>(with_sign) + beside) / largest(bits - 1));
    case Encoding::half:
      return std::bit_cast<u32>(half_value(code));
    default:
      return code;
  }
}

Arg colour_for(Model& m, Format format, const Content& pixel, Colour colour) {
  const auto component = [&](std::size_t index) -> u64 {
    const auto [shift, bits] = format.component(index);
    // What the format lacks must be ignored.
    if (bits == 0) return format.is_integer() ? 77 : std::bit_cast<u32>(0.625F);
    u64 word = 0;
    for (u32 byte = 0; byte < 4; ++byte) word |= u64{pixel.at(shift / 32 * 4 + byte)} << byte * 8;
    const auto code = static_cast<u32>(word >> shift % 32 & ((u64{1} << bits) - 1));
    return component_for(code, bits, format.channel().encoding, colour);
  };
  const Encoding encoding = format.channel().encoding;
  return m.record(encoding == Encoding::natural   ? natural_colour
                  : encoding == Encoding::integer ? integer_colour
                                                  : float_colour,
                  {component(0), component(1), component(2), component(3)});
}

void lower_fill_image(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_FILL_IMAGE);
  const Image& image = m.get<Image>(op.id(field::image));
  const Region region = judge_region(m, op, image, field::origin);
  const auto colour = op.as<Colour>(field::colour);
  Model::require(colour == Colour::exact ||
                     (image.format.is_normalised() && !image.format.is_srgb()) ||
                     (image.format.is_integer() && colour == Colour::beyond),
                 "its format has no such colour");
  Content pixel = pattern_of(with_safe_style(op, image.format), image.pixel_size());
  const Arg argument =
      m.inject(mistake::null_pointer) ? Arg::null : colour_for(m, image.format, pixel, colour);
  // No rounding or saturation is stated for a fill, though a kernel's write would have to give
  // these bytes.
  pixel.advisory = colour != Colour::exact;
  // Only the ends of the sRGB curve are exact.
  if (image.format.is_srgb() && pixel.style != Style::zeros && pixel.style != Style::ones)
    pixel = {};
  command.does(Effect::store(region, pixel));
  command.enqueue(CLSTRESS_API(clEnqueueFillImage),
                  {{Arg::slot, image.slot},
                   argument,
                   m.array(Arg::sizes, triple_of(op, field::origin)),
                   m.array(Arg::sizes, triple_of(op, field::region))});
}

constexpr auto fill_image_fields =
    recordable_fields(field::image, field::x, field::y, field::z, field::width, field::height,
                      field::depth, field::colour, field::style, field::seed);

}  // namespace

constinit const OpKind op::fill_image = checked({.name = "fill-image",
                                                 .rank = 2220,
                                                 .fields = fill_image_fields,
                                                 .lower = lower_fill_image,
                                                 .target = {&field::image, &field::x},
                                                 .size = &field::width,
                                                 .reach = Reach::ranges});

}  // namespace clstress
