tosaref_add_layer(PUBLIC tosaref_core EXCLUDE "^refresh/")
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/operators/*.md)
tosaref_embed(tosaref_manual manual_pages ${pages})

# Brings the generated parts of docs/operators/ up to date.
file(GLOB sources CONFIGURE_DEPENDS refresh/*.cpp)
add_executable(refresh_manual EXCLUDE_FROM_ALL ${sources})
target_link_libraries(refresh_manual PRIVATE tosaref_conformance)
tosaref_compile_by_folder(refresh_manual)
