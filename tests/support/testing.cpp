#include "tests/support/testing.h"

#include <fmt/ranges.h>
#include <sys/wait.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "reference_model/run/plugin.h"
#include "schema/tensor/npy.h"

namespace tosaref::testing {

bool Exactly::operator==(const Exactly& other) const {
  return std::ranges::equal(numbers, other.numbers, [](double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  });
}

doctest::String toString(const Exactly& values) {
  return fmt::format("{}", values.numbers).c_str();
}

std::vector<Tensor> run(const Graph& graph, const std::vector<Tensor>& inputs, Options options) {
  return Session(Model(graph, std::move(options))).run(inputs);
}

Exactly apply(Op op, const std::vector<Tensor>& inputs, const TensorType& output,
              const Attributes& attributes) {
  RegionBuilder main;
  std::vector<ValueId> ids;
  ids.reserve(inputs.size());
  for (const Tensor& input : inputs) ids.push_back(main.constant(input));
  main.output(main.add(op, ids, output, attributes));
  return run(graph_of(main), {}, {.engine = Engine::check}).front();
}

std::string rules_broken_by(const std::function<void()>& work) {
  std::string rules;
  for (const Diagnostic& each : attempt(work)) rules += (rules.empty() ? "" : " ") + each.rule;
  return rules;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

Index trials() {
  const char* given = std::getenv("TOSAREF_TRIALS");
  return given == nullptr ? 1 : std::stoll(given);
}

Options with_plugin(Options options) {
  static const auto plugin = std::make_shared<Plugin>(Path(TOSAREF_EXAMPLE_PLUGIN));
  options.plugin = plugin;
  return options;
}

void Folder::write(const Path& name, std::string_view text) const {
  write_file(path / name, as_bytes(text));
}

void Folder::write(const Path& name, const Tensor& tensor) const {
  OutputFiles files;
  add_npy(files, path / name, tensor);
  files.commit();
}

std::string Folder::read(const Path& name) const {
  return std::string(as_text(map_file(path / name)));
}

Exactly Folder::read(const Path& name, const TensorType& type) const {
  return read_npy(path / name, type);
}

Folder::Outcome Folder::run(const std::string& command) const {
  const std::string line = fmt::format("cd '{}' && PATH='{}':$PATH && ({}) 2>&1", path.string(),
                                       TOSAREF_PROGRAM_DIR, command);
  std::FILE* pipe =
      popen(line.c_str(), "r");  // NOLINT(bugprone-command-processor): as a user would
  REQUIRE(pipe != nullptr);
  std::string text;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) text += static_cast<char>(letter);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, text};
}

}  // namespace tosaref::testing
