// The meaning of the pure operations as terms. It mirrors fp_models::evaluate, which folds the constant
// cases.
#pragma once

#include "encoder/terms.h"
#include "fp_models/arithmetic.h"

namespace cldrift::encoder {

class Operations {
 public:
  explicit Operations(Terms& terms) : terms_(terms) {}

  // What has no term of its own, such as `exp`, is opaque.
  Term encode(const fp_models::Operation& operation, std::vector<Term> args);
  static bool can_encode(const ir::Op& op, fp_models::Behaviour behaviour);

  Term compare(ir::Scalar scalar, std::uint8_t relations, Term left, Term right);
  Term within(ir::Scalar scalar, Term value, ir::Range range);
  Term classify(std::uint8_t classes, Term value);
  Term is_finite(Term value) { return classify(ir::normal_class | ir::tiny_class, value); }
  Term is_zero(Term value) {
    return compare({terms_.type(value)}, ir::equal, value, terms_.number(terms_.type(value), 0));
  }
  // Equal as results are: NaNs alike, and zeros alike.
  Term agree(Term a, Term b);
  // It holds only where the tolerance accepts two floats, and fails elsewhere only by a rounding of the
  // limit.
  Term accepts(const ir::Tolerance& tolerance, Term a, Term b);
  // Whether a conversion of `value` to an integer is defined.
  Term fits(const ir::Op& conversion, Term value);
  Term bitcast(Term value, Type to);
  Term integer(ir::Opcode code, Term a, Term b);
  Term round(Term value, ir::Rounding rounding);
  // The float that is `steps` places further from zero, stopping at infinity.
  Term moved_outward(Term value, Term steps);

 private:
  Term encode_integer(const ir::Op& op, const std::vector<Term>& args);
  Term encode_float(const ir::Op& op, fp_models::Behaviour behaviour, const std::vector<Term>& args);
  Term to_integer(const ir::Op& op, fp_models::Behaviour behaviour, Term value);
  Term to_float(const ir::Op& op, Term whole);
  Term extreme(const ir::Op& op, Term a, Term b);
  Term resize(Term value, ir::Scalar to);
  Term convert(Term value, Type to, ir::Rounding rounding);
  Term nudged(Term value, int direction);

  Terms& terms_;
};

}  // namespace cldrift::encoder
