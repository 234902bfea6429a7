tosa.variable @total = dense<[1, 2]> : tensor<2xi32>

func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %before = tosa.variable_read @total : tensor<2xi32>
  %sum = tosa.add %before, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  tosa.variable_write @total, %sum : tensor<2xi32>
  return %sum : tensor<2xi32>
}
