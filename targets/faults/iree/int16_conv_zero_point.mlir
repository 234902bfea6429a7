// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: 'arith.muli' op requires the same type for all operands and results.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// CONV2D: Convolves an NHWC image with weights of shape [OC, KH, KW, IC], and adds a bias. The kernel is not
// flipped. Output row `oy` and kernel row `ky` meet input row `oy * stride - pad_top + ky * dilation`,
// and columns likewise. `pad` is top, bottom, left, right.
// Integers are exact. Floats must pass the dot-product check, with a length
// of KH · KW · IC. The bias counts as one more term. Unless `local_bound` is set, every input counts
// as large as the tensor's largest, which allows algorithms such as Winograd's.
//
// expected value-5 int48[1, 1, 1, 1]: 0
// | test.mlir:8:16: error: 'arith.muli' op requires the same type for all operands and results
// |     %value-5 = tosa.conv2d %value-0, %value-1, %value-2, %value-3, %value-4 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i48) local_bound(false) : (tensor<1x1x1x1xi16>, tensor<1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1xi48>
// |                ^
// | test.mlir:2:3: note: called from
// |   func.func @main() -> (tensor<1x1x1x1xi48> {tosa.tensor_name = "value-5"}) {
// |   ^
// | test.mlir:8:16: note: see current operation: %20 = "arith.muli"(%arg1, %1) <{overflowFlags = #arith.overflow<none>}> : (i64, i32) -> i64
// |     %value-5 = tosa.conv2d %value-0, %value-1, %value-2, %value-3, %value-4 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i48) local_bound(false) : (tensor<1x1x1x1xi16>, tensor<1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1xi48>
// |                ^

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main() -> (tensor<1x1x1x1xi48> {tosa.tensor_name = "value-5"}) {
    %value-0 = tosa.const values(dense<0> : tensor<1x1x1x1xi16>) : () -> tensor<1x1x1x1xi16>
    %value-1 = tosa.const values(dense<0> : tensor<1x1x1x1xi8>) : () -> tensor<1x1x1x1xi8>
    %value-2 = tosa.const values(dense<0> : tensor<1xi48>) : () -> tensor<1xi48>
    %value-3 = tosa.const values(dense<0> : tensor<1xi16>) : () -> tensor<1xi16>
    %value-4 = tosa.const values(dense<-1> : tensor<1xi8>) : () -> tensor<1xi8>
    %value-5 = tosa.conv2d %value-0, %value-1, %value-2, %value-3, %value-4 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i48) local_bound(false) : (tensor<1x1x1x1xi16>, tensor<1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1xi48>
    func.return %value-5 : tensor<1x1x1x1xi48>
  }
}
