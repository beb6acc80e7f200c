// Which part of a preprocessed file each kernel depends on, so that an edit elsewhere leaves its digest
// alone.
#pragma once

#include <cstdint>
#include <set>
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

using ByteRange = std::pair<unsigned, unsigned>;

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
    std::string text;                // a digest of those lines as written
    std::optional<ByteRange> bytes;  // if it stands in the main file, and shares them with nothing else
  };

  std::vector<Token> tokens;
  std::vector<Function> functions;  // in order
};

// A file with all that one kernel does not need turned into spaces, so that compiling it again costs little.
// Every other byte keeps its place.
struct Excerpt {
  ir::SourceFile source;
  std::vector<ByteRange> blanked;  // in order

  bool keeps(unsigned offset) const;
};

class Outliner {
 public:
  Outliner(const Tokens& tokens, const SourceFacts& facts, const std::string& text);

  KernelOutline outline(const KernelFacts& kernel) const;
  Excerpt excerpt(const KernelFacts& kernel, ir::SourceFile source) const;

 private:
  void reach(std::vector<std::size_t> work, std::set<std::size_t>& reached) const;
  std::vector<std::size_t> functions_named(const std::string& name) const;

  std::vector<Tokens::Function> functions_;
  std::multimap<std::string, std::size_t> by_spelling_;
  std::vector<std::set<std::size_t>> named_;  // by each function
  std::vector<std::string> digests_;
  std::string shared_;
  std::set<std::size_t> indispensable_;            // no excerpt can do without these
  std::vector<std::vector<ByteRange>> annotated_;  // for each function, its annotations
};

}  // namespace cldrift::frontend
