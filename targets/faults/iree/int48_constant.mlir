// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// RUN: iree-run-module --device=local-sync --function=main --module=%t.vmfb \
// RUN:   --input="1x1x1x1x1xi16=0" \
// RUN:   --expected_output="1x1x1x1x1xi64=-1"
// END.
//
// This graph is valid TOSA, and its result is defined. The device gives wrong results.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// CONV3D: Convolves an NDHWC volume with weights of shape [OC, KD, KH, KW, IC], and adds a bias. Each of the
// three axes works as in CONV2D. `pad` has a pair, before and after, for depth, height
// and width.
// Integers are exact. Floats must pass the dot-product check, with a length
// of KD · KH · KW · IC. The bias counts as one more term. Unless `local_bound` is set, every input
// counts as large as the tensor's largest, which allows algorithms such as Winograd's.
//
// input    value-11 int16[1, 1, 1, 1, 1]: 0
// expected value-16 int48[1, 1, 1, 1, 1]: -1
// found    value-16 int48[1, 1, 1, 1, 1]: 140737488355327
//
// 1 of 1 element fail the EXACT check
//   index                         result                reference         error         bound
//   [0, 0, 0, 0, 0]      140737488355327                       -1  1.407375e+14             0

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%value-11: tensor<1x1x1x1x1xi16> {tosa.tensor_name = "value-11"}) -> (tensor<1x1x1x1x1xi48> {tosa.tensor_name = "value-16"}) {
    %value-12 = tosa.const values(dense<0> : tensor<1x1x1x1x1xi8>) : () -> tensor<1x1x1x1x1xi8>
    %value-13 = tosa.const values(dense<-1> : tensor<1xi48>) : () -> tensor<1xi48>
    %value-14 = tosa.const values(dense<0> : tensor<1xi16>) : () -> tensor<1xi16>
    %value-15 = tosa.const values(dense<0> : tensor<1xi8>) : () -> tensor<1xi8>
    %value-16 = tosa.conv3d %value-11, %value-12, %value-13, %value-14, %value-15 pad([0, 0, 0, 0, 0, 0]) stride([1, 1, 1]) dilation([1, 1, 1]) acc_type(i48) local_bound(false) : (tensor<1x1x1x1x1xi16>, tensor<1x1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1x1xi48>
    func.return %value-16 : tensor<1x1x1x1x1xi48>
  }
}
