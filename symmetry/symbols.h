// The atoms of which indices are made: ids, sizes, arguments, and what is no polynomial in those.
//
// A sum is congruent to the integer that it stands for.
#pragma once

#include <functional>
#include <set>

#include "ir/question.h"
#include "symmetry/integer_solver.h"

namespace cldrift::symmetry {

struct Symbol {
  // Two symbols with the same name and arguments are one.
  std::string name;
  std::vector<Sum> args;
  bool is_shared = true;  // if its arguments are
  bool is_natural = false;
  // It comes of a buffer's contents or of their like, so any of its bits may be set.
  bool is_data = false;
  bool counts = false;       // it is an id, a size of the launch or a counter, or is made of one
  bool is_wide = false;      // data of 64 bits, of which a narrower integer is only a part
  bool doubles = false;      // on each trip of a loop, which may wait for it to wrap round
  bool of_any_bits = false;  // it is made of an element, or of a number that may have wrapped round
  bool hides_wrap = false;   // it is not reduced, and may stand for a hash or for a sum of elements
  bool of_widened = false;   // it is, or is made of, the zero extension of a sum that may have wrapped round
  std::function<Formula(const Sum& self)> definition;
  std::optional<ir::Quantity> quantity;
  std::optional<ir::Quantity> limit;   // of an id: how many values it takes
  std::optional<ir::ObjectId> buffer;  // of which it is the element at the offset `args[0]`
  std::set<unsigned> probes;           // the stand-ins that it is made of
};

// The ids of one of two work-items.
struct Whose {
  unsigned side = 0;
  bool same_group = false;
};

class Symbols : public Theory {
 public:
  Symbols(const ir::Kernel& kernel, const ir::Question& question);

  // More facts may be supposed for a while.
  const ir::Question* supposed;
  // Otherwise it cannot tell one local size from another, and has global ids alone.
  const bool sees_groups;

  Sum add(Symbol symbol);
  const Symbol& operator[](Atom atom) const { return symbols_[atom]; }
  std::size_t count() const { return symbols_.size(); }
  bool any_in(const Sum& sum, const std::function<bool(const Symbol&)>& test) const;
  bool is_natural(const Sum& sum) const;
  bool is_shared(const Sum& sum) const;

  Sum quantity(const ir::Quantity& quantity);
  Sum id(ir::Query what, unsigned dimension, Whose whose);
  // It rests on the assumption `sub-group-widths`.
  Sum of_sub_group(ir::Query what, Whose whose);
  // Nothing unless an annotation can name all its atoms.
  std::optional<ir::Polynomial<ir::Quantity>> named(const Sum& sum) const;

  struct Division {
    Sum quotient;
    Sum remainder;
  };
  enum class Rounded : std::uint8_t { down, toward_zero };
  Division divide(const Sum& dividend, const Sum& divisor, Rounded rounded);
  // The zero extension of a sum of 32 bits or more, and a sum with each of those put back. That keeps its low
  // 32 bits.
  Sum widened(const Sum& sum, bool may_carry);
  Sum narrowed(const Sum& sum) const;
  Sum least(const Sum& a, const Sum& b);
  Sum greatest(const Sum& a, const Sum& b) { return -least(-a, -b); }

  // That the two are different work-items of one launch, in one group or in two.
  Formula two_work_items(bool same_group);
  // The relations that are supposed.
  Formula facts();

  Formula definition(Atom atom) override;
  Formula relation(Atom earlier, Atom later) override;
  bool is_shared(Atom atom) const override { return symbols_[atom].is_shared; }

 private:
  std::optional<std::int64_t> fixed_value(const ir::Quantity& quantity) const;
  Formula limits_of(const ir::Quantity& quantity, const Sum& self);
  Formula at_width(ir::Query what, Whose whose, const Sum& self, std::int64_t width);
  Sum along(unsigned dimension, ir::Query what) { return quantity(ir::Quantity::along(dimension, what)); }

  const ir::Question& question_;
  std::vector<unsigned> widths_;
  ir::IndexVector<Atom, Symbol> symbols_;
  std::map<std::pair<std::string, std::vector<Sum>>, Atom> known_;
  std::map<Atom, Formula> definitions_;
};

bool uses_local_memory(const ir::Kernel& kernel);

// That a sum lies in a range, as far as its ends are of modest size.
Formula within(const Sum& sum, ir::Range range);

}  // namespace cldrift::symmetry
