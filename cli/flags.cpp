#include "cli/flags.h"

#include <cxxopts.hpp>
#include <map>

#include "cli/suggestion.h"

namespace tosaref::cli {
namespace {

bool is_truth(const std::string& word) {
  return word == "0" || word == "1" || word == "true" || word == "false";
}

std::string long_name(const Flag& flag) {
  return "--" + flag.names.substr(flag.names.find(',') + 1);
}

/// One thing has one flag in all commands. Where a command has a name of its own for it, it takes
/// both.
Words aliases_of(const Flag& flag) {
  static const std::map<std::string, Words> common_names{
      {"report_dir", {"--output_dir"}}, {"ofm_name", {"--tensor"}}, {"tensor", {"--ofm_name"}},
      {"random", {"--count"}},          {"runs", {"--count"}},      {"threads", {"-j", "--jobs"}},
      {"j,jobs", {"--threads"}}};
  const auto found = common_names.find(flag.names);
  return found == common_names.end() ? Words{} : found->second;
}

using KnownFlags = std::map<std::string, const Flag*>;

/// By each way to type one.
KnownFlags known_flags(const std::vector<FlagGroup>& groups) {
  KnownFlags known;
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      known[long_name(flag)] = &flag;
      for (const std::string& alias : aliases_of(flag)) known.emplace(alias, &flag);
      if (flag.names[1] == ',') known[{'-', flag.names[0]}] = &flag;
    }
  }
  return known;
}

/// Writes each flag that we know as --name=value, the one form in which cxxopts takes all that
/// Arm's users type: a switch with or without a value, as in "-p 1", and "-d=ALL". The others go
/// to `unknown`, since cxxopts would take "-threads" for seven flags, of which one asks for help.
Words in_long_form(const KnownFlags& known, const Words& words, Words& unknown) {
  Words changed;
  Words last_operands;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t end = word->starts_with("--") ? word->find('=') : 2;
    const auto found = known.find(word->substr(0, end));
    const std::string name = word->substr(0, word->find('='));
    const bool lacks_a_dash = word->starts_with('-') && known.contains("-" + name);
    if (found == known.end() || lacks_a_dash) {
      const bool is_flag = word->starts_with('-') && *word != "-" && *word != "--";
      const bool is_for_all = name == "-h" || name == "--help" || name == "--version";
      (is_flag && !is_for_all ? unknown : changed).push_back(*word);
      continue;
    }
    const bool is_switch = found->second->value.empty();
    const std::string* next = word + 1 == words.end() ? nullptr : &word[1];
    std::string value = "1";
    if (end < word->size()) {
      value = word->substr(end + ((*word)[end] == '=' ? 1 : 0));
    } else if (next != nullptr &&
               (is_switch ? is_truth(*next)
                          : found->second->takes_flags || !next->starts_with("--"))) {
      value = *++word;
    } else if (!is_switch) {
      fail(flags_valid, "{} without its value", found->first);
    }
    if (is_switch && !is_truth(value))
      fail(flags_valid, "{}={}, where only 0 or 1 will do", found->first, printable(value));
    if (!found->second->gives_operands) {
      changed.push_back(long_name(*found->second) + "=" + value);
      continue;
    }
    const Words items = found->second->value == "LIST" ? split_at_commas(value) : Words{value};
    last_operands.insert(last_operands.end(), items.begin(), items.end());
  }
  changed.insert(changed.end(), last_operands.begin(), last_operands.end());
  return changed;
}

}  // namespace

void print_version() { fmt::print("tosaref {}\n", TOSAREF_VERSION); }

struct Flags::Parsed {
  cxxopts::Options options{""};
  std::vector<std::string> titles;
  Words long_names{"--help", "--version"};
  Words unknown;
  cxxopts::ParseResult result;
};

Flags::Flags(std::string introduction, const std::vector<FlagGroup>& groups, const Words& words)
    : Settings(flags_valid, "--"),
      introduction_(std::move(introduction)),
      parsed_(std::make_unique<Parsed>()) {
  cxxopts::Options& options = parsed_->options.custom_help("").set_width(100);
  for (const auto& [title, flags] : groups) {
    parsed_->titles.push_back(title);
    for (const Flag& flag : flags) {
      const auto value =
          flag.value.empty() ? cxxopts::value<bool>() : cxxopts::value<std::string>();
      const Words aliases = aliases_of(flag);
      const std::string also =
          aliases.empty() ? "" : fmt::format(". Also {}", fmt::join(aliases, " or "));
      options.add_options(title)(flag.names, flag.help + also, value, flag.value);
      has_own_version_ |= long_name(flag) == "--version";
    }
  }
  options.add_options(groups.back().title)("h,help", "Print this page");
  if (!has_own_version_) options.add_options(groups.back().title)("version", "Print the version");

  const KnownFlags known = known_flags(groups);
  for (const auto& [name, flag] : known) {
    if (name.starts_with("--")) parsed_->long_names.push_back(name);
  }
  const Words joined = in_long_form(known, words, parsed_->unknown);
  std::vector<const char*> arguments{""};
  for (const std::string& word : joined) arguments.push_back(word.c_str());
  try {
    parsed_->result = options.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const cxxopts::exceptions::exception& error) {
    fail(flags_valid, "{}", printable(error.what()));
  }
  for (const cxxopts::KeyValue& given : parsed_->result.arguments())
    add(given.key(), given.value());
}

Flags::~Flags() = default;

bool Flags::answer_help() const {
  if (has("version") && !has_own_version_) {
    print_version();
    return true;
  }
  if (!has("help")) return false;
  const std::string flags = parsed_->options.help(parsed_->titles, /*print_usage=*/false);
  fmt::print("{}\n{}", introduction_, flags.substr(flags.find_first_not_of('\n')));
  return true;
}

Words Flags::operands(Index least, Index most, std::string_view what) const {
  if (!parsed_->unknown.empty()) {
    const std::string name = parsed_->unknown.front().substr(0, parsed_->unknown.front().find('='));
    std::string hint = suggestion_for(name, parsed_->long_names);
    if (hint.empty() && name.find('-', 2) != std::string::npos)
      hint = ". Flags have _ between their words";
    fail(flags_valid, "no flag is called {}{}", quote(name), hint);
  }
  const Words& words = parsed_->result.unmatched();
  if (std::ssize(words) >= least && std::ssize(words) <= most) return words;
  Diagnostic diagnostic =
      diagnose(flags_valid, "besides flags, {}", words.empty() ? "nothing" : quote_list(words));
  diagnostic.expected = fmt::format("{}; see --help", what);
  throw Failure(diagnostic);
}

}  // namespace tosaref::cli
