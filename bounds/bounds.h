// Ranges and gaps by abstract interpretation, for every input, launch and trip count at once.
#pragma once

#include <map>
#include <set>

#include "bounds/abstract_value.h"
#include "fp_models/exposure.h"
#include "ir/question.h"

namespace cldrift::bounds {

using ir::ValueId;

enum class Agreement : std::uint8_t { same, within_tolerance, open };

struct SumShape {
  Real fewest_terms = 0;
  Real most_terms = 0;
  Real depth = 0;
  Real weight = 0;       // the terms of each addition, summed over the tree
  bool is_fixed = true;  // all platforms add in the same order
};

// Every result of an addition is a tree of at most this shape, over values of these operations.
struct Sum {
  SumShape shape;
  std::vector<ValueId> leaves;
};

// The rest of the group, for an analysis of one work-item alone.
class Peers {
 public:
  virtual ~Peers() = default;
  virtual void store(ValueId write, Range address, const AbstractValue& fact) = 0;
  // What any work-item stored there before the last wait.
  virtual AbstractValue stored_earlier(ValueId write, Range address) const = 0;
  virtual void wait(ValueId at) = 0;

  std::optional<ir::Extent> global_id;
  std::optional<ir::Extent> local_id;
};

struct Problem {
  const fp_models::Model& model;
  const ir::Question& question;
  const fp_models::Exposure& exposure;
  // All that a decision which may flip can change. Its jump then becomes part of the gaps. Where this is
  // empty, the bounds hold given that earlier decisions agreed.
  ir::IndexVector<ValueId, bool> after_flip;
  std::vector<ValueId> wanted;  // the sites that it is worth dividing the inputs' ranges for
  std::uint64_t work = 0;       // in operations analysed
  std::map<ValueId, Sum> sums;
  std::set<ValueId> refuted;  // wanted sites that have a witness: no division proves those
  std::map<ValueId, AbstractValue> closed_forms;  // `analyse` works these out from the sums
  std::map<ValueId, Range> lemmas;                // ranges that the solvers have proved
  Peers* peers = nullptr;                         // without them, one symbolic work-item stands for all
};

struct Bound {
  Agreement agreement = Agreement::same;
  ir::Real gap = 0;
  // All that an operation gives, on any platform.
  ir::Range range{ir::infinity, -ir::infinity};
  bool nan = false;
  ir::Real relative = 0;  // the gap, as a share of the larger magnitude
  // Those gaps, of a store to a result, count only where nothing overwrites it. This one always does.
  ir::Real operand_gap = 0;
  ir::Real runs = 0;  // the most times that one work-item executes it
};
using Bounds = ir::IndexVector<ValueId, Bound>;

// The kernel's loops have to be reducible.
Bounds analyse(const Problem& problem);
// Makes the bounds cover others too.
void widen(Bound& bound, const Bound& other);
void widen(Bounds& bounds, const Bounds& others);
// Draws on others that hold too.
void narrow(Bound& bound, const Bound& other);
void narrow(Bounds& bounds, const Bounds& others);
// Whether it cuts an id or a size down to an int. The bounds take that to lose nothing.
bool is_id_as_int(const ir::Kernel& kernel, ValueId id);
Bounds no_bounds(const fp_models::Model& model);

}  // namespace cldrift::bounds
