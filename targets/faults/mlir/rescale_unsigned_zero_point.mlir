// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_int extensions=dynamic level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' \
// RUN:   | mlir-runner-22 -e run_test --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_apfloat_wrappers.so.22.1 \
// RUN:   | FileCheck-22 %s --check-prefix=CHECK
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// RESCALE: `(input - input_zp) * multiplier / 2^shift + output_zp`, clipped to the output's range. With
// `per_channel`, each position on the last axis has its own multiplier and shift. `input_unsigned` and
// `output_unsigned` say how to read the bits of the elements and of their zero points.
// The result is exact, except with INEXACT_ROUND. That allows an error of 0.5, plus that of three fp32
// roundings in the product and one in the sum.
//
// input    input-0 int16[]: 0
// input    input-1 int32[1]: 1000000000
// input    input-2 int8[1]: 40
// input    input-3 int16[1]: -32768
// input    input-4 int8[1]: 0
// expected result-0 int8[]: -30
// found    result-0 int8[]: 30
//
// 1 of 1 element fail the EXACT check
//   index                         result                reference         error         bound
//   []                                30                      -30            60             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<i16> {tosa.tensor_name = "input-0"}, %input-1: tensor<1xi32> {tosa.tensor_name = "input-1"}, %input-2: tensor<1xi8> {tosa.tensor_name = "input-2"}, %input-3: tensor<1xi16> {tosa.tensor_name = "input-3"}, %input-4: tensor<1xi8> {tosa.tensor_name = "input-4"}) -> (tensor<i8> {tosa.tensor_name = "result-0"}) {
    %result-0 = tosa.rescale %input-0, %input-1, %input-2, %input-3, %input-4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<i16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<i8>
    func.return %result-0 : tensor<i8>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<0> : tensor<i16>
    %x1 = arith.constant dense<1000000000> : tensor<1xi32>
    %x2 = arith.constant dense<40> : tensor<1xi8>
    %x3 = arith.constant dense<-32768> : tensor<1xi16>
    %x4 = arith.constant dense<0> : tensor<1xi8>
    %y0 = func.call @main(%x0, %x1, %x2, %x3, %x4) : (tensor<i16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> (tensor<i8>)
    %value = tensor.extract %y0[] : tensor<i8>
    vector.print %value : i8
    // CHECK: {{^}}-30{{$}}
    return
  }
}
