file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(fuzz|library|mutants|tools)/")
add_executable(mutant EXCLUDE_FROM_ALL mutants/main.cpp mutants/faults.cpp mutants/freedoms.cpp)
target_link_libraries(mutant PRIVATE tosaref_debug)
target_compile_options(mutant PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(tosaref_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(tosaref_tests PRIVATE tosaref_cli tosaref_analysis tosaref_conformance tosaref_debug tosaref_search tosaref_manual doctest::doctest
                      PkgConfig::mpfr PkgConfig::gmpxx)
target_compile_options(tosaref_tests PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(tosaref_tests dynamic_stitch)
target_precompile_headers(tosaref_tests PRIVATE support/testing.h)
tosaref_compile_by_folder(tosaref_tests)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(tosaref_tests PRIVATE
  TOSAREF_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  TOSAREF_PROGRAM_DIR="$<TARGET_FILE_DIR:tosaref>"
  TOSAREF_LIBRARY="$<TARGET_FILE:tosaref_library>"
  TOSAREF_EXAMPLE_PLUGIN="$<TARGET_FILE:dynamic_stitch>")

# The public C++ names are also those of internal classes, so these tests are a program apart.
add_executable(library_tests EXCLUDE_FROM_ALL library/library_test.cpp library/arm_test.cpp)
target_link_libraries(library_tests PRIVATE tosaref::tosaref tosaref::tosa_reference_generate_lib
                      tosaref::tosa_reference_verify_lib doctest::doctest Threads::Threads)
target_compile_options(library_tests PRIVATE -O0)
target_compile_definitions(library_tests PRIVATE TOSAREF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_custom_target(tests DEPENDS tosaref_tests library_tests tosaref tosa_reference_model tosa_verify dynamic_stitch make_examples
                  mutant refresh_manual faulty_npu)

add_test(NAME "manual: the generated parts are up to date"
         COMMAND refresh_manual ${PROJECT_SOURCE_DIR} --check)

include(${doctest_DIR}/doctest.cmake)
doctest_discover_tests(tosaref_tests)
doctest_discover_tests(library_tests)
