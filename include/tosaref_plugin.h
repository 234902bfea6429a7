#ifndef TOSAREF_PLUGIN_H
#define TOSAREF_PLUGIN_H

/* The C interface of a plug-in that implements CUSTOM operators. See docs/custom-operators.md. */

#include <stddef.h>
#include <stdint.h>

#include "tosaref_types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TOSAREF_PLUGIN_VERSION = 1 };

struct tosaref_operand {
  int32_t dtype; /* a tosaref_dtype */
  int32_t element_size;
  int64_t rank;
  const int64_t* shape;
  /* Row-major. Null during `check`. An input must not be written; an output starts as zeros. */
  void* data;
};

struct tosaref_custom_call {
  int64_t input_count;
  const struct tosaref_operand* inputs;
  int64_t output_count;
  const struct tosaref_operand* outputs;
  /* The node's implementation_attrs. */
  int64_t attribute_size;
  const uint8_t* attributes;
  /* Room for the reason, if the verdict is not valid. */
  size_t message_size;
  char* message;
};

/* Both functions return a tosaref_verdict, and may be called from several threads at once. */
struct tosaref_custom_operator {
  const char* domain_name;
  const char* operator_name;
  /* Judges the types, shapes and attributes before any run. May be null. */
  int (*check)(const struct tosaref_custom_call* call);
  /* Fills the outputs. Called only for a node that `check` has accepted. */
  int (*run)(const struct tosaref_custom_call* call);
};

struct tosaref_plugin {
  int32_t version; /* TOSAREF_PLUGIN_VERSION */
  int32_t operator_count;
  const struct tosaref_custom_operator* operators;
};

/* The one function that a plug-in exports. The result lives as long as the library. */
__attribute__((visibility("default"))) const struct tosaref_plugin* tosaref_get_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
