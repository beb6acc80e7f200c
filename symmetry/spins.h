// Loops that go round until an atomic finds a certain value, and where the values around them come from.
#pragma once

#include "fp_models/model.h"

namespace cldrift::symmetry {

using ir::ValueId;

// Each time that the atomic runs, the test follows, and the loop is left exactly if the two are equal.
struct Spin {
  const ir::Loop* loop = nullptr;
  ValueId atomic{};
  ValueId awaited{};
  bool compares_bits = true;  // and not floats
  ir::LocationId exit{};
};
std::vector<Spin> spins_in(const fp_models::Model& model);

// Where some bits come from, through casts and private variables: an operation, or what a variable held on
// arrival at a location. Two operands of one operation that have one origin have the same bits.
struct Origin {
  std::optional<ValueId> op;
  ir::Bits address = 0;
  unsigned size = 0;
  ir::LocationId arrival{};

  bool operator==(const Origin&) const = default;
};
Origin origin_of(const fp_models::Model& model, ValueId value);
// For each edge into the loop's header, the origin of what it brings. Empty unless the loop carries this one.
std::vector<Origin> origins_on_entry(const fp_models::Model& model, const Origin& carried,
                                     const ir::Loop& loop);

// Whether two operands of one operation, or of two in a row, are one expression of ids and inputs.
bool is_same_value(const fp_models::Model& model, ValueId a, ValueId b);

// The loops around an operation, the outermost first.
std::vector<const ir::Loop*> loops_around(const fp_models::Model& model, ValueId id);

}  // namespace cldrift::symmetry
