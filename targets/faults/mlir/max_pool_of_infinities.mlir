// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_fp level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-runner-22 -e run_test --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_apfloat_wrappers.so.22.1 \
// RUN:   | FileCheck-22 %s --check-prefix=CHECK
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results: a finite value for an infinity.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// MAX_POOL2D: The largest element of each window of an NHWC image. Padding takes no part. `pad` is top, bottom,
// left, right. `nan_mode` PROPAGATE gives NaN if any operand is NaN. IGNORE passes over NaNs, and
// gives NaN only if there is nothing else.
// The result is exact.
//
// input    input-0 fp16[1, 1, 1, 1]: -inf
// expected result-0 fp16[1, 2, 1, 1]: -inf -inf
// found    result-0 fp16[1, 2, 1, 1]: -65504 -65504
//
// 2 of 2 elements fail the EXACT check
//   index                         result                reference         error         bound
//   [0, 0, 0, 0]                  -65504                     -inf           inf             0
//   [0, 1, 0, 0]                  -65504                     -inf           inf             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x1x1x1xf16> {tosa.tensor_name = "input-0"}) -> (tensor<1x2x1x1xf16> {tosa.tensor_name = "result-0"}) {
    %result-0 = tosa.max_pool2d %input-0 {kernel = array<i64: 2, 2>, stride = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 0>} : (tensor<1x1x1x1xf16>) -> tensor<1x2x1x1xf16>
    func.return %result-0 : tensor<1x2x1x1xf16>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<0xFC00> : tensor<1x1x1x1xf16>
    %y0 = func.call @main(%x0) : (tensor<1x1x1x1xf16>) -> (tensor<1x2x1x1xf16>)
    %i0 = arith.constant 0 : index
    %i1 = arith.constant 0 : index
    %i2 = arith.constant 0 : index
    %i3 = arith.constant 0 : index
    %value = tensor.extract %y0[%i0, %i1, %i2, %i3] : tensor<1x2x1x1xf16>
    %value_wide = arith.extf %value : f16 to f64
    vector.print %value_wide : f64
    // CHECK: {{^}}-inf{{$}}
    return
  }
}
