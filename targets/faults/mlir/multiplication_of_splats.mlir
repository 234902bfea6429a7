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
// MUL: `input1 * input2`. The inputs have one rank, and an axis of size 1 is repeated to match the other
// input. Products of int8 and int16 are int32. Only int32 inputs may have a `shift` other than 0.
// Integers are exact. A float is within half an ULP of the true result.
//
// expected result-2 int32[]: -1
// found    result-2 int32[]: 255
//
// 1 of 1 element fail the EXACT check
//   index                         result                reference         error         bound
//   []                               255                       -1           256             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main() -> (tensor<i32> {tosa.tensor_name = "result-2"}) {
    %value-8 = "tosa.const"() <{values = dense<1> : tensor<i8>}> : () -> tensor<i8>
    %value-9 = "tosa.const"() <{values = dense<-1> : tensor<i8>}> : () -> tensor<i8>
    %value-10 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %result-2 = tosa.mul %value-8, %value-9, %value-10 : (tensor<i8>, tensor<i8>, tensor<1xi8>) -> tensor<i32>
    func.return %result-2 : tensor<i32>
  }
  func.func @run_test() {
    %y0 = func.call @main() : () -> (tensor<i32>)
    %value = tensor.extract %y0[] : tensor<i32>
    vector.print %value : i32
    // CHECK: {{^}}-1{{$}}
    return
  }
}
