# Everything comes from the system. scripts/packages.sh has the names of Debian's packages.

find_package(cxxopts REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(FlatBuffers REQUIRED NAMES FlatBuffers Flatbuffers flatbuffers)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)

# Only Highway's headers are used. Loading its library would add 3 ms to every start.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

if(TOSAREF_BUILD_TESTS)
  find_package(doctest REQUIRED)
  find_package(rapidcheck REQUIRED)
  pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr)
endif()
