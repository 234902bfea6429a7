// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// RUN: iree-run-module --device=local-sync --function=main --module=%t.vmfb \
// RUN:   --expected_output="f32=-1e-07" \
// RUN:   --expected_f32_threshold=9.76562511413925e-11 --expected_rtol=0
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// SIN: The sine of an angle in radians.
// The error is within 2 · abs(x) · 2^(-f / 2), where f is the type's fraction bits, or π times the
// smallest normal number. Zeros keep their sign, and infinities give NaN.
//
// expected value-1 fp32[]: -1e-07
// found    value-1 fp32[]: -5.7422e-08
//
// 1 of 1 element fail the ABS_ERROR check
//   index                         result                reference         error         bound
//   []                       -5.7422e-08  -1.0000000116860957e-07    4.2578e-08  9.765625e-11

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main() -> (tensor<f32> {tosa.tensor_name = "value-1"}) {
    %value-0 = tosa.const values(dense<-1.0e-07> : tensor<f32>) : () -> tensor<f32>
    %value-1 = tosa.sin %value-0 : (tensor<f32>) -> tensor<f32>
    func.return %value-1 : tensor<f32>
  }
}
