// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_fp level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-runner-22 -e run_test --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_apfloat_wrappers.so.22.1 \
// RUN:   | FileCheck-22 %s --check-prefix=CHECK
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results: NaN for a finite value.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// TRANSPOSE_CONV2D: Each pixel of an NHWC image spreads its kernel over the output, and a bias is added. Input row `iy`
// and kernel row `ky` add to output row `iy * stride + out_pad_top + ky`, and columns likewise. The
// weights have shape [OC, KH, KW, IC]. A negative `out_pad` crops the result.
// Integers are exact. Floats must pass the dot-product check, with a length
// of KH · KW · IC. The bias counts as one more term. Unless `local_bound` is set, every input counts
// as large as the tensor's largest, which allows algorithms such as Winograd's.
//
// input    input-0 fp32[1, 1, 2, 1]: nan 0
// expected result-0 fp32[1, 1, 3, 1]: nan 0 0
// found    result-0 fp32[1, 1, 3, 1]: nan nan 0
//
// 1 of 3 elements fail the DOT_PRODUCT check
//   index                         result                reference         error         bound
//   [0, 0, 1, 0]                     nan                        0           inf  4.701977e-38

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x1x2x1xf32> {tosa.tensor_name = "input-0"}) -> (tensor<1x1x3x1xf32> {tosa.tensor_name = "result-0"}) {
    %value-1 = "tosa.const"() <{values = dense<0.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %value-2 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %value-3 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %value-4 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %result-0 = tosa.transpose_conv2d %input-0, %value-1, %value-2, %value-3, %value-4 {out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>, acc_type = f32, local_bound = false} : (tensor<1x1x2x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
    func.return %result-0 : tensor<1x1x3x1xf32>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<[[[[0x7FC00000], [0.0]]]]> : tensor<1x1x2x1xf32>
    %y0 = func.call @main(%x0) : (tensor<1x1x2x1xf32>) -> (tensor<1x1x3x1xf32>)
    %i0 = arith.constant 0 : index
    %i1 = arith.constant 0 : index
    %i2 = arith.constant 1 : index
    %i3 = arith.constant 0 : index
    %value = tensor.extract %y0[%i0, %i1, %i2, %i3] : tensor<1x1x3x1xf32>
    %value_wide = arith.extf %value : f32 to f64
    vector.print %value_wide : f64
    %value_right = arith.constant 0.00000000000000000e+00 : f64
    %value_bound = arith.constant 4.701977e-38 : f64
    %value_off = arith.subf %value_wide, %value_right : f64
    %value_error = math.absf %value_off : f64
    %value_passes = arith.cmpf ole, %value_error, %value_bound : f64
    vector.print str "passes: "
    vector.print %value_passes : i1
    // CHECK: passes: 1
    return
  }
}
