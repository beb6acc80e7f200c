// `cldrift completion`.
#include <fmt/format.h>

#include "tools/cli/command.h"

namespace cldrift::cli {
namespace {

// Where nothing is offered, bash completes file names.
std::string for_bash(const std::vector<Command>& commands) {
  Words names;
  std::string cases;
  for (const Command& command : commands) {
    names.push_back(command.name);
    Words options{"--help"};
    Words first_words;
    for (const Option& option : command.options) {
      if (option.is_positional() && first_words.empty()) first_words = option.choices();
      if (option.is_positional()) continue;
      options.push_back(option.name);
      if (!option.choices().empty())
        cases += fmt::format("    '{} {} '*) offers='{}' ;;\n", command.name, option.name,
                             fmt::join(option.choices(), " "));
    }
    cases += fmt::format("    '{} '*' -'*) offers='{}' ;;\n", command.name, fmt::join(options, " "));
    if (!first_words.empty())
      cases += fmt::format("    '{0} {0} '*) offers='{1}' ;;\n", command.name, fmt::join(first_words, " "));
  }
  return fmt::format(R"(_cldrift() {{
  local offers=''
  ((COMP_CWORD > 1)) || offers='{} --help --version'
  case "${{COMP_WORDS[1]}} $3 $2" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$2")
}}
complete -o default -F _cldrift cldrift
)",
                     fmt::join(names, " "), cases);
}

// For use between single quotes, in the brackets of a specification.
std::string described(const std::string& help) {
  std::string text;
  for (const char byte : help) {
    if (byte == '[' || byte == ']' || byte == ':' || byte == '$') text += '\\';
    text += byte == '\'' ? "'\\''" : std::string(1, byte);
  }
  return text;
}

std::string zsh_specification(const Option& option) {
  const std::string action =
      option.choices().empty() ? "_files" : fmt::format("({})", fmt::join(option.choices(), " "));
  const bool is_list = std::holds_alternative<Words*>(option.target);
  if (option.is_positional()) return fmt::format("'{}:{}:{}'", is_list ? "*" : "", option.name, action);
  const std::string value = option.type.empty() ? "" : fmt::format(":{}:{}", described(option.type), action);
  return fmt::format("'{}{}[{}]{}'", is_list ? "*" : "", option.name, described(option.help), value);
}

std::string for_zsh(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format(" \\\n    '{}[{}]'", command.name, described(command.help));
    cases += fmt::format("  {}) _arguments --help", command.name);
    for (const Option& option : command.options) cases += " \\\n    " + zsh_specification(option);
    cases += " ;;\n";
  }
  return fmt::format(
      "#compdef cldrift\nif ((CURRENT == 2)); then\n  _values command{}\n  return\nfi\n"
      "shift words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
      names, cases);
}

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {"completion",
          "Print a shell's script for completion",
          {{"shell", shell.get(), "bash|zsh", "The shell", true}},
          [shell] {
            write(*shell == "bash" ? for_bash(all_commands()) : for_zsh(all_commands()));
            return exit_ran;
          }};
}

}  // namespace cldrift::cli
