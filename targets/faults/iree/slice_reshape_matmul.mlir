// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: expected rank to be smaller or equal to the other rank.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// SLICE: The block of the input that begins at `start` and has the shape `size`. There is no stride.
// The result is exact.
//
// RESHAPE: The same elements in the same row-major order, under a new shape. No entry of the shape may be -1.
// The result is exact.
//
// MATMUL: N matrix products: [N, H, C] by [N, C, W] gives [N, H, W]. There is no bias. In the 1.1
// draft, any number of batch axes, or none, take the place of N. They align at the right
// and broadcast, as in numpy.
// Integers are exact. Floats must pass the dot-product check, with a length
// of C.
//
// input    value-32 fp16[2]: 0 0
// input    value-44 fp16[1, 1, 1]: 0
// expected value-47 fp16[1, 1, 1]: 0
// | test.mlir:7:17: error: expected rank to be smaller or equal to the other rank.
// |     %value-37 = tosa.reshape %value-35, %value-36 : (tensor<1xf16>, !tosa.shape<3>) -> tensor<1x1x1xf16>
// |                 ^
// | test.mlir:2:3: note: called from
// |   func.func @main(%value-32: tensor<2xf16> {tosa.tensor_name = "value-32"}, %value-44: tensor<1x1x1xf16> {tosa.tensor_name = "value-44"}) -> (tensor<1x1x1xf16> {tosa.tensor_name = "value-47"}) {
// |   ^
// | test.mlir:7:17: note: see current operation: %5 = "tensor.extract_slice"(%2) <{operandSegmentSizes = array<i32: 1, 0, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 1>, static_strides = array<i64: 1>}> : (tensor<2xf16>) -> tensor<1x1x1xf16>
// |     %value-37 = tosa.reshape %value-35, %value-36 : (tensor<1xf16>, !tosa.shape<3>) -> tensor<1x1x1xf16>
// |                 ^

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%value-32: tensor<2xf16> {tosa.tensor_name = "value-32"}, %value-44: tensor<1x1x1xf16> {tosa.tensor_name = "value-44"}) -> (tensor<1x1x1xf16> {tosa.tensor_name = "value-47"}) {
    %value-33 = tosa.const_shape values(dense<0> : tensor<1xindex>) : () -> !tosa.shape<1>
    %value-34 = tosa.const_shape values(dense<1> : tensor<1xindex>) : () -> !tosa.shape<1>
    %value-35 = tosa.slice %value-32, %value-33, %value-34 : (tensor<2xf16>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf16>
    %value-36 = tosa.const_shape values(dense<1> : tensor<3xindex>) : () -> !tosa.shape<3>
    %value-37 = tosa.reshape %value-35, %value-36 : (tensor<1xf16>, !tosa.shape<3>) -> tensor<1x1x1xf16>
    %value-45 = tosa.const values(dense<0.0> : tensor<1xf16>) : () -> tensor<1xf16>
    %value-46 = tosa.const values(dense<0.0> : tensor<1xf16>) : () -> tensor<1xf16>
    %value-47 = tosa.matmul %value-37, %value-44, %value-45, %value-46 : (tensor<1x1x1xf16>, tensor<1x1x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1xf16>
    func.return %value-47 : tensor<1x1x1xf16>
  }
}
