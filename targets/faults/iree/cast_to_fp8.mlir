// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// RUN: iree-run-module --device=local-sync --function=main --module=%t.vmfb \
// RUN:   --input="f32=-0.015136719" \
// RUN:   --expected_output="f8E4M3FN=-0.015625"
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// CAST: Each element in another type. Any integer but 0 becomes true, and true becomes 1. It applies no zero
// point, and no scale but that of a block-scaled type. The 1.1
// draft's `input_unsigned` extends an integer with zeros first, so that an int8 −1 is 255. The output is
// still signed.
// Integer results are exact. From an integer to a float, the result is within half an ULP. Between
// floats, it may also be rounded towards zero.
//
// input    input-0 fp32[]: -0.015136719
// expected result-0 fp8e4m3[]: -0.015625
// found    result-0 fp8e4m3[]: -0
//
// 1 of 1 element fail the ULP check
//   index                         result                reference         error         bound
//   []                                -0           -0.01513671875    0.01513672   0.001953125

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<f32> {tosa.tensor_name = "input-0"}) -> (tensor<f8E4M3FN> {tosa.tensor_name = "result-0"}) {
    %result-0 = tosa.cast %input-0 input_unsigned(false) : (tensor<f32>) -> tensor<f8E4M3FN>
    func.return %result-0 : tensor<f8E4M3FN>
  }
}
