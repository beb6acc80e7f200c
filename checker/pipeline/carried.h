// What is proved of the values that one kernel leaves for the next, on any two platforms.
#pragma once

#include <map>

#include "checker/verdicts.h"

namespace cldrift::checker {

// A hazard of some kernel of a chain, which reaches a later one.
struct Doubt {
  std::string owner;  // the key of the kernel at which its conditions can be stated
  report::Reason reason = report::Reason::imprecise;
  std::vector<std::string> conditions;
};
using Doubts = std::map<std::string, Doubt>;  // by their messages

// Of the elements that were written, given the conditions of the doubts. By default none was.
struct Carried {
  ir::Range range = bounds::nothing;  // it has infinite ends where an Inf may be written
  bool nan = false;
  Real gap = 0;
  bool zero_sign = false;  // equal values may be unlike zeros
  Doubts doubts;

  static Carried anything() { return {bounds::everything, true, ir::infinity, true}; }
  bool may_be_nonfinite() const { return nan || !bounds::is_finite(range); }
  bool covers(const Carried& other) const;
  void include(const Carried& other);
};

// `key` names the kernel, and `inherited` are the doubts that it was fed.
Carried carried_out(const Problem& problem, const Verdicts& verdicts, ir::ObjectId output,
                    const std::string& key, const Doubts& inherited);

// Gives the reads of an input the choices by which two platforms may find other values there.
void mark_fed(Model& model, ir::ObjectId input, const Carried& carried);

}  // namespace cldrift::checker
