// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_int extensions=int16 level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)'
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: 'arith.muli' op requires the same type for all operands and results.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// RESIZE: Samples an NHWC image on another grid. Output position `o` lies at input position `(o * denominator
// + offset) / numerator`. `scale` is the numerator and the denominator for y, and then for x. `border`
// moves the end of the grid, and so sets the output's size. A neighbour outside the image is replaced
// by the one at the edge.
// Integers are exact. A float's error is within 0.6% of the input's largest magnitude, or 20
// units of it, whichever is more. NEAREST is exact in fp8, and a
// block-scaled result is judged as that of a CAST.
//
// input    value-13 int16[1, 1, 1, 1]: 0
// expected value-17 int48[1, 1, 1, 1]: 0
// | test.mlir:6:17: error: 'arith.muli' op requires the same type for all operands and results
// |     %value-17 = tosa.resize %value-13, %value-14, %value-15, %value-16 {mode = BILINEAR} : (tensor<1x1x1x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x1x1xi48>
// |                 ^
// | test.mlir:6:17: note: see current operation: %8 = "arith.muli"(%6, %7) <{overflowFlags = #arith.overflow<none>}> : (i48, i32) -> i48

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%value-13: tensor<1x1x1x1xi16> {tosa.tensor_name = "value-13"}) -> (tensor<1x1x1x1xi48> {tosa.tensor_name = "value-17"}) {
    %value-14 = "tosa.const_shape"() <{values = dense<1> : tensor<4xindex>}> : () -> !tosa.shape<4>
    %value-15 = "tosa.const_shape"() <{values = dense<0> : tensor<2xindex>}> : () -> !tosa.shape<2>
    %value-16 = "tosa.const_shape"() <{values = dense<0> : tensor<2xindex>}> : () -> !tosa.shape<2>
    %value-17 = tosa.resize %value-13, %value-14, %value-15, %value-16 {mode = BILINEAR} : (tensor<1x1x1x1xi16>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x1x1xi48>
    func.return %value-17 : tensor<1x1x1x1xi48>
  }
}
