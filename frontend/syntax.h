// The syntax that a repair can edit: blocks, calls, sums, quotients, conversions and literals, with the text
// that spells each of them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/options.h"

namespace cldrift::frontend {

// The same for every path to one file.
std::string identity_of(const std::string& path);

// A byte of the file with that identity.
struct Point {
  std::string file;
  unsigned offset = 0;

  auto operator<=>(const Point&) const = default;
};

struct Stretch {
  std::string file;
  unsigned begin = 0;
  unsigned end = 0;

  Point start() const { return {file, begin}; }
  bool contains(const Point& point) const {
    return begin <= point.offset && point.offset < end && point.file == file;
  }
  auto operator<=>(const Stretch&) const = default;
};

struct TypeName {
  std::string scalar;  // "float" or "uint"; empty if it is no number
  unsigned lanes = 1;

  std::string text() const { return lanes == 1 ? scalar : scalar + std::to_string(lanes); }
  bool is_float() const { return scalar == "float" || scalar == "double" || scalar == "half"; }
  bool operator==(const TypeName&) const = default;
};

struct Operand {
  Stretch text;
  TypeName type;            // before any implicit conversion
  bool is_primary = false;  // it needs no parentheses beside any operator
  bool in_parentheses = false;
  bool is_pure = false;            // it may be evaluated twice
  bool is_generic = false;         // another build may give it another type
  bool is_surely_float = false;    // in every build
  std::string type_name;           // as its variable is declared, if it only reads one
  std::optional<double> constant;  // if literals alone spell it
  std::optional<Stretch> integer;  // the `n` of `(float)n`, if an int holds it
  std::string sampler;             // its settings, if they are the same in every build
};

struct Expression {
  enum class Kind : std::uint8_t { call, sum, quotient, conversion, literal, unset_variable };

  Kind kind = Kind::call;
  // The built-in; the macro that gives a literal; a sum as "ab+c", "ab-c", "c-ab", "c+=ab" or "c-=ab"; or the
  // operator of a quotient, which is also its `name_text`; or a value of zero for a variable, whose
  // `name_text` is its declarator's last token.
  std::string name;
  TypeName type;
  double value = 0;  // of a literal
  Point point;       // where a report puts it, which for all of a macro is the macro's name
  Stretch statement;
  // These may lie in the definition of a macro. They are missing where no one piece of text spells them, and
  // `whole` also where it holds a directive, or where a macro chooses the function.
  std::optional<Stretch> name_text;
  std::optional<Stretch> whole;
  std::vector<Operand> operands;  // only with `whole`; of a sum, a, b and c
  bool stands_alone = false;      // any expression can take its place without parentheses
  unsigned depth = 0;             // among all expressions that contain it
  // Another build may give it another type; or, if it is a literal or a conversion, what stands around it.
  bool is_generic = false;
  bool is_named = false;          // `whole` is the name of a macro that stands for this literal
  std::vector<Stretch> comments;  // within `whole`, each with the space after it
};

struct Block {
  std::string function;
  Stretch extent;  // once macros are expanded
  Stretch lead;    // from after its brace to its first statement, as spelled
  bool in_macro = false;
  std::optional<std::size_t> parent;
  std::vector<unsigned> gaps;  // the offsets, after its first statement, at which another one may go
};

struct Syntax {
  std::map<std::string, ir::SourceFile> files;  // by identity
  std::vector<Block> blocks;                    // each comes after its parent
  std::vector<Expression> expressions;

  std::string_view text(const Stretch& stretch) const;
};

// Of the functions in the source and its headers, but for those of the math library. Empty if it does not
// compile.
Syntax read_syntax(const ir::SourceFile& source, const BuildOptions& options);

}  // namespace cldrift::frontend
