// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// RUN: iree-run-module --device=local-sync --function=main --module=%t.vmfb \
// RUN:   --expected_output="f16=-0" \
// RUN:   --equality_mode=exact
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results: the other zero.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// SIN: The sine of an angle in radians.
// The error is within 2 · abs(x) · 2^(-f / 2), where f is the type's fraction bits, or π times the
// smallest normal number. Zeros keep their sign, and infinities give NaN.
//
// expected value-13 fp16[]: -0
// found    value-13 fp16[]: 0
//
// 1 of 1 element fail the zero and infinity check
//   index                         result                reference         error         bound
//   []                                 0                       -0             0             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main() -> (tensor<f16> {tosa.tensor_name = "value-13"}) {
    %value-12 = tosa.const values(dense<-0.0> : tensor<f16>) : () -> tensor<f16>
    %value-13 = tosa.sin %value-12 : (tensor<f16>) -> tensor<f16>
    func.return %value-13 : tensor<f16>
  }
}
