// The variables and macros of a host: where each is set, who reads that value, and which strings make it.
#pragma once

#include "frontend/embedded/strings.h"
#include "frontend/embedded/syntax.h"

namespace cldrift::frontend::embedded {

// Indices of the strings that make a text, in its order.
using Parts = std::vector<std::size_t>;

// An expression, and the text that it gives.
struct Value {
  Span span;
  Parts parts;
  bool is_trimmed = false;  // so it may have lost the end of a line
  Certainty certainty = Certainty::known;

  Value at(Span other) const { return {other, parts, is_trimmed, certainty}; }
  Value at_most(Certainty limit) const { return {span, parts, is_trimmed, std::max(certainty, limit)}; }
  bool is_known() const { return certainty == Certainty::known; }
  bool is_changed() const { return certainty == Certainty::changed; }
};

class Variables {
 public:
  struct Target {
    std::size_t name = 0;
    bool is_element = false;  // as in `sources[1] = ...`
  };

  Variables(const Syntax& syntax, const std::vector<String>& strings) : syntax_(syntax), strings_(strings) {}

  // Takes in the brackets, casts and calls that leave a program as it is.
  void widen(Value& value) const;
  // What this expression is assigned to.
  std::optional<Target> target_of(Span span) const;
  // The mentions that may read what is assigned to this token.
  std::vector<std::size_t> readers_of(std::size_t name) const;
  // Nothing unless each operand is a string, a name that stands for one text, or the known value.
  std::optional<Parts> parts_of(Span span, const Value& known = {}, unsigned depth = 0) const;

  // Whether each declaration that this name may mean gives it the type of a number, or of an OpenCL handle.
  bool holds_no_text(std::size_t name) const;

  // Of a function's own variable, that function.
  const Syntax::Function* owner_of(std::size_t name) const;

 private:
  bool widen_once(Value& value) const;
  bool is_set(std::size_t at) const;
  bool may_change(std::size_t mention, bool is_declared_const) const;
  std::optional<Parts> constant(std::size_t mention, unsigned depth) const;
  std::optional<Value> operand(std::size_t first, const Value& known, unsigned depth) const;

  const Syntax& syntax_;
  const std::vector<String>& strings_;
};

}  // namespace cldrift::frontend::embedded
