tosaref_add_layer(PUBLIC tosaref_debug tosaref_manual PRIVATE cxxopts::cxxopts EXCLUDE "^main/")
target_compile_definitions(tosaref_cli PUBLIC TOSAREF_VERSION="${PROJECT_VERSION}")
# With regular expressions, cxxopts takes longer to start than a small graph takes to run.
target_compile_definitions(tosaref_cli PRIVATE CXXOPTS_NO_REGEX)

foreach(program tosa_reference_model tosa_verify tosaref)
  add_executable(${program} main/${program}.cpp)
  target_link_libraries(${program} PRIVATE tosaref_cli)
  install(TARGETS ${program})
endforeach()

configure_file(main/infer_shapes ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/infer_shapes COPYONLY)
install(PROGRAMS main/infer_shapes TYPE BIN)
