// Moves a drawn launch to a near one that meets the stated relations.
#include <cmath>
#include <numeric>

#include "checker/generate/input_generator.h"

namespace cldrift::checker {
namespace {

using ir::Quantity;
using ir::Query;

constexpr unsigned max_passes = 6;
constexpr Real max_size = 1 << 20;
constexpr Real max_offset = 1 << 30;

class Settler {
 public:
  Settler(const Subject& subject, Sample& sample) : subject_(subject), sample_(sample) {}

  // Raising a number mostly keeps more of the kernel at work than lowering another, and arguments give way
  // before the launch does.
  void meet(const ir::LaunchRelation& relation) {
    std::vector<Quantity> order = relation.quantities();
    std::ranges::stable_partition(order, [](const Quantity& each) { return each.place.has_value(); });
    for (const bool may_lower : {false, true}) {
      for (const Quantity& quantity : order) {
        const Real now = value(ir::Polynomial<Quantity>::of(quantity), sample_);
        for (const Real wanted : candidates(relation, quantity, now)) {
          Sample moved = sample_;
          if ((wanted > now || may_lower) && set(moved, quantity, wanted) && moved.meets(relation)) {
            sample_ = std::move(moved);
            return;
          }
        }
      }
    }
  }

 private:
  static Real value(const ir::Polynomial<Quantity>& sum, const Sample& sample) {
    return ir::value_of(sum, sample.shape,
                        [&](Place place, ir::Scalar scalar) { return sample.value(place, scalar); });
  }

  // The values around the one at which the difference, taken as linear, would be zero or a multiple.
  std::vector<Real> candidates(const ir::LaunchRelation& relation, const Quantity& quantity, Real now) const {
    using Sum = ir::Polynomial<Quantity>;
    const Real difference = value(relation.difference, sample_);
    const Sum raised = relation.difference.with<Sum>(
        [&](const Quantity& each) { return Sum::of(each) + (each == quantity ? 1 : 0); });
    const Real slope = value(raised, sample_) - difference;
    const Real modulus = relation.modulus ? value(*relation.modulus, sample_) : 0;
    if (slope == 0)
      return {
          static_cast<Real>(std::gcd(static_cast<std::int64_t>(now), static_cast<std::int64_t>(difference)))};
    const Real target = modulus != 0 ? std::ceil(difference / modulus) * modulus : 0;
    const Real root = now + (target - difference) / slope;
    return {std::ceil(root), std::floor(root), std::ceil(root) + 1, std::floor(root) - 1,
            std::floor(root) - modulus};
  }

  bool set(Sample& sample, const Quantity& quantity, Real wanted) const {
    if (quantity.place) {
      sample.pinned[*quantity.place] = quantity.scalar().bits(wanted);
      return subject_.range_at(*quantity.place, quantity.scalar()).contains(wanted);
    }
    if (quantity.query == Query::global_offset && wanted >= 0 && wanted <= max_offset) {
      sample.shape.offset.at(quantity.dimension) = static_cast<std::uint64_t>(wanted);
      sample.shape.dimensions = std::max(sample.shape.dimensions, quantity.dimension + 1);
      return true;
    }
    if (!(wanted >= 1 && wanted <= max_size)) return false;
    const ir::Question& question = subject_.question;
    const auto count = static_cast<std::uint64_t>(wanted);
    std::uint64_t& local = sample.shape.local.at(quantity.dimension);
    std::uint64_t& global = sample.shape.global.at(quantity.dimension);
    const ir::Geometry before = sample.shape;
    if (quantity.query == Query::local_size) {
      local = count;
      global = question.global_size ? global : (global + local - 1) / local * local;
    } else if (quantity.query == Query::global_size) {
      global = count;
      local = question.local_size ? local : std::gcd(local, global);
    } else if (quantity.query == Query::num_groups && question.global_size) {
      local = std::max<std::uint64_t>(global / count, 1);
    } else if (quantity.query == Query::num_groups) {
      global = count * local;
    }
    sample.focus.at(quantity.dimension) %= global;
    return global % local == 0 && (!question.local_size || sample.shape.local == before.local) &&
           (!question.global_size || sample.shape.global == before.global);
  }

  const Subject& subject_;
  Sample& sample_;
};

}  // namespace

bool Sample::meets(const ir::LaunchRelation& relation) const {
  return relation.holds(shape, [&](Place place, ir::Scalar scalar) { return value(place, scalar); });
}

bool Sample::meets_relations() const {
  return std::ranges::all_of(subject_->question.launch_relations,
                             [&](const ir::LaunchRelation& relation) { return meets(relation); });
}

bool Sample::settle() {
  for (unsigned pass = 0; pass < max_passes && !meets_relations(); ++pass)
    for (const ir::LaunchRelation& relation : subject_->question.launch_relations)
      if (!meets(relation)) Settler(*subject_, *this).meet(relation);
  return meets_relations();
}

}  // namespace cldrift::checker
