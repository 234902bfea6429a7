# What the programs share. Each links only the folders that it uses, and so builds without the rest.
tosaref_add_layer(PUBLIC tosaref_reference_model PRIVATE cxxopts::cxxopts EXCLUDE "^tosa")
target_compile_definitions(tosaref_cli PUBLIC TOSAREF_VERSION="${PROJECT_VERSION}")
# With regular expressions, cxxopts takes longer to start than a small graph takes to run.
target_compile_definitions(tosaref_cli PRIVATE CXXOPTS_NO_REGEX)

add_executable(tosa_reference_model tosa_reference_model.cpp)
target_link_libraries(tosa_reference_model PRIVATE tosaref_cli)

add_executable(tosa_verify tosa_verify.cpp)
target_link_libraries(tosa_verify PRIVATE tosaref_cli tosaref_verif)

file(GLOB sources CONFIGURE_DEPENDS tosaref/*.cpp)
add_executable(tosaref ${sources})
target_link_libraries(tosaref PRIVATE tosaref_cli tosaref_analysis tosaref_conformance tosaref_debug tosaref_search tosaref_manual)
tosaref_compile_by_folder(tosaref)

install(TARGETS tosa_reference_model tosa_verify tosaref)
configure_file(infer_shapes ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/infer_shapes COPYONLY)
install(PROGRAMS infer_shapes TYPE BIN)

foreach(program tosaref tosa_reference_model tosa_verify)
  install(FILES completions/tosaref.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES completions/_tosaref DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES completions/tosaref.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
