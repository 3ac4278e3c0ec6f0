#ifndef PIXELS
#define PIXELS
/* One kernel serves every format. For red, green, blue and alpha, `shift` and `bits` say where the
   component lies in a pixel. A component travels as the bits of what read_image gives. */
enum { NATURAL, INTEGER, UNORM, SNORM, HALF, SINGLE };

uint mask_of(int bits) { return bits == 32 ? ~0u : (1u << bits) - 1; }
int with_sign(uint code, int bits) { return as_int(code << (32 - bits)) >> (32 - bits); }

uint decode(uint code, int bits, int encoding) {
  ushort narrow = (ushort)code;
  if (encoding == INTEGER) return as_uint(with_sign(code, bits));
  if (encoding == UNORM) return as_uint((float)code / mask_of(bits));
  if (encoding == SNORM) return as_uint((float)with_sign(code, bits) / mask_of(bits - 1));
  if (encoding == HALF) return as_uint(vload_half(0, (const half *)&narrow));
  return code;
}

uint encode(uint value, int bits, int encoding) {
  ushort narrow = 0;
  if (encoding == UNORM) value = convert_uint_sat_rte(as_float(value) * mask_of(bits));
  if (encoding == SNORM) value = as_uint(convert_int_sat_rte(as_float(value) * mask_of(bits - 1)));
  if (encoding == HALF) {
    vstore_half_rte(as_float(value), 0, (half *)&narrow);
    value = narrow;
  }
  return value & mask_of(bits);
}

/* format.x is the size of a pixel, format.y its encoding, and format.z whether to check an alpha
   that the format lacks. A component that no bytes would give, or that the format lacks and that is
   not its default, spoils the bytes for the host to notice. */
void store_pixel(global uchar *to, uint4 colour, int4 shifts, int4 widths, int4 format) {
  uint value[4], words[4] = {0, 0, 0, 0}, spoil[4] = {0, 0, 0, 0}, spoil_all = 0;
  int shift[4], bits[4];
  vstore4(colour, 0, value);
  vstore4(shifts, 0, shift);
  vstore4(widths, 0, bits);
  for (int i = 0; i < 4; ++i) {
    if (bits[i] != 0) words[shift[i] / 32] |= encode(value[i], bits[i], format.y) << shift[i] % 32;
  }
  for (int i = 0; i < 4; ++i) {
    if (bits[i] == 0) {
      uint usual = i < 3 ? 0 : format.y <= INTEGER ? 1 : as_uint(1.0f);
      if (value[i] != usual && (i < 3 || format.z)) spoil_all = ~0u;
      continue;
    }
    uint mask = mask_of(bits[i]);
    uint again = decode(words[shift[i] / 32] >> shift[i] % 32 & mask, bits[i], format.y);
    /* The read may be off by 2 ulp and our division by 3, of a number up to 1. */
    bool near = (format.y == UNORM || format.y == SNORM) && fabs(as_float(again) - as_float(value[i])) < 1e-6f;
    if (again != value[i] && !near) spoil[shift[i] / 32] |= mask << shift[i] % 32;
  }
  for (int i = 0; i < format.x; ++i)
    to[i] = (uchar)((words[i / 4] ^ ((spoil[i / 4] | spoil_all) & 0x5B5B5B5Bu)) >> i % 4 * 8);
}

uint4 load_pixel(global const uchar *from, int4 shifts, int4 widths, int4 format) {
  uint value[4], words[4] = {0, 0, 0, 0};
  int shift[4], bits[4];
  vstore4(shifts, 0, shift);
  vstore4(widths, 0, bits);
  for (int i = 0; i < format.x; ++i) words[i / 4] |= (uint)from[i] << i % 4 * 8;
  for (int i = 0; i < 4; ++i) {
    /* What the format lacks must be ignored. */
    value[i] = bits[i] == 0 ? decode(77, 8, format.y)
                            : decode(words[shift[i] / 32] >> shift[i] % 32 & mask_of(bits[i]), bits[i], format.y);
  }
  return vload4(0, value);
}

/* region.w is the number of pixels. */
int4 place_of(int item, int4 origin, int4 region) {
  int row = item / region.x;
  return origin + (int4)(item % region.x, row % region.y, row / region.y, 0);
}

#define READ_COLOUR(encoding, image, at) \
  (encoding == NATURAL ? read_imageui(image, at) : encoding == INTEGER ? as_uint4(read_imagei(image, at)) : as_uint4(read_imagef(image, at)))
#define SAMPLE_COLOUR(encoding, image, sampler, at) \
  (encoding == NATURAL ? read_imageui(image, sampler, at) : encoding == INTEGER ? as_uint4(read_imagei(image, sampler, at)) : as_uint4(read_imagef(image, sampler, at)))
#define WRITE_COLOUR(encoding, image, at, colour) \
  (encoding == NATURAL ? write_imageui(image, at, colour) : encoding == INTEGER ? write_imagei(image, at, as_int4(colour)) : write_imagef(image, at, as_float4(colour)))
#define READ_DEPTH(encoding, image, at) as_uint4((float4)(read_imagef(image, at), 0, 0, 1))
#define SAMPLE_DEPTH(encoding, image, sampler, at) as_uint4((float4)(read_imagef(image, sampler, at), 0, 0, 1))
#define WRITE_DEPTH(encoding, image, at, colour) write_imagef(image, at, as_float(colour.x))
#endif
