add_executable(make_benchmarks EXCLUDE_FROM_ALL make_benchmarks.cpp)
target_link_libraries(make_benchmarks PRIVATE tosaref_conformance)
add_custom_target(benchmarks DEPENDS make_benchmarks tosa_reference_model tosaref)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(ceilings EXCLUDE_FROM_ALL ceilings.cpp)
  target_link_libraries(ceilings PRIVATE tosaref_kernels)
  add_dependencies(benchmarks ceilings)
endif()
