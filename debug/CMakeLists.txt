tosaref_add_layer(PUBLIC tosaref_harness)
tosaref_embed(tosaref_debug diff_page ${CMAKE_CURRENT_SOURCE_DIR}/diff/page.html)
