# Everything comes from the system. scripts/packages.sh has the names of Debian's packages.

find_package(cxxopts REQUIRED)
find_package(FlatBuffers REQUIRED NAMES FlatBuffers Flatbuffers flatbuffers)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)

# Loading the shared C++ library is a third of a small graph's run, so the programs hold their own.
# The unwinder stays shared, because a process must have only one.
# Debian's fmt 9 is shared only, and would load it after all.
if(fmt_VERSION_MAJOR EQUAL 9 AND NOT TOSAREF_SANITIZE)
  add_library(tosaref_fmt STATIC cmake/fmt_instances.cpp)
  target_include_directories(tosaref_fmt SYSTEM PUBLIC
                             $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(tosaref_fmt INTERFACE -static-libstdc++)
else()
  add_library(tosaref_fmt INTERFACE)
  target_link_libraries(tosaref_fmt INTERFACE fmt::fmt)
endif()

# Only Highway's headers are used. Loading its library would add 3 ms to every start.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

if(TOSAREF_BUILD_TESTS)
  find_package(doctest REQUIRED)
  find_package(rapidcheck REQUIRED)
  pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr)
  pkg_check_modules(gmpxx REQUIRED IMPORTED_TARGET gmpxx)
endif()
