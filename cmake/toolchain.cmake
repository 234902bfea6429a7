# Compiler settings that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Where the archive has its copy of SLEEF.
if(NOT SKBUILD)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(here $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  list(APPEND CMAKE_INSTALL_RPATH ${here}/${bin_to_lib}/tosaref ${here}/tosaref)
endif()

# A fused multiply-add rounds once where the specification's loops round twice.
add_compile_options(-ffp-contract=off -fno-math-errno)

# conda brings its own libc++, which has what that of an earlier macOS lacks.
if(APPLE AND DEFINED ENV{CONDA_PREFIX})
  add_compile_definitions(_LIBCPP_DISABLE_AVAILABILITY)
endif()

add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:$<IF:$<PLATFORM_ID:Darwin>,-dead_strip,--gc-sections>)
# GCC would move each function's error paths into a second one, with unwinding tables of its own.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-reorder-blocks-and-partition>)

# Sizes are signed here and unsigned in the standard library, so sign conversions are everywhere.
add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TOSAREF_WARNINGS_AS_ERRORS})

if(TOSAREF_SANITIZE)
  add_compile_options(-fsanitize=${TOSAREF_SANITIZERS} -fno-sanitize-recover=all)
  add_compile_definitions(TOSAREF_SANITIZED _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TOSAREF_SANITIZERS})
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

# Most of a small file's time goes into the templates of its headers, so the files of a folder are
# compiled as one. Their private names must therefore differ.
function(tosaref_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TOSAREF_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()

# The library for the current folder, made of every .cpp file in it and named after it.
function(tosaref_add_layer)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "PUBLIC;PRIVATE;EXCLUDE")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  foreach(pattern IN LISTS arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${pattern})
  endforeach()
  add_library(tosaref_${folder} STATIC ${sources})
  target_include_directories(tosaref_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(tosaref_${folder} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  tosaref_compile_by_folder(tosaref_${folder})
endfunction()

# A shared library or module holds all that it needs, and shows only the C names that start so.
# Others in the process bring their own C++ library and FlatBuffers.
function(tosaref_export_only target prefix)
  if(APPLE)
    target_link_options(${target} PRIVATE LINKER:-exported_symbol,_${prefix}*)
  else()
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${prefix}*; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  endif()
endfunction()

# Gives the target a header embedded/NAME.h, in which embedded::NAME lists the files with their text.
function(tosaref_embed target name)
  set(entries "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    cmake_path(GET file STEM stem)
    string(APPEND entries "    {\"${stem}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  list(LENGTH ARGN count)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.h.in
                 ${PROJECT_BINARY_DIR}/generated/embedded/${name}.h @ONLY)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
