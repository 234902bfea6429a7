add_library(dynamic_stitch MODULE dynamic_stitch/dynamic_stitch.c)
target_include_directories(dynamic_stitch PRIVATE ${PROJECT_SOURCE_DIR}/include)

# Writes the examples' graphs, inputs and descriptors, which are kept in the repository.
add_executable(make_examples EXCLUDE_FROM_ALL make_examples.cpp)
target_link_libraries(make_examples PRIVATE tosaref_conformance)
