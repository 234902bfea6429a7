// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)'
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: 'tensor.extract' op incorrect number of indices for extract_element.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// COND_IF: Runs `then_graph` on the input list if the condition is true, and `else_graph` if not. Arguments and
// results bind by position. A subgraph sees nothing else, apart from variables.
// Each operator of the subgraphs keeps its own.
//
// input    input-0 bool[1]: 0
// input    input-1 int32[3, 3]: 0 0 0 0 0 0 0 0 0
// expected result-0 int32[3, 3]: -1 -1 -1 -1 -1 -1 -1 -1 -1
// | test.mlir:3:17: error: 'tensor.extract' op incorrect number of indices for extract_element
// |     %result-0 = tosa.cond_if %input-0 (%input-0-1 = %input-1) : tensor<1xi1> (tensor<3x3xi32>) -> tensor<3x3xi32> {
// |                 ^
// | test.mlir:3:17: note: see current operation: %2 = "tensor.extract"(%arg0) : (tensor<1xi1>) -> i1

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1xi1> {tosa.tensor_name = "input-0"}, %input-1: tensor<3x3xi32> {tosa.tensor_name = "input-1"}) -> (tensor<3x3xi32> {tosa.tensor_name = "result-0"}) {
    %result-0 = tosa.cond_if %input-0 (%input-0-1 = %input-1) : tensor<1xi1> (tensor<3x3xi32>) -> tensor<3x3xi32> {
    ^bb0(%input-0-1: tensor<3x3xi32>):
      %value-1 = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
      %value-2 = tosa.add %input-0-1, %value-1 : (tensor<3x3xi32>, tensor<1x1xi32>) -> tensor<3x3xi32>
      tosa.yield %value-2 : tensor<3x3xi32>
    } else {
    ^bb0(%input-0-2: tensor<3x3xi32>):
      %value-1-3 = "tosa.const"() <{values = dense<-1> : tensor<1x1xi32>}> {tosa.tensor_name = "value-1"} : () -> tensor<1x1xi32>
      %value-2-4 = tosa.add %input-0-2, %value-1-3 {tosa.tensor_name = "value-2"} : (tensor<3x3xi32>, tensor<1x1xi32>) -> tensor<3x3xi32>
      tosa.yield %value-2-4 : tensor<3x3xi32>
    }
    func.return %result-0 : tensor<3x3xi32>
  }
}
