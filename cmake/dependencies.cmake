# Everything comes from the system, and all that is missing is named at once.

set(missing_libraries "")
set(missing_packages "")
macro(tosaref_need is_found name debian_package)
  if(NOT ${is_found})
    list(APPEND missing_libraries "${name}")
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(cxxopts QUIET)
tosaref_need(cxxopts_FOUND cxxopts libcxxopts-dev)
find_package(fmt QUIET)
tosaref_need(fmt_FOUND fmt libfmt-dev)
find_package(nlohmann_json QUIET)
tosaref_need(nlohmann_json_FOUND nlohmann_json nlohmann-json3-dev)

find_package(FlatBuffers QUIET NAMES FlatBuffers Flatbuffers flatbuffers)
tosaref_need(FlatBuffers_FOUND FlatBuffers libflatbuffers-dev)
# By its name, because a cross-compiled build needs the host's. It must match the headers, and
# tosa-tools puts another version on the PATH.
if(FlatBuffers_FOUND)
  set(flatbuffers flatbuffers::flatbuffers)
  # Debian's static one goes into a shared library only beside a static C++ library.
  if(NOT TARGET ${flatbuffers} OR (TOSAREF_SANITIZE AND TARGET ${flatbuffers}_shared))
    set(flatbuffers ${flatbuffers}_shared)
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    get_target_property(beside_headers ${flatbuffers} INTERFACE_INCLUDE_DIRECTORIES)
    list(TRANSFORM beside_headers APPEND /../bin)
  endif()
endif()
find_program(FLATC flatc HINTS ${beside_headers})
tosaref_need(FLATC flatc flatbuffers-compiler)

find_package(PkgConfig QUIET)
tosaref_need(PKG_CONFIG_FOUND pkg-config pkg-config)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(sleef QUIET IMPORTED_TARGET sleef)
  pkg_get_variable(highway_headers libhwy includedir)
endif()
tosaref_need(sleef_FOUND SLEEF libsleef-dev)

# Only Highway's headers are used. Loading its library would add 3 ms to every start.
# Without the hint, the system's would come before those of a conda environment.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h HINTS ${highway_headers})
tosaref_need(HIGHWAY_INCLUDE_DIR Highway libhwy-dev)

if(TOSAREF_BUILD_PYTHON)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module
               OPTIONAL_COMPONENTS Development.SABIModule)
  tosaref_need(Python_FOUND "Python's headers" python3-dev)
endif()

if(TOSAREF_BUILD_TESTS)
  find_package(doctest QUIET)
  tosaref_need(doctest_FOUND "doctest (for the tests)" doctest-dev)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(mpfr QUIET IMPORTED_TARGET mpfr)
    pkg_check_modules(gmpxx QUIET IMPORTED_TARGET gmpxx)
  endif()
  tosaref_need(mpfr_FOUND "MPFR (for the tests)" libmpfr-dev)
  tosaref_need(gmpxx_FOUND "GMP (for the tests)" libgmp-dev)
endif()

if(missing_libraries)
  list(JOIN missing_libraries ", " missing_libraries)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "tosaref cannot be built without ${missing_libraries}.\n"
                      "On Debian or Ubuntu:\n  sudo apt-get install ${missing_packages}\n"
                      "Elsewhere, make and activate the conda environment in environment.yml.")
endif()

# Loading the shared C++ library is a third of a small graph's run, so the programs hold their own.
# The unwinder stays shared, because a process must have only one.
# Debian's fmt 9 is shared only, and would load it after all.
if(fmt_VERSION_MAJOR EQUAL 9 AND NOT TOSAREF_SANITIZE AND NOT APPLE)
  add_library(tosaref_fmt STATIC cmake/fmt_instances.cpp)
  target_include_directories(tosaref_fmt SYSTEM PUBLIC
                             $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(tosaref_fmt INTERFACE -static-libstdc++)
else()
  add_library(tosaref_fmt INTERFACE)
  target_link_libraries(tosaref_fmt INTERFACE fmt::fmt)
endif()
