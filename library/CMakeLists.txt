# libtosaref.so: the C interface, with everything that it needs inside and hidden.
add_library(tosaref_library SHARED error.cpp model.cpp session.cpp)
add_library(tosaref::tosaref ALIAS tosaref_library)
target_link_libraries(tosaref_library PRIVATE tosaref_reference_model)
target_compile_definitions(tosaref_library PRIVATE TOSAREF_VERSION="${PROJECT_VERSION}")
set(headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(tosaref_library INTERFACE ${headers})
tosaref_export_only(tosaref_library tosaref_)
set_target_properties(tosaref_library PROPERTIES OUTPUT_NAME tosaref EXPORT_NAME tosaref SOVERSION 1)

# Stand-ins for two libraries of Arm's. Each file's name is its soname, as with those.
foreach(name generate verify)
  set(target tosa_reference_${name}_lib)
  add_library(${target} SHARED arm/${name}_lib.cpp error.cpp)
  target_include_directories(${target} INTERFACE ${headers})
  add_library(tosaref::${target} ALIAS ${target})
endforeach()
target_link_libraries(tosa_reference_generate_lib PRIVATE tosaref_conformance)
target_link_libraries(tosa_reference_verify_lib PRIVATE tosaref_verif)
tosaref_export_only(tosa_reference_generate_lib tgd_)
tosaref_export_only(tosa_reference_verify_lib tvf_)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tosaref)
include(CMakePackageConfigHelpers)
# Each release offers all that earlier ones did.
write_basic_package_version_file(tosaref-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS tosaref_library tosa_reference_generate_lib tosa_reference_verify_lib EXPORT tosaref)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT tosaref NAMESPACE tosaref:: FILE tosaref-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tosaref-config-version.cmake DESTINATION ${package_dir})

# The file finds the prefix from its own place, so the installed tree can move.
file(RELATIVE_PATH prefix_from_here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_here ${prefix_from_here})
file(RELATIVE_PATH headers_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tosaref.pc.in tosaref.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tosaref.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
