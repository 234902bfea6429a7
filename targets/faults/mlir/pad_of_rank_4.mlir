// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_fp level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)'
// END.
//
// This graph is valid TOSA, and its result is defined. The device refused the graph in its verifier: 'tosa.pad' op failed shape type level check: '!tosa.shape_' exceeds MAX_RANK.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// PAD: The input inside a border of `pad_const`. `padding` has a pair, before and after, for each axis.
// The result is exact.
//
// input    input-0 fp16[1, 1, 1, 1]: 0
// expected result-0 fp16[1, 1, 1, 1]: 0
// | test.mlir:5:17: error: 'tosa.pad' op failed shape type level check: '!tosa.shape<8>' exceeds MAX_RANK
// |     %result-0 = tosa.pad %input-0, %value-1, %value-2 : (tensor<1x1x1x1xf16>, !tosa.shape<8>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
// |                 ^
// | test.mlir:5:17: note: see current operation: %2 = "tosa.pad"(%arg0, %0, %1) : (tensor<1x1x1x1xf16>, !tosa.shape<8>, tensor<1xf16>) -> tensor<1x1x1x1xf16>

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x1x1x1xf16> {tosa.tensor_name = "input-0"}) -> (tensor<1x1x1x1xf16> {tosa.tensor_name = "result-0"}) {
    %value-1 = "tosa.const_shape"() <{values = dense<0> : tensor<8xindex>}> : () -> !tosa.shape<8>
    %value-2 = "tosa.const"() <{values = dense<0.0> : tensor<1xf16>}> : () -> tensor<1xf16>
    %result-0 = tosa.pad %input-0, %value-1, %value-2 : (tensor<1x1x1x1xf16>, !tosa.shape<8>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
    func.return %result-0 : tensor<1x1x1x1xf16>
  }
}
