tosaref_add_layer(PUBLIC tosaref_quant)
# The loops are made of small helpers, which GCC's usual limits leave as calls.
target_compile_options(tosaref_ops PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-auto=60;--param=inline-unit-growth=400>")
