// Which part of a preprocessed file each kernel depends on, so that an edit elsewhere leaves its digest
// alone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontend/source_facts.h"

namespace cldrift::frontend {

// The lines of one function.
struct Region {
  std::string file;
  unsigned first_line = 0;
  unsigned last_line = 0;

  bool contains(const std::string& path, unsigned line) const {
    return path == file && first_line <= line && line <= last_line;
  }
  bool operator==(const Region&) const = default;
};

struct KernelOutline {
  std::string name;
  std::string file;
  unsigned line = 0;
  std::vector<std::string> arguments;
  std::vector<Region> regions;  // of the kernel and of all that it may call
  // Under the same options, two kernels with one digest differ at most in the lines at which their regions
  // start.
  std::string digest;
};

// A file after preprocessing.
struct Tokens {
  struct Token {
    std::uint64_t hash = 0;
    bool reaches_on = false;  // a pragma that holds beyond the function in which it stands
  };
  struct Function {
    std::string name;
    std::uint64_t name_hash = 0;
    std::size_t begin = 0;  // its tokens
    std::size_t end = 0;
    Region region;
    std::string text;  // a digest of those lines as written
  };

  std::vector<Token> tokens;
  std::vector<Function> functions;  // in order
};

// One for each of the facts' kernels.
std::vector<KernelOutline> outline(const Tokens& tokens, const SourceFacts& facts);

}  // namespace cldrift::frontend
