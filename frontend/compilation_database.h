// Compilation databases as Clang reads them, and what their commands mean in the words of clBuildProgram.
#pragma once

#include <string>
#include <vector>

namespace cldrift::frontend {

struct CompileCommand {
  std::string folder;
  std::string file;
  std::vector<std::string> words;  // without the compiler
};

// These throw ir::InputError.

std::vector<CompileCommand> read_compile_commands(const std::string& path);
CompileCommand read_compile_flags(const std::string& path);

// With response files read in. An option that relaxes arithmetic becomes the OpenCL option that permits at
// least as much, and those that bear on neither the text nor the arithmetic are left out.
std::vector<std::string> build_options_of(const CompileCommand& command);
// Whether it is one of the options that those become.
bool relaxes_arithmetic(const std::string& build_option);

}  // namespace cldrift::frontend
