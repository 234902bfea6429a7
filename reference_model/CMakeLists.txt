tosaref_add_layer(PUBLIC tosaref_ops tosaref_kernels tosaref_schema PRIVATE ${CMAKE_DL_LIBS})
