#include "tests/support/support.h"

#include <fstream>
#include <sstream>

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

#include "frontend/frontend.h"

namespace cldrift::tests {

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Scratch::Scratch() {
  llvm::SmallString<128> made;
  if (llvm::sys::fs::createUniqueDirectory("cldrift-test", made))
    throw std::runtime_error("cannot make a scratch folder");
  path = made.str().str();
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& text) const {
  std::filesystem::create_directories((path / name).parent_path());
  std::ofstream(path / name, std::ios::binary) << text;
  return path / name;
}

Finished run_program(const Words& command) {
  const Scratch scratch;
  const std::string out = scratch.write("out", "");
  const std::string err = scratch.write("err", "");
  const auto program = llvm::sys::findProgramByName(command.at(0));
  if (!program) throw std::runtime_error(command[0] + " is not installed");
  setenv("CLDRIFT_CACHE_DIR", "", /*replace=*/0);  // no test sees another's results, or the user's
  const int status = llvm::sys::ExecuteAndWait(
      *program, std::vector<llvm::StringRef>(command.begin(), command.end()), std::nullopt,
      {llvm::StringRef(""), llvm::StringRef(out), llvm::StringRef(err)});
  return {status, read_file(out), read_file(err)};
}

Finished run_cldrift(Words arguments) {
  arguments.insert(arguments.begin(), CLDRIFT_PROGRAM);
  return run_program(arguments);
}

Words split_words(const std::string& text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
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
