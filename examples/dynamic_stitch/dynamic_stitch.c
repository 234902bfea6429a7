/* DynamicStitch, as a plug-in for the CUSTOM operator.
 *
 * The inputs are N int32 tensors of indices, then N tensors of data. Each index names the row of
 * the output that receives the matching slice of data:
 *
 *     output[indices[n][i, ..., j], ...] = data[n][i, ..., j, ...]
 *
 * Where an index repeats, the last one wins. A row that no index names stays zero. */

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <tosaref_plugin.h>

typedef struct tosaref_custom_call Call;
typedef struct tosaref_operand Operand;

__attribute__((format(printf, 3, 4))) static int refuse(const Call* call, int verdict,
                                                        const char* format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(call->message, call->message_size, format, values);
  va_end(values);
  return verdict;
}

/* `unit` times the sizes of the axes from `first` on, or -1 if that overflows. */
static int64_t product_from(const Operand* operand, int64_t first, int64_t unit) {
  for (int64_t axis = first; axis < operand->rank; ++axis) {
    if (__builtin_mul_overflow(unit, operand->shape[axis], &unit)) return -1;
  }
  return unit;
}

/* Whether the data's shape is that of the indices followed by that of one row of the output. */
static bool shapes_agree(const Operand* indices, const Operand* data, const Operand* output) {
  if (data->rank != indices->rank + output->rank - 1) return false;
  for (int64_t axis = 0; axis < data->rank; ++axis) {
    const int64_t wanted =
        axis < indices->rank ? indices->shape[axis] : output->shape[axis - indices->rank + 1];
    if (data->shape[axis] != wanted) return false;
  }
  return true;
}

static int check(const Call* call) {
  if (call->input_count == 0 || call->input_count % 2 != 0 || call->output_count != 1) {
    return refuse(call, TOSAREF_ERROR,
                  "%" PRId64 " inputs and %" PRId64
                  " outputs; it takes N lists of indices and N of data, and gives one tensor",
                  call->input_count, call->output_count);
  }
  const Operand* output = call->outputs;
  if (output->rank == 0) return refuse(call, TOSAREF_ERROR, "an output of rank 0 has no rows");
  if (product_from(output, 0, output->element_size) < 0) {
    return refuse(call, TOSAREF_ERROR, "the output's size overflows 64 bits");
  }

  const int64_t count = call->input_count / 2;
  for (int64_t n = 0; n < count; ++n) {
    const Operand* indices = &call->inputs[n];
    const Operand* data = &call->inputs[count + n];
    const char* fault = NULL;
    if (indices->dtype != TOSAREF_INT32) {
      fault = "the indices are not int32";
    } else if (data->dtype != output->dtype) {
      fault = "the data's type is not the output's";
    } else if (!shapes_agree(indices, data, output)) {
      fault = "the data's shape is not that of the indices followed by that of an output row";
    } else if (product_from(data, 0, data->element_size) < 0) {
      fault = "the data's size overflows 64 bits";
    }
    if (fault != NULL) return refuse(call, TOSAREF_ERROR, "in pair %" PRId64 ", %s", n, fault);
  }
  return TOSAREF_VALID;
}

static int run(const Call* call) {
  const Operand* output = call->outputs;
  const int64_t row_bytes = product_from(output, 1, output->element_size);
  const int64_t count = call->input_count / 2;
  for (int64_t n = 0; n < count; ++n) {
    const int32_t* indices = call->inputs[n].data;
    const int64_t index_count = product_from(&call->inputs[n], 0, 1);
    const char* data = call->inputs[count + n].data;
    for (int64_t i = 0; i < index_count; ++i) {
      if (indices[i] < 0 || indices[i] >= output->shape[0]) {
        return refuse(call, TOSAREF_UNPREDICTABLE,
                      "index %" PRId64 " of list %" PRId64 " is %" PRId32
                      ", and the output has %" PRId64 " rows",
                      i, n, indices[i], output->shape[0]);
      }
      memcpy((char*)output->data + indices[i] * row_bytes, data + i * row_bytes, (size_t)row_bytes);
    }
  }
  return TOSAREF_VALID;
}

const struct tosaref_plugin* tosaref_get_plugin(void) {
  static const struct tosaref_custom_operator operators[] = {
      {"tosaref.example", "DynamicStitch", check, run},
  };
  static const struct tosaref_plugin plugin = {TOSAREF_PLUGIN_VERSION, 1, operators};
  return &plugin;
}
