find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# In a domain of its own, our translator of exceptions does not see those of other modules.
nanobind_add_module(_core NB_DOMAIN tosaref STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE tosaref_cli tosaref_analysis)
# Other modules of the process bring their own C++ library and FlatBuffers.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core DESTINATION tosaref ${in_wheel})
install(TARGETS tosaref tosa_verify DESTINATION tosaref/bin ${in_wheel})
install(PROGRAMS ../cli/infer_shapes tosa_reference_model DESTINATION tosaref/bin ${in_wheel})
install(DIRECTORY ../targets/known_failures DESTINATION tosaref/share/tosaref ${in_wheel})
install(FILES _tosaref_command.py DESTINATION . ${in_wheel})
