# A project of its own, which uses an installed tosaref. See docs/c-and-cpp.md.
cmake_minimum_required(VERSION 3.16)
project(edge_scores LANGUAGES C CXX)

find_package(tosaref 0.1 REQUIRED)

add_executable(edge_scores_c edge_scores.c)
target_link_libraries(edge_scores_c PRIVATE tosaref::tosaref)

add_executable(edge_scores_cpp edge_scores.cpp)
target_compile_features(edge_scores_cpp PRIVATE cxx_std_17)
target_link_libraries(edge_scores_cpp PRIVATE tosaref::tosaref)

add_executable(edge_scores_runner edge_scores_runner.cpp)
target_compile_features(edge_scores_runner PRIVATE cxx_std_17)
target_link_libraries(edge_scores_runner PRIVATE tosaref::tosaref)
