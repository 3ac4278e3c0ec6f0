/* Test data. Each style is a table of DATA_PERIOD bytes, and a seed picks a place in it. The period
   is 8 times a prime, so no shift by a power of two maps the data onto itself. */
enum { DATA_PERIOD = 8 * 32749, POISON_BYTE = 0xA5 };
enum { NOISE, FINITE, RUNS, ZEROS, ONES, SNORM, POISON };

static inline uint64_t data_mix(uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15U;
  x = (x ^ (x >> 29)) * 0xD6E8FEB86659FD93U;
  return x ^ (x >> 32);
}

/* Bytes 8 * index to 8 * index + 7 of a table, lowest first. */
static inline uint64_t data_word(int style, uint64_t index) {
  const uint64_t each_byte = 0x0101010101010101U;
  const uint64_t noise = data_mix(index);
  if (style == NOISE) return noise;
  if (style == ZEROS) return 0;
  if (style == ONES) return ~(uint64_t)0;
  if (style == POISON) return POISON_BYTE * each_byte;
  if (style == SNORM) {
    /* Noise, but for 0x80: as a signed normalised channel, the lowest number equals the next. */
    uint64_t word = noise;
    for (int bit = 0; bit < 64; bit += 8) word |= (uint64_t)((word >> bit & 0xFF) == 0x80) << bit;
    return word;
  }
  if (style == FINITE) {
    /* As half, float or double: zeros of both signs, and normal numbers. Bit 6 of each byte is the
       opposite of bit 5, so no exponent is all zeros or all ones. */
    if (noise % 16 == 0) return noise & (uint64_t)1 << 63;
    return (noise & ~(0x40 * each_byte)) | (~noise & 0x20 * each_byte) << 1;
  }
  /* RUNS: stretches of 8 to 4096 bytes that are noise, zeros, ones, or one repeated value. */
  const uint64_t run = data_mix(~(index >> data_mix(index / 512) % 10));
  switch (run % 8) {
    case 0:
    case 1:
      return 0;
    case 2:
      return ~(uint64_t)0;
    case 3:
      return (run >> 56) * each_byte;
    case 4:
      return (run >> 32) * 0x100000001U;
    case 5:
      return run;
    case 6:
      return noise << 32;
    default:
      return noise;
  }
}
