// A command of `cldrift` as plain data, from which come its parser, its help, its manual and its completion.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace cldrift::cli {

using Words = std::vector<std::string>;

inline constexpr int exit_ran = 0;
inline constexpr int exit_gate_failed = 1;
inline constexpr int exit_wrong_call = 2;

struct Option {
  std::string name;  // "--all" or "-o". Without a dash, it is positional
  std::variant<bool*, unsigned*, std::string*, Words*> target;  // a number is at least 1
  std::string type;  // what a word stands for, as "FILE", or its choices, as "text|json"
  std::string help;
  bool is_required = false;
  bool splits_at_commas = false;
  std::string letter;  // a flag's short form, such as "-v"

  bool is_positional() const { return !name.starts_with('-'); }
  Words choices() const;
  // The type, with dots if there may be several.
  std::string value_text() const;
};

// `run` owns what the options point to.
struct Command {
  std::string name;
  std::string help;
  std::vector<Option> options;
  std::function<int()> run;            // gives the exit status. What it throws is printed, and gives status 2
  Words* rest = nullptr;               // takes all that follows `--`
  bool rest_is_build_options = false;  // then -D, -U, -I, -include and -cl-* go there from before `--` too
  std::string footer;
};

inline constexpr const char* summary =
    "Finds where an OpenCL kernel can give other results, or take other branches, on another device.";

std::vector<Command> all_commands();
// Fills in the options of the command that the words name, and runs it.
int parse_and_run(const std::vector<Command>& commands, Words words);

// To standard output if the path is empty. Throws ir::InputError.
void write(const std::string& text, const std::string& path = "");

}  // namespace cldrift::cli
