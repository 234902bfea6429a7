// Usage: refresh_manual SOURCE_DIR [--check]
//
// Rewrites the generated parts of docs/operators/. With --check it names the stale pages, and fails
// if there are any.

#include <map>
#include <sstream>

#include "core/text.h"
#include "manual/refresh/sections.h"
#include "ops/node.h"
#include "ops/signature.h"
#include "schema/files.h"

namespace {

using namespace tosaref;
using namespace tosaref::manual;

constexpr Rule page_complete{Verdict::not_run, "manual.sections",
                             "the sections of the other pages"};

/// From the line after the heading to the next heading.
std::pair<std::size_t, std::size_t> find_section(const std::string& page,
                                                 std::string_view heading) {
  const std::string line = fmt::format("\n## {}\n", heading);
  const std::size_t found = page.find(line);
  if (found == std::string::npos) fail(page_complete, "no section {}", quote(heading));
  const std::size_t start = found + line.size();
  return {start, std::min(page.find("\n## ", start - 1), page.size()) - start};
}

void replace_section(std::string& page, std::string_view heading, const std::string& text) {
  const auto [start, size] = find_section(page, heading);
  page.replace(start, size, "\n" + text);
}

void refresh_example(std::string& page, Op op) {
  constexpr std::string_view fence = "```text\n";
  const std::size_t found = page.find(fence, find_section(page, "Example").first);
  if (found == std::string::npos && is_of(op, Family::custom)) return;
  if (found == std::string::npos) fail(page_complete, "no example");
  const std::size_t start = found + fence.size();
  const std::size_t size = page.find("```", start) - start;
  std::istringstream stream(page.substr(start, size));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::string text;
  for (const std::string& line : worked_example(op, lines)) text += line + "\n";
  page.replace(start, size, text);
}

void refresh_page(std::string& page, Op op, const Path& source) {
  for (const char* written : {"Rounding", "Tolerance", "Common mistakes"})
    find_section(page, written);
  replace_section(page, "Arguments", arguments_section(op));
  replace_section(page, "Types", types_section(op));
  replace_section(page, "Rules", rules_section(op));
  replace_section(page, "Source", fmt::format("[`{0}`](../../{0})\n", source.string()));
  refresh_example(page, op);
}

void refresh_index(std::string& page, const std::map<Op, Path>& sources) {
  std::vector<std::pair<std::string, std::string>> chapters;
  for (const auto& [op, source] : sources) {
    std::string chapter = source.parent_path().filename();
    std::ranges::replace(chapter, '_', ' ');
    chapter[0] = upper_case(chapter)[0];
    auto found = std::ranges::find(chapters, chapter, [](const auto& each) { return each.first; });
    if (found == chapters.end()) found = chapters.emplace(found, chapter, "");
    std::string& links = found->second;
    links += fmt::format("{0}[{1}]({1}.md)", links.empty() ? "" : ", ", op);
  }
  std::string text;
  for (const auto& [chapter, links] : chapters) text += item(fmt::format("{}: {}", chapter, links));
  replace_section(page, "Operators", text);

  text.clear();
  for (const Rule& rule : signature_rules::all()) text += rule_item(rule, std::string(rule.name));
  replace_section(page, "Rules that all operators share", text);
}

std::map<Op, Path> find_sources(const Path& root) {
  std::map<Op, Path> sources;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root / "ops")) {
    const Op op = parse_op(upper_case(entry.path().stem().string()));
    if (op != Op::UNKNOWN && entry.path().extension() == ".cpp")
      sources[op] = entry.path().lexically_relative(root);
  }
  return sources;
}

Index refresh(const Path& root, bool only_checks) {
  Index stale = 0;
  const auto update = [&](std::string_view name, auto change) {
    const Path path = root / "docs" / "operators" / fmt::format("{}.md", name);
    const std::string before(as_text(map_file(path)));
    std::string page = before;
    concerning_file(path, [&] { change(page); });
    if (page == before) return;
    ++stale;
    fmt::print("{} {}\n", only_checks ? "Stale:" : "Rewritten:", path.string());
    if (!only_checks) write_file(path, as_bytes(page));
  };
  const std::map<Op, Path> sources = find_sources(root);
  for (const Op op : all_operators())
    update(to_string(op), [&](std::string& page) { refresh_page(page, op, sources.at(op)); });
  update("README", [&](std::string& page) { refresh_index(page, sources); });
  return stale;
}

}  // namespace

int main(int argc, char** argv) {
  const bool only_checks = argc > 2 && std::string_view(argv[2]) == "--check";
  Index stale = 0;
  const std::vector<Diagnostic> failures =
      outcome_of([&] { stale = refresh(argc > 1 ? argv[1] : ".", only_checks); });
  for (const Diagnostic& each : failures) fmt::print(stderr, "{}", to_string(each));
  return failures.empty() && (stale == 0 || !only_checks) ? 0 : 1;
}
