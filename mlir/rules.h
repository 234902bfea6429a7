// What can be wrong with MLIR text. The rules of TOSA itself are the graph check's.
#pragma once

#include "core/rule.h"
#include "core/shape.h"

namespace tosaref::mlir {

/// For brackets, regions and calls. It leaves room for the 256 levels that TOSA allows.
inline constexpr Index deepest_nesting = 300;

inline constexpr Rule version_is_known{Verdict::not_run, "mlir.version",
                                       "TOSA 1.0 or 1.1: export the network for one of those"};
inline constexpr Rule syntax_valid{Verdict::not_run, "mlir.syntax",
                                   "MLIR in the generic form, or as LLVM 22 or 24 prints it. "
                                   "mlir-opt --mlir-print-op-generic gives the generic form"};
inline constexpr Rule nesting_bounded{Verdict::not_run, "mlir.nesting",
                                      "at most 300 levels of brackets, regions or calls"};
inline constexpr Rule expansion_bounded{Verdict::not_run, "mlir.expansion",
                                        "at most 64 times as many operations, plus a million, once "
                                        "each call or shared region is written out"};
inline constexpr Rule dialect_is_tosa{Verdict::not_run, "mlir.dialect",
                                      "operations of TOSA 1.0 or the 1.1 draft. Lower this one to "
                                      "them, or take the file from before the pass that made it"};
inline constexpr Rule function_chosen{
    Verdict::not_run, "mlir.function",
    "one function with a body: main, the only public one, or the one that --function names"};
inline constexpr Rule symbol_distinct{
    Verdict::not_run, "mlir.symbol",
    "one definition of each name. Split a file of several tests at its // ----- lines"};
inline constexpr Rule weights_present{
    Verdict::not_run, "mlir.weights",
    "a file with its weights. Print it again without --mlir-elide-elementsattrs-if-larger, "
    "--mlir-elide-resource-strings-if-larger or --elide"};
inline constexpr Rule constants_within_limit{
    Verdict::not_run, "mlir.memory",
    "smaller constants, or a higher --max_tensor_size or --max_memory"};
inline constexpr Rule operators_are_current{Verdict::not_run, "mlir.version",
                                            "the operators of TOSA 1.0, as in LLVM 21 or later. "
                                            "Export the network again with a newer converter"};
inline constexpr Rule graph_expressible{
    Verdict::not_run, "mlir.expressible",
    "a graph for which MLIR has a syntax. This one can be written as .tosa or .json"};

inline constexpr Rule well_formed{
    Verdict::error, "mlir.valid",
    "what mlir-opt accepts: each name defined before its use, and types and counts that agree"};
inline constexpr Rule type_is_tosa{Verdict::error, "mlir.type",
                                   "a tensor of one of TOSA's element types, or a !tosa.shape"};
inline constexpr Rule signedness_explicit{
    Verdict::error, "mlir.unsigned",
    "signed operands, since TOSA computes with no others. A RESCALE converts between the two"};

}  // namespace tosaref::mlir
