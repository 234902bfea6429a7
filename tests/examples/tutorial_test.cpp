#include <map>
#include <sstream>

#include "quant/scale.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

std::vector<std::string> lines_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

struct Tutorial : Folder {
  /// Each command must print the lines that follow it, and exit 0 unless it has one of the words.
  /// Returns their number.
  Index follow(const std::string& page, const std::map<std::string_view, int>& exit_codes) const {
    bool is_console = false;
    Index commands = 0;
    std::string output;
    std::size_t position = 0;
    for (const std::string& line :
         lines_of(as_text(map_file(TOSAREF_SOURCE_DIR "/docs/" + page)))) {
      if (line.starts_with("```")) {
        is_console = line == "```console";
      } else if (is_console && line.starts_with("$ ")) {
        const Outcome outcome = run("CHECKOUT='" TOSAREF_SOURCE_DIR "'; " + line.substr(2));
        int wanted = 0;
        for (const auto& [words, code] : exit_codes) wanted = contains(line, words) ? code : wanted;
        REQUIRE_MESSAGE(outcome.exit_code == wanted, line, "\n", outcome.text);
        output = "\n" + outcome.text;
        position = 0;
        ++commands;
      } else if (is_console && line != "...") {
        position = output.find("\n" + line + "\n", position);
        REQUIRE_MESSAGE(position++ != std::string::npos, line, output);
      }
    }
    return commands;
  }

  /// Runs the commands of the page's `sh` blocks as one script, but for those that start otherwise
  /// than ours. Returns their number.
  Index run_blocks(const std::string& page, const std::string& preparation) const {
    std::string script = "set -e\nln -s '" TOSAREF_SOURCE_DIR "/examples' '" TOSAREF_SOURCE_DIR
                         "/include' .\n"
                         "mkdir build; ln -s '" TOSAREF_PROGRAM_DIR "' build/bin\n" +
                         preparation + "\n";
    bool is_shell = false;
    Index commands = 0;
    for (const std::string& line :
         lines_of(as_text(map_file(TOSAREF_SOURCE_DIR "/docs/" + page)))) {
      if (line.starts_with("```")) is_shell = line == "```sh";
      const bool is_ours =
          std::ranges::any_of(std::array{"tosa", "build/bin/", "cc ", "sut="},
                              [&](const char* start) { return line.starts_with(start); });
      if (is_shell && (is_ours || script.ends_with("\\\n"))) script += line + "\n";
      commands += is_shell && is_ours ? 1 : 0;
    }
    write("guide.sh", script);
    const Outcome outcome = run("sh -x guide.sh");
    CHECK_MESSAGE(outcome.exit_code == 0, outcome.text);
    return commands;
  }
};

TEST_CASE_FIXTURE(Tutorial, "guide: installing.md") {
  CHECK(run_blocks("installing.md", "CHECKOUT=.") == 3);
}

TEST_CASE_FIXTURE(Tutorial, "guide: conformance.md") {
  write("device", "#!/bin/sh\nexec tosa_reference_model --test_desc \"$1\" --output_dir \"$2\"\n");
  write("known.json", R"({"tests": {}})");
  CHECK(run_blocks("conformance.md", "chmod +x device") == 8);
}

TEST_CASE_FIXTURE(Tutorial, "guide: custom-operators.md") {
  CHECK(run_blocks("custom-operators.md", "cp -RL examples copy; rm examples; mv copy examples") ==
        2);
}

TEST_CASE_FIXTURE(Tutorial, "guide: testbench.md") {
  CHECK(run_blocks("testbench.md", "cp examples/debugging/* .") == 2);
}

TEST_CASE_FIXTURE(Tutorial, "guide: verifying.md") {
  CHECK(run_blocks("verifying.md",
                   "tosaref generate suite --name exp_fp32_random; mv suite/operators/exp/* t\n"
                   "tosa_reference_model --test_desc t/desc.json --output_dir device") == 2);
}

TEST_CASE_FIXTURE(Tutorial, "tutorial: debugging.md shows what its commands print") {
  CHECK(follow("debugging.md", {{" diff ", 1}, {" conform ", 1}}) > 10);
}

TEST_CASE_FIXTURE(Tutorial, "tutorial: proving.md and stats.md show what their commands print") {
  CHECK(follow("proving.md", {{"--output_dir found", 1}}) == 5);
  CHECK(follow("stats.md", {}) == 2);
}

TEST_CASE_FIXTURE(Tutorial, "tutorial: datapaths.md shows what its commands print") {
  CHECK(follow("datapaths.md", {}) == 5);
}

TEST_CASE_FIXTURE(Tutorial, "tutorial: compilers.md shows what its commands print" *
                                doctest::skip(!std::filesystem::exists("/usr/bin/mlir-opt-22"))) {
  CHECK(follow("compilers.md", {{"run bad.mlir", 2}, {"relu6.mlir wrong.mlir", 1}}) == 9);
}

TEST_CASE_FIXTURE(Folder, "tutorial: the README's diagnostic is the real one") {
  const Outcome outcome = run("ln -s '" TOSAREF_SOURCE_DIR
                              "/examples' . && "
                              "tosa_reference_model --test_desc examples/overflow/desc.json");
  CHECK(outcome.exit_code == 1);
  CHECK_MESSAGE(contains(as_text(map_file(TOSAREF_SOURCE_DIR "/README.md")), outcome.text + "```"),
                outcome.text);
}

TEST_CASE("tutorial: the tables of quantized-arithmetic.md hold") {
  Index rows = 0;
  for (std::string line :
       lines_of(as_text(map_file(TOSAREF_SOURCE_DIR "/docs/quantized-arithmetic.md")))) {
    if (!line.starts_with('|')) continue;
    std::ranges::replace(line, '|', ' ');
    std::istringstream stream(line);
    const Numbers cells{std::istream_iterator<double>(stream), {}};
    const auto whole = [&](Index i) { return static_cast<Int32>(cells[i]); };
    if (cells.size() == 4) {
      CHECK(apply_scale_32(whole(0), {1690499128, 37}, Rounding::SINGLE_ROUND) == whole(2));
      CHECK(apply_scale_32(whole(0), {1690499128, 37}, Rounding::DOUBLE_ROUND) == whole(3));
    } else if (cells.size() == 6) {
      const Scale scale = reciprocal_scale(whole(0));
      CHECK(std::pair(scale.multiplier, scale.shift) == std::pair(whole(1), whole(2)));
      CHECK(apply_scale_32(whole(3), scale, Rounding::SINGLE_ROUND) == whole(5));
    }
    rows += cells.empty() ? 0 : 1;
  }
  CHECK(rows == 8);
}

TEST_CASE_FIXTURE(Folder, "manual: tosaref op prints a page without its links") {
  const Outcome page = run("tosaref op avg_pool2d");
  CHECK(contains(page.text, "AVG_POOL2D.pad_within_kernel"));
  CHECK(contains(page.text, "-> output = int8[1,1,3,1] 1 2 -2"));
  CHECK(!contains(page.text, "]("));
  CHECK(contains(run("tosaref op").text, "Reduction: REDUCE_ALL, REDUCE_ANY"));
  CHECK(run("tosaref op SOFTMAX").exit_code == 3);
}

}  // namespace
}  // namespace tosaref::testing
