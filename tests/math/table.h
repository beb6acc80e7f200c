// The functions of math/functions.tsv that take only numbers, once for each type and each width that has its
// own code.
#pragma once

#include <string>
#include <vector>

namespace cldrift::math {

struct Function {
  std::string name;        // without cldrift_
  std::string replaces;    // the built-in, or /
  std::string parameters;  // a letter for each: x, n or *
  std::string type;
  int width = 1;
  double largest_error = 0;
  bool flushes = false;  // a subnormal counts as zero on every device

  std::string label() const { return name + ' ' + vector_type(); }
  std::string vector_type() const { return width == 1 ? type : type + std::to_string(width); }
  int inputs() const { return width * static_cast<int>(parameters.size() - parameters.ends_with('*')); }
  int outputs() const;
  // Statements that set out[] from in[], which are arrays of the type, by a call of `callee`. An int is held
  // as bits.
  std::string statements(const std::string& callee) const;
};

// Those with one of the names, or all.
std::vector<Function> functions(const std::vector<std::string>& names);

}  // namespace cldrift::math
