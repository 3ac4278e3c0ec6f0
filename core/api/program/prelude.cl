/* The options of a build decide where the mark comes from. */
#ifdef BROKEN
#error this build is meant to fail
#endif
#ifdef HEADER
#include "marks/mark.h"
#endif
#ifdef EXTERNAL
uchar external_mark(void);
#define MARK external_mark()
#endif
#ifndef MARK
#define MARK 0
#endif

#define PUT(value, size) for (uint i = 0; i < size; ++i) *to++ = ((const uchar *)&value)[i];
#define PUT_FIRST(buffer) *to++ = buffer ? 0 : 0xFF; *to++ = buffer ? buffer[0] : 0;

/* All work-items fill local memory, and the first reports 0 if it then sees all that they stored. */
#define LOCAL_BYTE(salt) (uchar)(i * 7 + i / 256 + salt + get_group_id(0))
#define FILL(array, size, salt) \
  for (uint i = get_local_id(0); i < size; i += get_local_size(0)) array[i] = LOCAL_BYTE(salt);
#define PUT_DAMAGE(array, size, salt) { \
  uchar damage = 0; \
  for (uint i = 0; i < size; ++i) damage |= array[i] ^ LOCAL_BYTE(salt); \
  *to++ = damage; }
