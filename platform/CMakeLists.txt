tosaref_add_layer(PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
