// The folder that `cldrift-device` runs, and the results that it writes.
#pragma once

#include <filesystem>
#include <map>

#include "fp_models/profile.h"
#include "report/report.h"

namespace cldrift::devices {

using Words = std::vector<std::string>;
using Outputs = decltype(report::Run::outputs);

// A source that needs no other file, unless it includes a macro.
struct Program {
  std::string name;
  std::string text;
  Words options;

  bool operator==(const Program&) const = default;
};
// Moves headers and macros from the build options into the text. Throws ir::InputError.
Program self_contained(const ir::SourceFile& source, const Words& build_options);
Program without_contraction(Program program);

struct Stage {
  std::size_t program = 0;
  std::string kernel;
  std::vector<report::Argument> args;
  report::NdRange range;
  Words outputs;
};

struct Launch {
  std::string title;
  bool risky = false;
  std::vector<Stage> stages;
  std::vector<std::pair<std::string, Outputs>> predictions;
};

struct Result {
  std::string ends;
  std::string message;
  Outputs outputs;  // those of an earlier stage are named "0:out"
};

struct Results {
  fp_models::Device device;
  std::map<std::string, Result> launches;
};

bool is_named(const fp_models::Device& device, std::string_view part);

struct RunOptions {
  std::string device;  // a part of its name; all devices, if empty
  bool risky = false;
  unsigned time_limit = 20;
  unsigned jobs = 1;
};

// Its functions throw ir::InputError.
class Bundle {
 public:
  std::size_t add(const Program& program);
  // Gives its id, which follows from all that bears on its result.
  std::string add(Launch launch);

  bool empty() const { return launches_.empty(); }
  std::string path_of(std::size_t program) const;
  const Program& program(std::size_t index) const { return programs_.at(index); }
  void write(const std::filesystem::path& folder) const;
  // On the devices of this machine.
  std::vector<Results> run(const RunOptions& options) const;
  // From one file, or a folder of them, or a bundle that has run. They have to be of these launches.
  std::vector<Results> read_results(const std::filesystem::path& path) const;

 private:
  std::vector<Program> programs_;
  std::vector<std::pair<std::string, Launch>> launches_;
};

}  // namespace cldrift::devices
