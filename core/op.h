#pragma once

#include <cstdint>
#include <string_view>

// The operators, in the order in which the file format numbers them.
// clang-format off
#define TOSAREF_OPERATORS(X)                                                                       \
  X(ARGMAX) X(AVG_POOL2D) X(CONV2D) X(CONV3D) X(DEPTHWISE_CONV2D) X(FFT2D) X(MATMUL) X(MAX_POOL2D) \
  X(RFFT2D) X(TRANSPOSE_CONV2D)                                                                    \
  X(CLAMP) X(ERF) X(SIGMOID) X(TANH)                                                               \
  X(ADD) X(ARITHMETIC_RIGHT_SHIFT) X(BITWISE_AND) X(BITWISE_OR) X(BITWISE_XOR) X(INTDIV)           \
  X(LOGICAL_AND) X(LOGICAL_LEFT_SHIFT) X(LOGICAL_RIGHT_SHIFT) X(LOGICAL_OR) X(LOGICAL_XOR)         \
  X(MAXIMUM) X(MINIMUM) X(MUL) X(POW) X(SUB) X(TABLE)                                              \
  X(ABS) X(BITWISE_NOT) X(CEIL) X(CLZ) X(COS) X(EXP) X(FLOOR) X(LOG) X(LOGICAL_NOT) X(NEGATE)      \
  X(RECIPROCAL) X(RSQRT) X(SIN)                                                                    \
  X(SELECT)                                                                                        \
  X(EQUAL) X(GREATER) X(GREATER_EQUAL)                                                             \
  X(REDUCE_ALL) X(REDUCE_ANY) X(REDUCE_MAX) X(REDUCE_MIN) X(REDUCE_PRODUCT) X(REDUCE_SUM)          \
  X(CONCAT) X(PAD) X(RESHAPE) X(REVERSE) X(SLICE) X(TILE) X(TRANSPOSE)                             \
  X(GATHER) X(SCATTER)                                                                             \
  X(RESIZE)                                                                                        \
  X(CAST) X(RESCALE)                                                                               \
  X(CONST) X(IDENTITY)                                                                             \
  X(CUSTOM)                                                                                        \
  X(COND_IF) X(WHILE_LOOP)                                                                         \
  X(VARIABLE) X(VARIABLE_WRITE) X(VARIABLE_READ)                                                   \
  X(CONST_SHAPE)                                                                                   \
  X(MATMUL_T_BLOCK_SCALED) X(CAST_FROM_BLOCK_SCALED) X(CAST_TO_BLOCK_SCALED) X(DIM)                \
  X(CONCAT_SHAPE) X(ADD_SHAPE) X(SUB_SHAPE) X(MUL_SHAPE) X(SLICE_SHAPE) X(EXP2_SHAPE)              \
  X(LOG2_CEIL_SHAPE) X(LOG2_FLOOR_SHAPE) X(MAX_SHAPE) X(MIN_SHAPE) X(MOD_SHAPE) X(DIV_CEIL_SHAPE)  \
  X(DIV_FLOOR_SHAPE) X(ASSERT_EQUAL_SHAPE) X(CONV2D_BLOCK_SCALED) X(MAX_POOL2D_ADAPTIVE)           \
  X(AVG_POOL2D_ADAPTIVE) X(RESHAPE_BLOCK_SCALED) X(ROW_GATHER_BLOCK_SCALED) X(ROW_GATHER)          \
  X(MATMUL_T) X(ARGMIN)
// clang-format on

namespace tosaref {

enum class Op : std::uint32_t {
  UNKNOWN,
#define TOSAREF_ENUMERATOR(NAME) NAME,
  TOSAREF_OPERATORS(TOSAREF_ENUMERATOR)
#undef TOSAREF_ENUMERATOR
};

std::string_view to_string(Op op);

/// UNKNOWN if no operator has the name.
Op parse_op(std::string_view name);

}  // namespace tosaref
