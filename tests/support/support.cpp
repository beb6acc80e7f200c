#include "tests/support/support.h"

#include <fstream>
#include <sstream>

#include "frontend/frontend.h"

namespace cldrift::tests {

std::string Scratch::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((path / name).parent_path());
  std::ofstream(path / name, std::ios::binary) << text;
  return path / name;
}

Finished run_program(const Words& command) {
  setenv("CLDRIFT_CACHE_DIR", "", /*replace=*/0);  // no test sees another's results, or the user's
  std::optional<Finished> finished = support::run({command});
  if (!finished) throw std::runtime_error(command[0] + " is not installed");
  return std::move(*finished);
}

Finished run_cldrift(Words arguments) {
  arguments.insert(arguments.begin(), CLDRIFT_PROGRAM);
  return run_program(arguments);
}

std::string directive(const std::string& text, const std::string& name) {
  const std::string start = "// " + name + ": ";
  std::string found;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with(start)) found += (found.empty() ? "" : " ") + line.substr(start.size());
  return found;
}

fp_models::Model model_of(const std::string& source, const Words& build_options,
                          const fp_models::Overrides& overrides) {
  frontend::Program program =
      frontend::compile({"test.cl", source}, frontend::parse_build_options(build_options));
  if (!program.errors.empty()) throw std::runtime_error(program.errors[0].rendered);
  return fp_models::mark(std::move(program.kernels.at(0)), overrides);
}

}  // namespace cldrift::tests
