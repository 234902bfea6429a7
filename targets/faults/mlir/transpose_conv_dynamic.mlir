// RUN: mlir-opt-22 %s '--tosa-attach-target=profiles=pro_fp extensions=dynamic level=8k specification_version=1.0' --tosa-validate=strict-op-spec-alignment -o /dev/null
// RUN: mlir-opt-22 '--pass-pipeline=builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale}),cse,canonicalize)' %s \
// RUN:   | mlir-opt-22 '--pass-pipeline=builtin.module(one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)'
// END.
//
// This graph is valid TOSA, and its result is defined. The device gave an error in its compiler: mlir-opt-_ exited with _.
// Device: mlir (mlir-opt-22 22.1.8, mlir-runner-22 22.1.8)
//
// TRANSPOSE_CONV2D: Each pixel of an NHWC image spreads its kernel over the output, and a bias is added. Input row `iy`
// and kernel row `ky` add to output row `iy * stride + out_pad_top + ky`, and columns likewise. The
// weights have shape [OC, KH, KW, IC]. A negative `out_pad` crops the result.
// Integers are exact. Floats must pass the dot-product check, with a length
// of KH · KW · IC. The bias counts as one more term. Unless `local_bound` is set, every input counts
// as large as the tensor's largest, which allows algorithms such as Winograd's.
//
// input    input-0 fp32[1, 1, 1, 1]: 0
// input    input-1 fp32[1, 1, 1, 1]: 0
// input    input-2 fp32[1]: 0
// input    input-3 fp32[1]: 0
// input    input-4 fp32[1]: 0
// expected result-0 fp32[1, 1, 1, 1]: 0
// | mlir-opt-22 exited with 1

module attributes {tosa.fbs_version = "1.0.2"} {
  func.func @main(%input-0: tensor<1x1x1x1xf32> {tosa.tensor_name = "input-0"}, %input-1: tensor<1x1x1x1xf32> {tosa.tensor_name = "input-1"}, %input-2: tensor<1xf32> {tosa.tensor_name = "input-2"}, %input-3: tensor<1xf32> {tosa.tensor_name = "input-3"}, %input-4: tensor<1xf32> {tosa.tensor_name = "input-4"}) -> (tensor<1x1x1x1xf32> {tosa.tensor_name = "result-0"}) {
    %result-0 = tosa.transpose_conv2d %input-0, %input-1, %input-2, %input-3, %input-4 {out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>, acc_type = f32, local_bound = false} : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
    func.return %result-0 : tensor<1x1x1x1xf32>
  }
}
