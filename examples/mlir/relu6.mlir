// A bias, and then two activations that a compiler joins into one.
func.func @main(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %bias = arith.constant dense<[[0.5, -0.5, 1.0, 6.0]]> : tensor<1x4xf32>
  %sum = tosa.add %x, %bias : (tensor<2x4xf32>, tensor<1x4xf32>) -> tensor<2x4xf32>
  %relu = tosa.clamp %sum {min_val = 0.0 : f32, max_val = 100.0 : f32} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  %y = tosa.clamp %relu {min_val = -6.0 : f32, max_val = 6.0 : f32} : (tensor<2x4xf32>) -> tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}
