// cldrift_math.h as the checker and `fix` see it: its text, its table, and the bits that its functions give.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cldrift::math {

inline constexpr std::string_view header_name = "cldrift_math.h";
inline constexpr std::string_view prefix = "cldrift_";
// The name of each atomic operation of a sum that does not depend on its order.
inline constexpr std::string_view sum_atomic = "cldrift_sum";

std::string_view header_text();

// The least part of the header that can be copied.
struct Section {
  std::string_view name;
  std::vector<std::string_view> needs;
  std::string_view text;  // from its guard to the end of the line that closes it
};

// Each comes after those that it needs.
std::span<const Section> sections();
// These with all that they need, in that order. Names that the header lacks are passed over.
std::vector<const Section*> closure_of(std::vector<std::string> names);

// Computes one lane of a result. A geometric function takes the lanes of one vector, and then the other's.
template <class Number>
using Evaluate = Number(const Number* args, int count, int lane);

// A row of functions.tsv.
struct Function {
  std::string_view name;
  std::string_view replaces;
  bool is_correctly_rounded = false;
  bool flushes_floats = false;  // on every device
  // Null if the function is no single operation.
  Evaluate<float>* of_floats = nullptr;
  Evaluate<double>* of_doubles = nullptr;

  std::string_view stem() const { return name.substr(prefix.size()); }
};

std::span<const Function> functions();
// By its name without the prefix. Null if there is none.
const Function* function_for(std::string_view stem);

}  // namespace cldrift::math
