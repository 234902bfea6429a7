// edge_scores.cpp as a program for Arm's IModelRunner would do it.

#include <fstream>
#include <iostream>
#include <tosaref_model_runner.hpp>

int main(int argc, char** argv) {
  std::ifstream file(argc > 1 ? argv[1] : "graph.tosa", std::ios::binary);
  const std::vector<std::uint8_t> graph(std::istreambuf_iterator<char>(file), {});

  TosaReference::IModelRunner runner;
  if (runner.initialize(graph) != GraphStatus::TOSA_VALID) return 1;

  std::vector<std::int32_t> picture(16 * 16);
  for (std::size_t i = 0; i < picture.size(); ++i) picture[i] = i % 8 < 4 ? -100 : 100;
  if (runner.setInput("picture", picture) != 0 || runner.run() != GraphStatus::TOSA_VALID) return 1;

  const char* separator = "";
  for (const std::int32_t score : runner.getOutput<std::int32_t>("scores"))
    std::cout << std::exchange(separator, " ") << score;
  std::cout << '\n';
}
