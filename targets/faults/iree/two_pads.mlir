// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: 'linalg.generic' op write affecting operations on global resources are restricted to workgroup distributed contexts.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// ARITHMETIC_RIGHT_SHIFT: `input1` divided by 2 to the power of `input2`, with its sign. The inputs have one rank, and an axis
// of size 1 is repeated to match the other input.
// The result is exact.
//
// PAD: The input inside a border of `pad_const`. `padding` has a pair, before and after, for each axis.
// The result is exact.
//
// input    input-0 int16[1]: 0
// input    input-1 int16[2]: 0 0
// expected value-8 int16[4]: 0 0 0 1
// | test.mlir:3:16: error: 'linalg.generic' op write affecting operations on global resources are restricted to workgroup distributed contexts.
// |     %value-2 = tosa.arithmetic_right_shift %input-0, %input-1 round(false) : (tensor<1xi16>, tensor<2xi16>) -> tensor<2xi16>
// |                ^
// | test.mlir:2:3: note: called from
// |   func.func @main(%input-0: tensor<1xi16> {tosa.tensor_name = "input-0"}, %input-1: tensor<2xi16> {tosa.tensor_name = "input-1"}) -> (tensor<4xi16> {tosa.tensor_name = "value-8"}) {
// |   ^
// | test.mlir:3:16: note: see current operation:
// | "linalg.generic"(%12, %2) <{indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = [#linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 1>}> ({
// | ^bb0(%arg7: i16, %arg8: i16):
// |   "linalg.yield"(%arg7) : (i16) -> ()
// | }) : (memref<2xi16, strided<[1]>, #hal.descriptor_type<storage_buffer>>, memref<2xi16, #hal.descriptor_type<storage_buffer>>) -> ()
// |     %value-2 = tosa.arithmetic_right_shift %input-0, %input-1 round(false) : (tensor<1xi16>, tensor<2xi16>) -> tensor<2xi16>
// |                ^
// | test.mlir:3:16: error: 'func.func' op failed on workgroup distribution verification
// |     %value-2 = tosa.arithmetic_right_shift %input-0, %input-1 round(false) : (tensor<1xi16>, tensor<2xi16>) -> tensor<2xi16>
// |                ^
// | test.mlir:2:3: note: called from
// |   func.func @main(%input-0: tensor<1xi16> {tosa.tensor_name = "input-0"}, %input-1: tensor<2xi16> {tosa.tensor_name = "input-1"}) -> (tensor<4xi16> {tosa.tens

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1xi16> {tosa.tensor_name = "input-0"}, %input-1: tensor<2xi16> {tosa.tensor_name = "input-1"}) -> (tensor<4xi16> {tosa.tensor_name = "value-8"}) {
    %value-2 = tosa.arithmetic_right_shift %input-0, %input-1 round(false) : (tensor<1xi16>, tensor<2xi16>) -> tensor<2xi16>
    %value-3 = tosa.const_shape values(dense<[0, 1]> : tensor<2xindex>) : () -> !tosa.shape<2>
    %value-4 = tosa.const values(dense<0> : tensor<1xi16>) : () -> tensor<1xi16>
    %value-5 = tosa.pad %value-2, %value-3, %value-4 : (tensor<2xi16>, !tosa.shape<2>, tensor<1xi16>) -> tensor<3xi16>
    %value-6 = tosa.const_shape values(dense<[0, 1]> : tensor<2xindex>) : () -> !tosa.shape<2>
    %value-7 = tosa.const values(dense<1> : tensor<1xi16>) : () -> tensor<1xi16>
    %value-8 = tosa.pad %value-5, %value-6, %value-7 : (tensor<3xi16>, !tosa.shape<2>, tensor<1xi16>) -> tensor<4xi16>
    func.return %value-8 : tensor<4xi16>
  }
}
