// Works out, by compiling again and again, what each file of a project needs from its host.
#pragma once

#include "driver/project/survey/offers.h"

namespace cldrift::driver {

// With the remark that says where it comes from.
struct Proposal {
  std::string text;
  std::string remark;

  auto operator<=>(const Proposal&) const = default;
};

struct Needs {
  std::string file;
  std::vector<Proposal> prepend;  // in order
  // Each is one option, or several that the host chooses from.
  std::vector<std::vector<Offer>> options;
  std::vector<Proposal> folders;  // -I options that could give other files the wrong header
  Words guards;                   // macros without which it has no kernel
  Words closed_guards;            // macros that would add kernels
  std::vector<Proposal> unknown;  // options such as "-DN=VALUE"
  std::vector<Offer> optional;    // it compiles without them, but they change it
  Words problems;                 // what is still wrong
  std::string text;               // all that it reads
};

struct Survey {
  Words options;  // those of the job, and the folders of headers
  std::vector<Needs> files;
  Words fragments;                // the other files
  std::set<std::string> helpers;  // those without kernels that some file puts first
};

// What compiling a unit showed.
struct Trial {
  std::vector<report::Error> errors;  // also those for which it is only skipped
  std::size_t kernels = 0;
  frontend::Contents contents = frontend::Contents::kernels;
  bool is_skipped = false;
};
// Gives one for each unit.
using Compile = std::vector<Trial> (*)(const Project&);

Survey survey(const Job& job, Compile compile);

}  // namespace cldrift::driver
