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
  TOSAREF_FP64 = 255 /* what precise mode makes of every float */
};

/* The numbers are the commands' exit codes. */
enum tosaref_verdict {
  TOSAREF_VALID = 0,
  TOSAREF_UNPREDICTABLE = 1, /* a REQUIRE or a LEVEL_CHECK failed */
  TOSAREF_ERROR = 2,         /* an ERROR_IF failed, or the graph is malformed */
  TOSAREF_NOT_RUN = 3        /* a wrong argument, an unreadable file, or a limit of tosaref's */
};

#endif
