// RUN: iree-compile %s -o %t.vmfb --iree-input-type=tosa --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=generic
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: maximum iteration count exceeded in fixed point pipeline.
// Device: iree (iree-compile 3.14.0rc20261115)
//
// SCATTER: `values_in` with some rows replaced: row `indices[n, w]` of batch `n` becomes `input[n, w]`. No
// index may repeat within a batch.
// The result is exact.
//
// RESHAPE: The same elements in the same row-major order, under a new shape. No entry of the shape may be -1.
// The result is exact.
//
// expected value-9 int16[2]: 0 0
// | test.mlir:1:1: error: maximum iteration count exceeded in fixed point pipeline
// | module attributes {tosa.fbs_version = "1.0.2"} {
// | ^

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main() -> (tensor<2xi16> {tosa.tensor_name = "value-9"}) {
    %value-4 = tosa.const values(dense<0> : tensor<1x2x1xi16>) : () -> tensor<1x2x1xi16>
    %value-5 = tosa.const values(dense<[[1, 0]]> : tensor<1x2xi32>) : () -> tensor<1x2xi32>
    %value-6 = tosa.const values(dense<0> : tensor<1x2x1xi16>) : () -> tensor<1x2x1xi16>
    %value-7 = tosa.scatter %value-4, %value-5, %value-6 : (tensor<1x2x1xi16>, tensor<1x2xi32>, tensor<1x2x1xi16>) -> tensor<1x2x1xi16>
    %value-8 = tosa.const_shape values(dense<2> : tensor<1xindex>) : () -> !tosa.shape<1>
    %value-9 = tosa.reshape %value-7, %value-8 : (tensor<1x2x1xi16>, !tosa.shape<1>) -> tensor<2xi16>
    func.return %value-9 : tensor<2xi16>
  }
}
