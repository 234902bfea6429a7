cmake_minimum_required(VERSION 3.25)
project(tosaref VERSION 0.1.0 LANGUAGES C CXX)

option(TOSAREF_BUILD_TESTS "Build the tests" ON)
option(TOSAREF_WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
option(TOSAREF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

# Each folder may include only from those above it.
add_subdirectory(core)
add_subdirectory(quant)
add_subdirectory(schema)
add_subdirectory(ops)
add_subdirectory(kernels)
add_subdirectory(reference_model)
add_subdirectory(verif)
add_subdirectory(conformance)
add_subdirectory(cli)

add_subdirectory(benchmarks)
add_subdirectory(examples)
if(TOSAREF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
