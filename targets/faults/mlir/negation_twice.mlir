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
// NEGATE: `output_zp - (input1 - input1_zp)`. Only int8 may have zero points other than 0. A float changes its
// sign, a zero too.
// The result is exact.
//
// input    input-0 int16[]: -32768
// expected value-6 int16[]: -32767
// found    value-6 int16[]: -32768
//
// 1 of 1 element fail the EXACT check
//   index                         result                reference         error         bound
//   []                            -32768                   -32767             1             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<i16> {tosa.tensor_name = "input-0"}) -> (tensor<i16> {tosa.tensor_name = "value-6"}) {
    %value-1 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
    %value-2 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
    %value-3 = tosa.negate %input-0, %value-1, %value-2 : (tensor<i16>, tensor<1xi16>, tensor<1xi16>) -> tensor<i16>
    %value-4 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
    %value-5 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
    %value-6 = tosa.negate %value-3, %value-4, %value-5 : (tensor<i16>, tensor<1xi16>, tensor<1xi16>) -> tensor<i16>
    func.return %value-6 : tensor<i16>
  }
  func.func @run_test() {
    %x0 = arith.constant dense<-32768> : tensor<i16>
    %y0 = func.call @main(%x0) : (tensor<i16>) -> (tensor<i16>)
    %value = tensor.extract %y0[] : tensor<i16>
    vector.print %value : i16
    // CHECK: {{^}}-32767{{$}}
    return
  }
}
