tosaref_add_layer(PUBLIC tosaref_harness)
tosaref_embed(tosaref_analysis analysis_page ${CMAKE_CURRENT_SOURCE_DIR}/report/page.html)
