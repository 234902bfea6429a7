// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// RUN: iree-run-module --device=local-sync --function=main --module=%t.vmfb \
// RUN:   --input="bf16=3.3895314e+38" \
// RUN:   --expected_output="bf16=0.16210938" \
// RUN:   --expected_bf16_threshold=4.2369142365644193e+37 --expected_rtol=0
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results: an infinity for a finite value.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// COS: The cosine of an angle in radians.
// The error is within (1 + abs(x)) · 2^(-f / 2), where f is the type's fraction bits. Zeros give 1,
// and infinities NaN.
//
// input    value-5 bf16[]: 3.3895314e+38
// expected value-6 bf16[]: 0.16210938
// found    value-6 bf16[]: -inf
//
// 1 of 1 element fail the ABS_ERROR check
//   index                         result                reference         error         bound
//   []                              -inf      0.16205667070301571           inf  4.236914e+37

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%value-5: tensor<bf16> {tosa.tensor_name = "value-5"}) -> (tensor<bf16> {tosa.tensor_name = "value-6"}) {
    %value-6 = tosa.cos %value-5 : (tensor<bf16>) -> tensor<bf16>
    func.return %value-6 : tensor<bf16>
  }
}
