// Runs examples/edges/graph.tosa on a picture of vertical stripes.

#include <iostream>
#include <tosaref.hpp>

int main(int argc, char** argv) try {
  const auto model = tosaref::Model::load(argc > 1 ? argv[1] : "graph.tosa");
  tosaref::Session session(model);

  std::vector<std::int8_t> picture(model.inputs()[0].element_count);
  for (std::size_t i = 0; i < picture.size(); ++i) picture[i] = i % 8 < 4 ? -100 : 100;
  session.set_input("picture", picture);
  session.run();

  const char* separator = "";
  for (const int score : session.output<std::int8_t>("scores"))
    std::cout << std::exchange(separator, " ") << score;
  std::cout << '\n';
} catch (const tosaref::Error& error) {
  std::cerr << error.what();
  return error.verdict;
}
