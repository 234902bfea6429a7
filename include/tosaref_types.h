#ifndef TOSAREF_TYPES_H
#define TOSAREF_TYPES_H

/* What tosaref.h and tosaref_plugin.h share. */

/* Element types, numbered as in the file format. */
enum tosaref_dtype {
  TOSAREF_BOOL = 1, /* one byte, 0 or 1 */
  TOSAREF_INT4 = 2, /* one int8_t, from -7 to 7 */
  TOSAREF_INT8 = 3,
  TOSAREF_INT16 = 4,
  TOSAREF_INT32 = 5,
  TOSAREF_INT48 = 6, /* one int64_t */
  TOSAREF_FP32 = 7,
  TOSAREF_FP16 = 8,
  TOSAREF_BF16 = 9,
  TOSAREF_SHAPE = 10, /* an entry of a shape_t, as one int64_t */
  TOSAREF_FP8E4M3 = 11,
  TOSAREF_FP8E5M2 = 12,
  /* The rest are the 1.1 draft's. */
  TOSAREF_FP6E2M3 = 13, /* fp6 and fp4 lie in the low bits of a byte */
  TOSAREF_FP6E3M2 = 14,
  TOSAREF_FP4E2M1 = 15,
  TOSAREF_FP8UE8M0 = 16,
  TOSAREF_INT64 = 17,
  TOSAREF_MXINT8 = 18,
  /* Block-scaled: a byte with the value, then one with its block's scale. */
  TOSAREF_BS32_FP8E4M3 = 139,
  TOSAREF_BS32_FP8E5M2 = 140,
  TOSAREF_BS32_FP6E2M3 = 141,
  TOSAREF_BS32_FP6E3M2 = 142,
  TOSAREF_BS32_FP4E2M1 = 143,
  TOSAREF_BS32_MXINT8 = 146,
  /* What precise mode makes of floats. */
  TOSAREF_BS32_FP64 = 254, /* a double with the value, then one with the scale */
  TOSAREF_FP64 = 255
};

/* The numbers are the commands' exit codes. */
enum tosaref_verdict {
  TOSAREF_VALID = 0,
  TOSAREF_UNPREDICTABLE = 1,  /* a REQUIRE or a LEVEL_CHECK failed */
  TOSAREF_ERROR = 2,          /* an ERROR_IF failed, or the graph is malformed */
  TOSAREF_NOT_RUN = 3,        /* a wrong argument, an unreadable file, or a limit of tosaref's */
  TOSAREF_INTERNAL_ERROR = 70 /* a fault in tosaref itself: please report it */
};

#endif
