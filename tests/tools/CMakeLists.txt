# Checks that take too long for every change. docs/testing.md says how to run them.

add_executable(digest EXCLUDE_FROM_ALL digest.cpp)
target_link_libraries(digest PRIVATE tosaref_conformance)

if(TOSAREF_BUILD_TESTS)
  add_executable(fp32_sweep EXCLUDE_FROM_ALL fp32_sweep.cpp ../support/oracle.cpp)
  target_link_libraries(fp32_sweep PRIVATE tosaref_conformance PkgConfig::mpfr)
endif()
