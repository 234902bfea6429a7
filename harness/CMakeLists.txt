tosaref_add_layer(PUBLIC tosaref_verif)
tosaref_embed(tosaref_harness page_frame ${CMAKE_CURRENT_SOURCE_DIR}/page_frame.html)
