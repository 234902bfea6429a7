tosaref_add_layer(PUBLIC tosaref_quant EXCLUDE "^simd/")

# A sanitizer turns on Highway's assertions, which need its library.
if(TOSAREF_SANITIZE)
  find_library(HIGHWAY_LIBRARY hwy REQUIRED)
  target_link_libraries(tosaref_kernels PRIVATE ${HIGHWAY_LIBRARY})
endif()

# simd/ is compiled once for each instruction set, into a namespace of that name. A set beyond the
# baseline is always optimised, so that no inline function is left for baseline code to link against.
set(optimisation -O2)
if(CMAKE_CXX_FLAGS MATCHES "-O3")
  set(optimisation -O3)
elseif(TOSAREF_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # With these checks in every unrolled loop, one file takes minutes to compile.
  set(optimisation -O1 -fno-sanitize=alignment,fuzzer-no-link,null,object-size,pointer-overflow
                   -fno-sanitize-address-use-after-scope)
endif()
file(GLOB_RECURSE all_routines CONFIGURE_DEPENDS simd/*.cpp)
# A set that only adds integer dot products to another takes the rest from that one.
set(integer_products simd/products/finisher.cpp simd/products/integer_products.cpp)
function(tosaref_add_instruction_set name sources)
  add_library(tosaref_simd_${name} OBJECT ${${sources}})
  target_include_directories(tosaref_simd_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(tosaref_simd_${name} SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(tosaref_simd_${name} PRIVATE TOSAREF_TARGET=${name}
                             HWY_COMPILE_ONLY_STATIC HWY_DISABLE_PCLMUL_AES HWY_BROKEN_EMU128=0)
  # Without flags of its own a set is baseline code. Under a sanitizer it is the slowest to optimise.
  if(TOSAREF_SANITIZE AND NOT ARGN)
    list(FILTER optimisation EXCLUDE REGEX "^-O")
  endif()
  target_compile_options(tosaref_simd_${name} PRIVATE ${optimisation} -fno-strict-aliasing ${ARGN})
  target_sources(tosaref_kernels PRIVATE $<TARGET_OBJECTS:tosaref_simd_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mfma -mf16c -mbmi -mbmi2)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl)
  tosaref_add_instruction_set(portable all_routines)
  tosaref_add_instruction_set(avx2 all_routines ${avx2_flags})
  tosaref_add_instruction_set(avxvnni integer_products ${avx2_flags} -mavxvnni)
  tosaref_add_instruction_set(avx512bw all_routines ${avx512_flags})
  tosaref_add_instruction_set(avx512 integer_products ${avx512_flags} -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway marks its functions as needing +crypto. None that is used here emits such an instruction.
  tosaref_add_instruction_set(portable all_routines -march=armv8-a+crypto)
  tosaref_add_instruction_set(dotprod integer_products -march=armv8.2-a+dotprod+crypto)
else()
  tosaref_add_instruction_set(portable all_routines)
endif()
