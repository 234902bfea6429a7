tosaref_add_layer(PUBLIC Threads::Threads PRIVATE Eigen3::Eigen ${CMAKE_DL_LIBS})
