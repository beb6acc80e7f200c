// Reads the command line. This is the only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "tools/cli/command.h"
#include "tools/cli/version.h"

namespace cldrift::cli {
namespace {

// Takes out all after `--`, and before it the build options that no option of cldrift can be mistaken for.
void take_rest(const Command& command, Words& words) {
  Words own;
  Words& rest = *command.rest;
  for (auto at = words.begin(); at != words.end(); ++at) {
    if (*at == "--") {
      rest.insert(rest.end(), at + 1, words.end());
      break;
    }
    const bool takes_value = *at == "-D" || *at == "-U" || *at == "-I" || *at == "-include";
    const bool is_build =
        command.rest_is_build_options && (takes_value || at->starts_with("-D") || at->starts_with("-U") ||
                                          at->starts_with("-I") || at->starts_with("-cl-"));
    (is_build ? rest : own).push_back(*at);
    if (is_build && takes_value && at + 1 != words.end()) rest.push_back(*++at);
  }
  words = std::move(own);
}

void declare(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.target)) {
    app.add_flag(option.letter.empty() ? option.name : option.letter + "," + option.name, **flag,
                 option.help);
    return;
  }
  CLI::Option* added = std::visit(
      [&](auto* target) { return app.add_option(option.name, *target, option.help); }, option.target);
  added->required(option.is_required);
  if (std::holds_alternative<unsigned*>(option.target)) added->check(CLI::Range(1, 1 << 30));
  if (!option.choices().empty()) added->check(CLI::IsMember(option.choices()));
  if (option.splits_at_commas) added->delimiter(',');
  const bool is_list = std::holds_alternative<Words*>(option.target);
  if (is_list && !option.is_positional()) added->allow_extra_args(false);
  if (!is_list && !option.is_positional()) added->take_last();
  added->option_text(option.value_text());
}

}  // namespace

Words Option::choices() const {
  return type.find('|') == std::string::npos ? Words() : CLI::detail::split(type, '|');
}

std::string Option::value_text() const {
  return type + (splits_at_commas ? ",..."
                                  : (std::holds_alternative<Words*>(target) && is_positional() ? "..." : ""));
}

int parse_and_run(const std::vector<Command>& commands, Words words) {
  CLI::App app(summary, "cldrift");
  app.set_version_flag("--version", version_text, "Show the versions of cldrift, its Clang and its solvers");
  app.require_subcommand(1);
  for (const Command& command : commands) {
    CLI::App* declared = app.add_subcommand(command.name, command.help)->footer(command.footer);
    for (const Option& option : command.options) declare(*declared, option);
    if (command.rest != nullptr && !words.empty() && words[0] == command.name) take_rest(command, words);
  }
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_ran : exit_wrong_call;
  }
  return std::ranges::find(commands, app.get_subcommands().at(0)->get_name(), &Command::name)->run();
}

}  // namespace cldrift::cli
