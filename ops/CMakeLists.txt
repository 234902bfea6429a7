tosaref_add_layer(PUBLIC tosaref_quant PRIVATE Eigen3::Eigen)
target_precompile_headers(tosaref_ops PRIVATE precompiled.h)
