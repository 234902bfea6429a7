// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: failed to legalize operation 'memref.get_global' that was explicitly marked illegal: %_ = "memref.get_global"() _.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// CONV2D: Convolves an NHWC image with weights of shape [OC, KH, KW, IC], and adds a bias. The kernel is not
// flipped. Output row `oy` and kernel row `ky` meet input row `oy * stride - pad_top + ky * dilation`,
// and columns likewise. `pad` is top, bottom, left, right.
// Integers are exact. Floats must pass the dot-product check, with a length
// of KH · KW · IC. The bias counts as one more term. Unless `local_bound` is set, every input counts
// as large as the tensor's largest, which allows algorithms such as Winograd's.
//
// input    input-0 int8[1, 1, 2, 1]: 0 0
// expected result-0 int32[1, 1, 1, 1]: 0
// | test.mlir:7:17: error: failed to legalize operation 'memref.get_global' that was explicitly marked illegal: %2 = "memref.get_global"() <{name = @__constant_2xi4}> : () -> memref<2xi4>
// |     %result-0 = tosa.conv2d %input-0, %value-1, %value-2, %value-3, %value-4 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i32) local_bound(false) : (tensor<1x1x2x1xi8>, tensor<1x1x2x1xi4>, tensor<1xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x1x1x1xi32>
// |                 ^
// | test.mlir:2:3: note: called from
// |   func.func @main(%input-0: tensor<1x1x2x1xi8> {tosa.tensor_name = "input-0"}) -> (tensor<1x1x1x1xi32> {tosa.tensor_name = "result-0"}) {
// |   ^
// | test.mlir:7:17: note: see current operation: %2 = "memref.get_global"() <{name = @__constant_2xi4}> : () -> memref<2xi4>
// |     %result-0 = tosa.conv2d %input-0, %value-1, %value-2, %value-3, %value-4 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i32) local_bound(false) : (tensor<1x1x2x1xi8>, tensor<1x1x2x1xi4>, tensor<1xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x1x1x1xi32>
// |                 ^
// | test.mlir:7:17: error: 'func.func' op failed to emulate bit width
// |     %result-0 = tosa.conv2d %input-0, %value-1, %value-2, %value-3, %value-4 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i32) local_bound(false) : (tensor<1x1x2x1xi8>, tensor<1x1x2x1xi4>, tensor<1xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x1x1x1xi32>
// |                 ^
// | test.mlir:2:3: note: called from
// |   func.func @main(%input-0: tensor<1x1x2x1xi8> {tosa.tensor_

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x1x2x1xi8> {tosa.tensor_name = "input-0"}) -> (tensor<1x1x1x1xi32> {tosa.tensor_name = "result-0"}) {
    %value-1 = tosa.const values(dense<0> : tensor<1x1x2x1xi4>) : () -> tensor<1x1x2x1xi4>
    %value-2 = tosa.const values(dense<0> : tensor<1xi32>) : () -> tensor<1xi32>
    %value-3 = tosa.const values(dense<1> : tensor<1xi8>) : () -> tensor<1xi8>
    %value-4 = tosa.const values(dense<0> : tensor<1xi4>) : () -> tensor<1xi4>
    %result-0 = tosa.conv2d %input-0, %value-1, %value-2, %value-3, %value-4 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i32) local_bound(false) : (tensor<1x1x2x1xi8>, tensor<1x1x2x1xi4>, tensor<1xi32>, tensor<1xi8>, tensor<1xi4>) -> tensor<1x1x1x1xi32>
    func.return %result-0 : tensor<1x1x1x1xi32>
  }
}
