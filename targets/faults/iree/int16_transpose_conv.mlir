// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: 'tosa.reshape' op illegal: operation operand/result data types did not align with any profile or extension, got (_,_), did you mean (_,_)? Otherwise, please ref.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// TRANSPOSE_CONV2D: Each pixel of an NHWC image spreads its kernel over the output, and a bias is added. Input row `iy`
// and kernel row `ky` add to output row `iy * stride + out_pad_top + ky`, and columns likewise. The
// weights have shape [OC, KH, KW, IC]. A negative `out_pad` crops the result.
// Integers are exact. Floats must pass the dot-product check, with a length
// of KH · KW · IC. The bias counts as one more term. Unless `local_bound` is set, every input counts
// as large as the tensor's largest, which allows algorithms such as Winograd's.
//
// input    input-0 int16[1, 1, 1, 1]: 0
// expected value-5 int48[1, 1, 1, 1]: 0
// | test.mlir:7:16: error: 'tosa.reshape' op illegal: operation operand/result data types did not align with any profile or extension, got (i48,i48), did you mean (i1,i1)? Otherwise, please refer to the 'supported data types' for 'tosa.reshape' in the specification.
// |     %value-5 = tosa.transpose_conv2d %input-0, %value-1, %value-2, %value-3, %value-4 out_pad([0, 0, 0, 0]) stride([2, 1]) acc_type(i48) local_bound(false) : (tensor<1x1x1x1xi16>, tensor<1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1xi48>
// |                ^
// | test.mlir:7:16: note: see current operation: %15 = "tosa.reshape"(%14, %2) : (tensor<1x1x1x2xi48>, !tosa.shape<4>) -> tensor<1x2x1x1xi48>
// | test.mlir:7:16: error: 'tosa.slice' op illegal: operation operand/result data types did not align with any profile or extension, got (i48,i48), did you mean (i1,i1)? Otherwise, please refer to the 'supported data types' for 'tosa.slice' in the specification.
// |     %value-5 = tosa.transpose_conv2d %input-0, %value-1, %value-2, %value-3, %value-4 out_pad([0, 0, 0, 0]) stride([2, 1]) acc_type(i48) local_bound(false) : (tensor<1x1x1x1xi16>, tensor<1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1xi48>
// |                ^
// | test.mlir:7:16: note: see current operation: %16 = "tosa.slice"(%15, %1, %0) : (tensor<1x2x1x1xi48>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x1x1x1xi48>

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x1x1x1xi16> {tosa.tensor_name = "input-0"}) -> (tensor<1x1x1x1xi48> {tosa.tensor_name = "value-5"}) {
    %value-1 = tosa.const values(dense<0> : tensor<1x1x1x1xi8>) : () -> tensor<1x1x1x1xi8>
    %value-2 = tosa.const values(dense<0> : tensor<1xi48>) : () -> tensor<1xi48>
    %value-3 = tosa.const values(dense<0> : tensor<1xi16>) : () -> tensor<1xi16>
    %value-4 = tosa.const values(dense<0> : tensor<1xi8>) : () -> tensor<1xi8>
    %value-5 = tosa.transpose_conv2d %input-0, %value-1, %value-2, %value-3, %value-4 out_pad([0, 0, 0, 0]) stride([2, 1]) acc_type(i48) local_bound(false) : (tensor<1x1x1x1xi16>, tensor<1x1x1x1xi8>, tensor<1xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x1x1x1xi48>
    func.return %value-5 : tensor<1x1x1x1xi48>
  }
}
