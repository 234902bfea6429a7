add_library(dynamic_stitch MODULE dynamic_stitch/dynamic_stitch.c)
target_include_directories(dynamic_stitch PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_executable(faulty_npu debugging/faulty_npu.cpp)
target_link_libraries(faulty_npu PRIVATE tosaref_reference_model)

# So that the linters know how to read them. Users build them against an installed tosaref.
foreach(file edge_scores.c edge_scores.cpp edge_scores_runner.cpp)
  string(MAKE_C_IDENTIFIER ${file} program)
  add_executable(${program} EXCLUDE_FROM_ALL c_and_cpp/${file})
  target_link_libraries(${program} PRIVATE tosaref::tosaref)
endforeach()

# Writes the examples' graphs, inputs and descriptors, which are kept in the repository.
add_executable(make_examples EXCLUDE_FROM_ALL make_examples.cpp)
target_link_libraries(make_examples PRIVATE tosaref_conformance)
