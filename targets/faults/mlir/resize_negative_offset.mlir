// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_int level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-runner-22 -e run_test --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_apfloat_wrappers.so.22.1 \
// RUN:   | FileCheck-22 %s --check-prefix=CHECK
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results.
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
// input    input-0 int8[1, 2, 1, 1]: 0 1
// expected result-0 int32[1, 4, 1, 1]: 0 0 1 2
// found    result-0 int32[1, 4, 1, 1]: -1 0 1 2
//
// 1 of 4 elements fail the EXACT check
//   index                         result                reference         error         bound
//   [0, 0, 0, 0]                      -1                        0             1             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x2x1x1xi8> {tosa.tensor_name = "input-0"}) -> (tensor<1x4x1x1xi32> {tosa.tensor_name = "result-0"}) {
    %value-1 = "tosa.const_shape"() <{values = dense<[2, 1, 1, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
    %value-2 = "tosa.const_shape"() <{values = dense<[-1, 0]> : tensor<2xindex>}> : () -> !tosa.shape<2>
    %value-3 = "tosa.const_shape"() <{values = dense<0> : tensor<2xindex>}> : () -> !tosa.shape<2>
    %result-0 = tosa.resize %input-0, %value-1, %value-2, %value-3 {mode = BILINEAR} : (tensor<1x2x1x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x1x1xi32>
    func.return %result-0 : tensor<1x4x1x1xi32>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<[[[[0]], [[1]]]]> : tensor<1x2x1x1xi8>
    %y0 = func.call @main(%x0) : (tensor<1x2x1x1xi8>) -> (tensor<1x4x1x1xi32>)
    %i0 = arith.constant 0 : index
    %i1 = arith.constant 0 : index
    %i2 = arith.constant 0 : index
    %i3 = arith.constant 0 : index
    %value = tensor.extract %y0[%i0, %i1, %i2, %i3] : tensor<1x4x1x1xi32>
    vector.print %value : i32
    // CHECK: {{^}}0{{$}}
    return
  }
}
