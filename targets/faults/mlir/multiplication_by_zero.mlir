// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_fp level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-runner-22 -e run_test --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_apfloat_wrappers.so.22.1 \
// RUN:   | FileCheck-22 %s --check-prefix=CHECK
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results: a finite value for NaN.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// MUL: `input1 * input2`. The inputs have one rank, and an axis of size 1 is repeated to match the other
// input. Products of int8 and int16 are int32. Only int32 inputs may have a `shift` other than 0.
// Integers are exact. A float is within half an ULP of the true result.
//
// input    input-0 fp32[]: nan
// expected result-0 fp32[]: nan
// found    result-0 fp32[]: 0
//
// 1 of 1 element fail the ULP check
//   index                         result                reference         error         bound
//   []                                 0                      nan           inf             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<f32> {tosa.tensor_name = "input-0"}) -> (tensor<f32> {tosa.tensor_name = "result-0"}) {
    %value-0 = "tosa.const"() <{values = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
    %value-2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %result-0 = tosa.mul %value-0, %input-0, %value-2 : (tensor<f32>, tensor<f32>, tensor<1xi8>) -> tensor<f32>
    func.return %result-0 : tensor<f32>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<0x7FC00000> : tensor<f32>
    %y0 = func.call @main(%x0) : (tensor<f32>) -> (tensor<f32>)
    %value = tensor.extract %y0[] : tensor<f32>
    %value_wide = arith.extf %value : f32 to f64
    vector.print %value_wide : f64
    // CHECK: {{^-?}}nan{{$}}
    return
  }
}
