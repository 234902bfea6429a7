#ifndef TOSAREF_H
#define TOSAREF_H

/* The C interface of tosaref. See docs/c-and-cpp.md.
 *
 * A function that can fail returns null, or an error that the caller frees. Freeing null does
 * nothing. Threads may share a model. Any other handle is for one thread at a time. */

#include <stddef.h>
#include <stdint.h>

#include "tosaref_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct tosaref_error tosaref_error;
typedef struct tosaref_options tosaref_options;
typedef struct tosaref_model tosaref_model;
typedef struct tosaref_tensor tosaref_tensor;
typedef struct tosaref_session tosaref_session;

/* Such as "0.1.0". */
const char* tosaref_version(void);

/* ---- Errors. Their strings live as long as they do. */

void tosaref_error_free(tosaref_error* error);
/* A tosaref_verdict: TOSAREF_VALID for null. */
int32_t tosaref_error_verdict(const tosaref_error* error);
/* All the diagnostics, as the commands print them. */
const char* tosaref_error_text(const tosaref_error* error);
int64_t tosaref_error_diagnostic_count(const tosaref_error* error);
/* One of "verdict", "rule", "found", "expected", "file", "operator", "node", "region", "location",
 * "tensor" and "element". Empty where the diagnostic has no such field. */
const char* tosaref_error_field(const tosaref_error* error, int64_t diagnostic, const char* field);

/* ---- Options, by the names and values of the commands' flags. */

tosaref_error* tosaref_options_new(tosaref_options** options);
void tosaref_options_free(tosaref_options* options);
/* The value is checked when a model is made. */
tosaref_error* tosaref_options_set(tosaref_options* options, const char* name, const char* value);
/* Asks for any tensor of the main region. Those that are asked for replace the graph's outputs. */
tosaref_error* tosaref_options_add_output(tosaref_options* options, const char* tensor_name);

/* ---- A model is a graph that has passed every static check. It keeps a copy of all that it needs.
 * `options` may be null. */

tosaref_error* tosaref_model_load(const char* path, const tosaref_options* options,
                                  tosaref_model** model);
tosaref_error* tosaref_model_parse(const void* bytes, size_t size, const tosaref_options* options,
                                   tosaref_model** model);
/* For a graph that leaves the shape of an input dynamic: a new model in which that input has this
 * shape, in place of any earlier one. It shares the constants. */
tosaref_error* tosaref_model_specialise(const tosaref_model* model, const char* input_name,
                                        const int64_t* sizes, size_t rank,
                                        tosaref_model** specialised);
void tosaref_model_free(tosaref_model* model);

enum tosaref_role { TOSAREF_INPUTS = 0, TOSAREF_OUTPUTS = 1, TOSAREF_VARIABLES = 2 };

int64_t tosaref_model_tensor_count(const tosaref_model* model, int32_t role);
/* A description that lives as long as the model. Null past the end of the list. */
const tosaref_tensor* tosaref_model_tensor(const tosaref_model* model, int32_t role, int64_t index);

const char* tosaref_tensor_name(const tosaref_tensor* tensor);
int32_t tosaref_tensor_dtype(const tosaref_tensor* tensor);
/* These three give -1 for what is dynamic. */
int64_t tosaref_tensor_rank(const tosaref_tensor* tensor);
int64_t tosaref_tensor_dimension(const tosaref_tensor* tensor, int64_t axis);
int64_t tosaref_tensor_element_count(const tosaref_tensor* tensor);
int64_t tosaref_tensor_element_size(const tosaref_tensor* tensor);

/* ---- A session holds inputs, outputs and variables. It may outlive its model.
 *
 * Data is copied, in row-major order. `dtype` and `count`, in elements, must be the tensor's. */

tosaref_error* tosaref_session_new(const tosaref_model* model, tosaref_session** session);
void tosaref_session_free(tosaref_session* session);

/* An input keeps its value until it is set again. */
tosaref_error* tosaref_session_set_input(tosaref_session* session, const char* name, int32_t dtype,
                                         const void* data, size_t count);
/* Outputs stay until the next run. After a failure there are none, and the variables are as they
 * were. */
tosaref_error* tosaref_session_run(tosaref_session* session);
tosaref_error* tosaref_session_get_output(const tosaref_session* session, const char* name,
                                          int32_t dtype, void* data, size_t count);
/* With the option "datapath": how many integer sums of the last run have wrapped or saturated. */
tosaref_error* tosaref_session_get_overflowed_sums(const tosaref_session* session, int64_t* count);

/* For callers without pointers, such as SystemVerilog. `value` is an integer, or a float's bits. */
tosaref_error* tosaref_session_set_input_element(tosaref_session* session, const char* name,
                                                 int64_t offset, int64_t value);
tosaref_error* tosaref_session_get_output_element(const tosaref_session* session, const char* name,
                                                  int64_t offset, int64_t* value);

tosaref_error* tosaref_session_set_variable(tosaref_session* session, const char* name,
                                            int32_t dtype, const void* data, size_t count);
tosaref_error* tosaref_session_get_variable(const tosaref_session* session, const char* name,
                                            int32_t dtype, void* data, size_t count);
/* For callers without pointers, as above. */
tosaref_error* tosaref_session_set_variable_element(tosaref_session* session, const char* name,
                                                    int64_t offset, int64_t value);
tosaref_error* tosaref_session_get_variable_element(const tosaref_session* session,
                                                    const char* name, int64_t offset,
                                                    int64_t* value);
/* Back to what the graph starts them with. */
tosaref_error* tosaref_session_reset_variables(tosaref_session* session);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
