# `cpack --preset release` leaves a .deb and a .tar.gz in build/packages.

# The .deb depends on Debian's SLEEF. The archive carries a copy, and so runs wherever it is unpacked.
list(GET sleef_LINK_LIBRARIES 0 sleef_library)
file(REAL_PATH ${sleef_library} sleef_library)
cmake_path(GET sleef_library FILENAME sleef_name)
string(REGEX REPLACE "(\\.[0-9]+)(\\.[0-9]+)+" "\\1" sleef_soname ${sleef_name})
install(FILES ${sleef_library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/tosaref RENAME ${sleef_soname}
        COMPONENT bundled EXCLUDE_FROM_ALL)
file(CONFIGURE OUTPUT each_package.cmake CONTENT [[
# The two libraries with Arm's names have no version in their sonames, and CPack would warn of it.
set(CMAKE_SUPPRESS_DEVELOPER_WARNINGS ON CACHE INTERNAL "")
if(CPACK_GENERATOR STREQUAL TGZ)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "@PROJECT_BINARY_DIR@;tosaref;bundled;/")
endif()
]] @ONLY)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/each_package.cmake)

string(TOLOWER tosaref-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DESCRIPTION
    "It runs graphs of the Tensor Operator Set Architecture, and tests compilers\nand devices against its specification.")
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The tosaref project")
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-numpy) # for the adapters
include(CPack)
