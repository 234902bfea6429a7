// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_fp extensions=fft level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-runner-22 -e run_test --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_apfloat_wrappers.so.22.1 \
// RUN:   | FileCheck-22 %s --check-prefix=CHECK
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// RFFT2D: The forward FFT2D of N real images. It gives columns 0 to W / 2, since symmetry fixes
// the rest.
// The dot-product check, with a length of H · W. Unless
// `local_bound` is set, every input counts as large as the largest.
//
// input    input-0 fp32[1, 1, 2]: 0 1
// expected result-0 fp32[1, 1, 2]: 1 -1
// expected result-1 fp32[1, 1, 2]: 0 0
// found    result-0 fp32[1, 1, 2]: 1 -1
// found    result-1 fp32[1, 1, 2]: 0 8.742278e-08
//
// 1 of 2 elements fail the DOT_PRODUCT check
//   index                         result                reference         error         bound
//   [0, 0, 1]               8.742278e-08                        0  8.742278e-08  2.919785e-23

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x1x2xf32> {tosa.tensor_name = "input-0"}) -> (tensor<1x1x2xf32> {tosa.tensor_name = "result-0"}, tensor<1x1x2xf32> {tosa.tensor_name = "result-1"}) {
    %result-0, %result-1 = tosa.rfft2d %input-0 {local_bound = false} : (tensor<1x1x2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>)
    func.return %result-0, %result-1 : tensor<1x1x2xf32>, tensor<1x1x2xf32>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<[[[0.0, 1.0]]]> : tensor<1x1x2xf32>
    %y0, %y1 = func.call @main(%x0) : (tensor<1x1x2xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>)
    %i0 = arith.constant 0 : index
    %i1 = arith.constant 0 : index
    %i2 = arith.constant 1 : index
    %value = tensor.extract %y1[%i0, %i1, %i2] : tensor<1x1x2xf32>
    %value_wide = arith.extf %value : f32 to f64
    vector.print %value_wide : f64
    %value_right = arith.constant 0.00000000000000000e+00 : f64
    %value_bound = arith.constant 2.919785e-23 : f64
    %value_off = arith.subf %value_wide, %value_right : f64
    %value_error = math.absf %value_off : f64
    %value_passes = arith.cmpf ole, %value_error, %value_bound : f64
    vector.print str "passes: "
    vector.print %value_passes : i1
    // CHECK: passes: 1
    return
  }
}
