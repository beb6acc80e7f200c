// Z3 and cvc5 as child processes: that gives hard limits, and works with any newer version.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cldrift::encoder {

enum class Solver : std::uint8_t { z3, cvc5 };

struct Query {
  std::string text;                // declarations and assertions
  std::vector<std::string> asked;  // the bit-vectors whose values a model should give
  std::size_t size = 0;            // in terms, weighted by how hard they are
  bool uses_half = false;
  bool is_false = false;  // as it stands, with nothing to solve
  // Of a proof whose text has an `fp.fma`, the same query with that spelled out.
  std::string without_fma;
  bool is_real = false;  // it is over real numbers, and not over bits
};

struct Answer {
  enum class Status : std::uint8_t { sat, unsat, unknown };

  Status status = Status::unknown;
  std::map<std::string, std::uint64_t> values;
  std::string trouble;  // if the solver did something other than answer or spend its resources
};

// An `effort` of 1 is about a second's work. It is counted by the solver, so the answer is the same on every
// run. Throws std::runtime_error if the solver is missing, does not run or is killed from outside, or if its
// query cannot be written.
Answer ask(Solver solver, const Query& query, double effort);

// Anything that is not a clean answer is `unknown`.
Answer read_reply(std::string_view reply);

}  // namespace cldrift::encoder
