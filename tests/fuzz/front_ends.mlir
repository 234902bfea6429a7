// What front ends write, and our own writer does not.
!q = !quant.uniform<u8<0:255>:f32:0, {0.5:3, 0.25}>
#place = loc(callsite("f"("net.py":1:2) at unknown))
module @net attributes {note = affine_map<(a) -> (a)>} {
  tosa.variable @v : tensor<2xi8>
  func.func private @twice(%x: tensor<?x2xf32>) -> tensor<?xf32> {
    %s = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %0 = tosa.reshape %x, %s : (tensor<?x2xf32>, !tosa.shape<1>) -> tensor<?xf32> loc(#place)
    return %0 : tensor<?xf32>
  }
  func.func @main(%c: tensor<i1>, %u: tensor<2x!q>) -> tensor<?xf32> attributes {tf.entry_function = {inputs = "c,u", outputs = "y"}} {
    %w = arith.constant dense_resource<w> : tensor<1x2xf32>
    %m = tosa.const values(dense<tensor<2xmxi8> : [1 : i8, 2 : i8]>) : () -> tensor<2xmxi8>
    %d = tensor.cast %w : tensor<1x2xf32> to tensor<?x2xf32>
    %r = tosa.cond_if %c : tensor<i1> -> tensor<?xf32> {
      %0 = func.call @twice(%d) : (tensor<?x2xf32>) -> tensor<?xf32>
      tosa.yield %0 : tensor<?xf32>
    } else {
      %0 = tosa.cast %u : (tensor<2x!q>) -> tensor<?xf32>
      tosa.yield %0 : tensor<?xf32>
    }
    return %r : tensor<?xf32>
  }
}
{-# dialect_resources: { builtin: { w: "0x040000000000803F000020C0" } } #-}
