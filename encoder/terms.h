// SMT-LIB terms, shared and immutable. An i1 is a Bool, any other integer or pointer a bit-vector.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "ir/index.h"
#include "ir/number.h"

namespace cldrift::encoder {

using ir::Bits;
using ir::Type;
enum class Term : std::uint32_t {};
inline constexpr Bits all_bits = ~Bits{0};

// Thrown when a product outgrows what a solver could take.
struct TooLarge {};

// How `fp.fma` is written: as itself, or in other operations, which are slower to solve.
enum class Fma : std::uint8_t { native, spelled_out };

class Terms {
 public:
  struct Node {
    enum class Kind : std::uint8_t { constant, variable, application };

    Kind kind;
    Type type;
    std::string text;  // a variable's name, or a form such as "(bvadd {0} {1})"
    std::vector<Term> args;
    Bits bits = 0;
    std::vector<Term> facts;  // these hold wherever a query mentions the term
  };

  const Node& operator[](Term term) const { return nodes_[term]; }
  Type type(Term term) const { return nodes_[term].type; }
  std::optional<Bits> value(Term term) const;

  Term constant(Type type, Bits bits);
  Term number(Type type, ir::Real value) { return constant(type, ir::Scalar{type, value < 0}.bits(value)); }
  Term truth(bool value) { return constant(Type::i1, value ? 1 : 0); }
  Term variable(Type type, std::string_view purpose);
  // A variable that is the same for the same name and arguments: some function of them, about which nothing
  // is known.
  Term opaque(Type type, const std::string& name, const std::vector<Term>& args);
  Term apply(Type type, std::string form, std::vector<Term> args);
  void add_fact(Term about, Term fact) { nodes_[about].facts.push_back(fact); }

  Term negate(Term a);
  Term both(Term a, Term b);
  Term either(Term a, Term b);
  Term implies(Term a, Term b) { return either(negate(a), b); }
  Term choose(Term condition, Term then, Term otherwise);
  // Identity: for floats, every NaN is the same as any other, and the two zeros are not.
  Term same(Term a, Term b);
  Term test(std::string_view predicate, std::vector<Term> args);

  // All that the roots mention, with the facts about it, each after its arguments.
  std::vector<Term> cone(std::vector<Term> roots) const;
  // Declarations and definitions of a cone, and assertions of its facts. Of each bit-vector variable, the
  // bits outside `open` are zero.
  std::string define(const std::vector<Term>& cone, Bits open = all_bits, Fma fma = Fma::native) const;
  std::string name(Term term) const;

 private:
  Term intern(Node node);
  bool is_negation(Term a, Term of) const;

  ir::IndexVector<Term, Node> nodes_;
  std::map<std::tuple<Type, std::string, std::vector<Term>, Bits>, Term> known_;
  std::size_t requests_ = 0;  // for a term, new or not
};

// "8 24", as sorts and conversions name a format.
std::string format_indices(Type type);

}  // namespace cldrift::encoder
