// One dot product of 16 bf16 values, summed in fp32.
func.func @main(%a: tensor<1x1x16xbf16>, %b: tensor<1x16x1xbf16>) -> tensor<1x1x1xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
  %sum = tosa.matmul %a, %b, %zero, %zero
      : (tensor<1x1x16xbf16>, tensor<1x16x1xbf16>, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x1x1xf32>
  return %sum : tensor<1x1x1xf32>
}
