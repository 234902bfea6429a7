// What a release wrote still opens, and what it offered is still there. The folder beside this file
// is named after the commit that wrote its files. They never change.

#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using Json = nlohmann::json;

/// A copy of the release's files.
class Release : public Folder {
 public:
  Release() {
    std::filesystem::copy(TOSAREF_SOURCE_DIR "/tests/release/b69dde6", path,
                          std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] Json json(const Path& name) const { return Json::parse(read(name)); }

  [[nodiscard]] std::vector<std::string> lines(const Path& name) const {
    std::vector<std::string> all;
    std::istringstream text(read(name));
    for (std::string line; std::getline(text, line);) all.push_back(line);
    REQUIRE(!all.empty());
    return all;
  }
};

/// A later file may add keys. Those in `varying` keep only their JSON type.
void check_kept(const Json& released, const Json& today, const std::string& varying = "") {
  const Json leaves = released.flatten();
  for (const auto& [pointer, value] : leaves.items()) {
    INFO(pointer);
    const Json::json_pointer place(pointer);
    REQUIRE(today.contains(place));
    if (std::regex_search(pointer, std::regex("/(" + varying + ")$"))) {
      CHECK(today[place].type() == released[place].type());
    } else {
      CHECK(today[place] == released[place]);
    }
  }
}

constexpr const char* device =
    " --sut 'tosa_reference_model --test_desc {desc} --output_dir {output_dir}'";

TEST_CASE_FIXTURE(Release, "release: its suite passes, with the bits that it stored") {
  for (const std::string flags : {"", " --bit_exact"}) {
    const Outcome outcome = run("tosaref conform suite" + flags);
    CHECK(outcome.exit_code == 0);
    CHECK_MESSAGE(contains(outcome.text, "8 passed, 0 failed\n"), outcome.text);
  }
}

TEST_CASE_FIXTURE(Release, "release: its shards merge, with each other and with one of today") {
  CHECK(run("tosaref merge shard1 shard2 --report_dir both").exit_code == 0);
  CHECK(json("both/results.json")["passed"] == 8);
  CHECK(run(std::string("tosaref conform suite --shard 2/2 --report_dir new") + device).exit_code ==
        0);
  // Its last test is an unpredictable one, which version 2 counts apart from the passes.
  Json released = json("shard2/results.json");
  released["passed"] = 3;
  released["tests"][3]["status"] = "unpredictable";
  check_kept(released, json("new/results.json"), "seconds|version");
  CHECK(contains(run("tosaref merge new --compare_with shard2 --report_dir same").text,
                 "New failures: 0\nNew passes: 0\n"));
  CHECK(run("tosaref merge shard1 new --report_dir mixed").exit_code == 0);
}

TEST_CASE_FIXTURE(Release, "release: its unfinished journal resumes") {
  const Outcome outcome =
      run(std::string("tosaref conform suite --resume --report_dir unfinished") + device);
  CHECK(outcome.exit_code == 0);
  CHECK_MESSAGE(contains(outcome.text, "Kept from the earlier run: 3 passed"), outcome.text);
  CHECK(contains(outcome.text, "7 passed, 0 failed, 1 unpredictable\n"));
}

TEST_CASE_FIXTURE(Release, "release: its dump is read by diff, and replaced by an equal one") {
  const Outcome outcome = run("tosaref diff net/desc.json dump");
  CHECK_MESSAGE(contains(outcome.text, "3 tensors compared: 3 equal"), outcome.text);
  const Json index = json("dump/index.json");
  const std::string tensor = read("dump/conv1_sum.npy");
  CHECK(run("tosa_reference_model --test_desc net/desc.json --dump_dir dump "
            "--dump_name conv1,features")
            .exit_code == 0);
  check_kept(index, json("dump/index.json"));
  CHECK(read("dump/conv1_sum.npy") == tensor);
}

TEST_CASE_FIXTURE(Release, "release: its map gives its diff") {
  const Outcome outcome = run("tosaref diff net/desc.json device --map map.json --json");
  CHECK(outcome.exit_code == 1);
  check_kept(json("diff.json"), Json::parse(outcome.text), "details|version");
}

TEST_CASE_FIXTURE(Release,
                  "release: a reader of its report, bench result or hex file reads today's") {
  CHECK(run("tosa_reference_model --test_desc overflow/desc.json --report new.json").exit_code ==
        1);
  check_kept(json("report.json"), json("new.json"), "found|expected");

  Json bench = json("bench.json");
  bench["operators"] = {bench["operators"].front()};  // the rows and their order depend on speed
  check_kept(bench, Json::parse(run("tosaref bench net/desc.json --json --runs 3").text),
             "median_ms|min_ms|instruction_set|name|steps|ms");

  CHECK(run("tosaref hex edges/desc.json --output_dir new --per_line 4").exit_code == 0);
  for (const std::string name : {"picture.hex", "scores.hex"})
    CHECK(read("new/" + name) == read("hex/" + name));
}

TEST_CASE_FIXTURE(Release, "release: each of its commands has each of its flags") {
  for (const std::string& line : lines("flags.txt")) {
    const std::string command = line.substr(0, line.find(':'));
    const std::string help = run(command + " --help").text;
    std::istringstream flags(line.substr(command.size() + 1));
    for (std::string flag; flags >> flag;)
      CHECK_MESSAGE(std::regex_search(help, std::regex("\n +(-., )?" + flag + "[ ,\n]")), command,
                    " ", flag);
  }
}

TEST_CASE_FIXTURE(Release, "release: the C library has each of its symbols and constants") {
  const std::string exported = run("nm -D --defined-only '" TOSAREF_LIBRARY "'").text;
  for (const std::string& symbol : lines("c_symbols.txt"))
    CHECK_MESSAGE(contains(exported, " " + symbol + "\n"), symbol);
  const std::string headers = run("cat '" TOSAREF_SOURCE_DIR "'/include/*.h").text;
  for (const std::string& constant : lines("c_constants.txt"))
    CHECK_MESSAGE(std::regex_search(headers, std::regex(constant + "\\b")), constant);
}

}  // namespace
}  // namespace tosaref::testing
