// A witness against a proof, although it breaks none of that proof's assumptions. One of the two is wrong.
#pragma once

#include <stdexcept>
#include <string>

namespace cldrift::checker {

struct Contradiction : std::logic_error {
  Contradiction(const std::string& proof, const std::string& witness)
      : std::logic_error("internal error, please report it: a witness contradicts a proof. The proof: " +
                         proof + ". The witness: " + witness) {}
};

}  // namespace cldrift::checker
