// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_fp level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-runner-22 -e run_test --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_apfloat_wrappers.so.22.1 \
// RUN:   | FileCheck-22 %s --check-prefix=CHECK
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// ARGMAX: The position of the largest element along `axis`. That axis is removed. Of equal elements, the first
// wins. With `nan_mode` PROPAGATE a NaN is above every number, and with IGNORE it is below.
// The result is exact.
//
// input    input-0 fp32[2]: nan -inf
// expected result-0 int32[]: 1
// found    result-0 int32[]: 0
//
// 1 of 1 element fail the EXACT check
//   index                         result                reference         error         bound
//   []                                 0                        1             1             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<2xf32> {tosa.tensor_name = "input-0"}) -> (tensor<i32> {tosa.tensor_name = "result-0"}) {
    %result-0 = tosa.argmax %input-0 {axis = 0 : i32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<i32>
    func.return %result-0 : tensor<i32>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<[0x7FC00000, 0xFF800000]> : tensor<2xf32>
    %y0 = func.call @main(%x0) : (tensor<2xf32>) -> (tensor<i32>)
    %value = tensor.extract %y0[] : tensor<i32>
    vector.print %value : i32
    // CHECK: {{^}}1{{$}}
    return
  }
}
