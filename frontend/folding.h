// Expressions of literals, which Clang folds in double. A device without doubles folds them in float, so that
// `(int)(0.3 / 0.1)` is 2 on one and 3 on the other. Such an expression is given both values.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "frontend/source_facts.h"

namespace clang {
class ASTConsumer;
}  // namespace clang

namespace cldrift::frontend {

// The function whose result picks between the two values, and the section of a table that differs.
inline constexpr const char* has_doubles_function = "__cldrift_has_doubles";
inline constexpr const char* folded_section = "cldrift.folded";

// Where an expression begins and ends, and its class. The type of the literals changes none of them.
using ExpressionKey = std::tuple<std::uint32_t, std::uint32_t, unsigned>;

struct Folded {
  ir::Type type = ir::Type::none;
  ir::Real value = 0;
  bool folds_on = false;  // code generation would fold it into something that the model cannot narrow
};

struct Constants {
  std::map<ExpressionKey, Folded> values;  // of the largest expressions that fold
  std::size_t lone_doubles = 0;            // the literals of type double that fold with nothing
  std::set<std::pair<std::uint32_t, std::uint64_t>>
      settled;                   // what shapes its types and picks its arms, by place
  bool selects_by_type = false;  // so that even a lone double can pick another arm
};

// The value with doubles, and the one without them if that folds too.
using Refolds = std::map<ExpressionKey, std::pair<Folded, std::optional<Folded>>>;

// Whether a number, as it is spelled, is a double.
bool is_double_literal(std::string_view spelling);

// Reads from the first declaration on before which `facts` counts a double literal.
std::unique_ptr<clang::ASTConsumer> make_constant_reader(Constants& constants, const SourceFacts& facts);
Refolds differences(const Constants& with_doubles, const Constants& without);
// It has to see each declaration just before code generation does.
std::unique_ptr<clang::ASTConsumer> make_refolder(const Refolds& refolds, SourceFacts& facts);

}  // namespace cldrift::frontend
