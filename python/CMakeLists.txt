execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# In a domain of its own, our translator of exceptions does not see those of other modules.
nanobind_add_module(_core NB_DOMAIN tosaref STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE tosaref_cli tosaref_analysis)
tosaref_export_only(_core PyInit_)

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core DESTINATION tosaref ${in_wheel})
install(TARGETS tosaref tosa_verify DESTINATION tosaref/bin ${in_wheel})
install(PROGRAMS ../cli/infer_shapes tosa_reference_model DESTINATION tosaref/bin ${in_wheel})
install(DIRECTORY ../targets/known_failures DESTINATION tosaref/share/tosaref ${in_wheel})
install(FILES _tosaref_command.py DESTINATION . ${in_wheel})
