# libtosaref.so: the C interface, with everything that it needs inside and hidden.
add_library(tosaref_library SHARED error.cpp model.cpp session.cpp)
add_library(tosaref::tosaref ALIAS tosaref_library)
target_link_libraries(tosaref_library PRIVATE tosaref_reference_model)
target_compile_definitions(tosaref_library PRIVATE TOSAREF_VERSION="${PROJECT_VERSION}")
target_include_directories(tosaref_library INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(tosaref_library PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tosaref_library PROPERTIES OUTPUT_NAME tosaref EXPORT_NAME tosaref SOVERSION 1)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tosaref)
include(CMakePackageConfigHelpers)
# Each release offers all that earlier ones did.
write_basic_package_version_file(tosaref-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS tosaref_library EXPORT tosaref)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT tosaref NAMESPACE tosaref:: FILE tosaref-config.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tosaref-config-version.cmake DESTINATION ${package_dir})
