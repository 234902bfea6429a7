#ifndef TOSAREF_ARM_H
#define TOSAREF_ARM_H

/* The C interface of libtosa_reference_generate_lib and libtosa_reference_verify_lib, with the
 * names and the layout that Arm's libraries have. See docs/replacing-arm.md.
 *
 * Both functions print the reason for a false to stderr, and may be called from any thread. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum tosa_datatype_t {
  tosa_datatype_bf16_t = 0,
  tosa_datatype_bool_t = 1,
  tosa_datatype_fp16_t = 2,
  tosa_datatype_fp32_t = 3,
  tosa_datatype_int16_t = 4,
  tosa_datatype_int32_t = 5,
  tosa_datatype_int48_t = 6,
  tosa_datatype_int4_t = 7,
  tosa_datatype_int8_t = 8,
  tosa_datatype_uint16_t = 9,
  tosa_datatype_uint8_t = 10,
  tosa_datatype_shape_t = 11,
  tosa_datatype_fp8e4m3_t = 12,
  tosa_datatype_fp8e5m2_t = 13,
  tosa_datatype_int64_t = 14,
  tosa_datatype_fp6e2m3_t = 15,
  tosa_datatype_fp6e3m2_t = 16,
  tosa_datatype_fp4e2m1_t = 17,
  tosa_datatype_fp8ue8m0_t = 18,
  tosa_datatype_mxint8_t = 19,
  tosa_datatype_fp64_t = 99
};

typedef struct tosa_tensor_t {
  const char* name;
  const int32_t* shape;
  int32_t num_dims;
  enum tosa_datatype_t data_type;
  const uint8_t* data; /* with elements as tosaref_types.h describes them */
  size_t size;         /* not read: the shape decides */
} tosa_tensor_t;

/* Whether the result `imp` is compliant. `config_json` is the object meta.compliance of a
 * descriptor, in which `ref->name` picks the entry. `ref` and `ref_bnd` come from a precise run,
 * and `ref_bnd` may be null if the mode needs no bounds. */
bool tvf_verify_data(const tosa_tensor_t* ref, const tosa_tensor_t* ref_bnd,
                     const tosa_tensor_t* imp, const char* config_json);

/* Fills `size` bytes with a tensor, and then with zeros. `config_json` is the object meta.data_gen
 * of a descriptor. Elements are packed as in a graph file, but those of a shape are int32. */
bool tgd_generate_data(const char* config_json, const char* tensor_name, void* data, size_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
