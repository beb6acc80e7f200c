// The one table of settings. It gives the options of `check`, the keys of cldrift.toml and the cache's key.
#pragma once

#include <set>

#include "driver/kernel_task.h"

namespace cldrift::driver {

// What fails the gate, and what is not shown. It has no part in a kernel's verdicts and findings.
struct Policy {
  std::optional<report::Severity> fail_on;
  bool fail_on_undecided = false;
  std::optional<report::Control> required_control;
  std::optional<report::Results> required_results;
  std::set<report::Check> checks_off;
  std::string baseline;
  bool skips = false;
};

struct Resolved {
  KernelTask task;
  Policy policy;
};

struct Setting {
  enum class Takes : std::uint8_t { nothing, word, words, comma_words, shell_words };
  // A build setting holds for a whole file, and the others can differ between its kernels.
  enum class Scope : std::uint8_t { build, question, effort, policy };

  std::string key;     // in cldrift.toml; empty if it cannot stand there
  std::string option;  // on the command line; likewise
  Takes takes = Takes::word;
  Scope scope = Scope::question;
  std::string type;  // what a word stands for, or its choices as "a|b"
  std::string help;
  // Takes the words of one statement, which overrules those before it. Throws ir::InputError.
  void (*apply)(Resolved& resolved, const Words& words) = nullptr;
  // Each word, or its part after a `=`, may be a file: relative to cldrift.toml, and read for the cache's
  // key.
  bool names_files = false;

  Words choices() const;
};

const std::vector<Setting>& settings();
const Setting& setting(std::string_view key);

// A setting with its value. One that takes nothing has the word "true" or "false".
struct Statement {
  const Setting* setting = nullptr;
  Words words;
};
using Statements = std::vector<Statement>;

// Throws ir::InputError.
void apply(const Statements& statements, Resolved& resolved);

// "did you mean 'x'?" for the candidate that is spelled most like the word, or else a list of them.
std::string suggest(std::string_view word, const Words& candidates);
// The candidate that the word is probably a slip for.
std::optional<std::string> nearest(std::string_view word, const Words& candidates);

}  // namespace cldrift::driver
