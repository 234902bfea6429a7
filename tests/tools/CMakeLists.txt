# Checks that take too long for every change. docs/testing.md says how to run them.

add_executable(digest EXCLUDE_FROM_ALL digest.cpp)
target_link_libraries(digest PRIVATE tosaref_conformance)

add_executable(describe_operators EXCLUDE_FROM_ALL describe_operators.cpp)
target_link_libraries(describe_operators PRIVATE tosaref_ops tosaref_schema)

add_executable(random_graphs EXCLUDE_FROM_ALL random_graphs.cpp)
target_link_libraries(random_graphs PRIVATE tosaref_conformance)

if(TOSAREF_BUILD_TESTS)
  add_executable(fp32_sweep EXCLUDE_FROM_ALL fp32_sweep.cpp ../support/oracle.cpp)
  target_link_libraries(fp32_sweep PRIVATE tosaref_conformance PkgConfig::mpfr)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  foreach(parser descriptor graph npy)
    add_executable(fuzz_${parser} EXCLUDE_FROM_ALL ../fuzz/${parser}.cpp)
    target_link_libraries(fuzz_${parser} PRIVATE tosaref_conformance)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  endforeach()
  add_executable(fuzz_mlir EXCLUDE_FROM_ALL ../fuzz/mlir.cpp)
  target_link_libraries(fuzz_mlir PRIVATE tosaref_mlir)
  target_link_options(fuzz_mlir PRIVATE -fsanitize=fuzzer)
  target_sources(fuzz_graph PRIVATE ../fuzz/graph_mutator.cpp)
endif()
