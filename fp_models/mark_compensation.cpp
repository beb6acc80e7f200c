// Arithmetic whose purpose is its own rounding: Kahan sums, two-sum, two-product, splitting, and rounding by
// a magic number. In real arithmetic each is trivial, so some alternatives do not just move its result: they
// destroy it.
#include <algorithm>
#include <cmath>
#include <set>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

constexpr std::size_t max_addends = 32;

struct Addend {
  ValueId value;
  bool negative = false;
};

// A sum, with the addends that cancel taken out of it.
struct Cancelled {
  std::vector<Addend> left;
  std::vector<ValueId> gone;
  bool permitted = true;  // every addition in it may be regrouped
};

// Each read of a `volatile` is a value of its own to a compiler that regroups. One that fuses sees through.
enum class Volatiles : std::uint8_t { opaque, transparent };

class Compensation {
 public:
  explicit Compensation(Marker& marker) : marker_(marker), kernel_(marker.model.kernel) {}

  void run() {
    for (const ValueId id : marker_.ops) {
      if (marker_.code(id) == Opcode::fma) note_two_product(id);
      if (marker_.code(id) == Opcode::fadd || marker_.code(id) == Opcode::fsub) mark_sum(id);
    }
    for (Choice& choice : marker_.model.choices)
      for (Alternative& alternative : choice.alternatives)
        if (alternative.blamed && rounded_products_.contains(*alternative.blamed))
          alternative.loses_compensation = true;
  }

 private:
  Addend unsigned_form(Addend addend, Volatiles volatiles = Volatiles::transparent) const {
    const auto is_passed = [&](ValueId id) {
      return volatiles == Volatiles::transparent && kernel_.is_volatile_read(id);
    };
    while (marker_.code(addend.value) == Opcode::fneg || is_passed(addend.value))
      addend = {kernel_[addend.value].args.back(),
                addend.negative != (marker_.code(addend.value) == Opcode::fneg)};
    return addend;
  }

  bool cancel(Addend a, Addend b) const {
    const std::optional<Bits> x = kernel_.constant(a.value);
    const std::optional<Bits> y = kernel_.constant(b.value);
    if (a.negative != b.negative) return a.value == b.value;
    return x && y && (*x ^ *y) == ir::sign_bit(marker_.type(a.value));
  }

  std::optional<Cancelled> expand(ValueId root, Volatiles volatiles) const {
    Cancelled sum;
    std::size_t count = 0;
    for (std::vector<Addend> work{{root}}; !work.empty();) {
      const Addend addend = unsigned_form(work.back(), volatiles);
      work.pop_back();
      const ir::Op& op = kernel_[addend.value];
      if (op.code == Opcode::fadd || op.code == Opcode::fsub) {
        sum.permitted &= marker_.latitude.regroups(op);
        work.insert(work.end(), {{op.args[0], addend.negative},
                                 {op.args[1], addend.negative != (op.code == Opcode::fsub)}});
      } else if (const auto opposite =
                     std::ranges::find_if(sum.left, [&](Addend other) { return cancel(addend, other); });
                 opposite != sum.left.end()) {
        sum.gone.push_back(addend.value);
        sum.left.erase(opposite);
      } else {
        sum.left.push_back(addend);
      }
      if (++count > 2 * max_addends) return std::nullopt;
    }
    return sum;
  }

  // Adding and taking away a value far larger than `kept` rounds `kept` on purpose.
  bool dwarfs(ValueId added, ValueId kept) const {
    const ir::Op& op = kernel_[added];
    const int precision = ir::format_of(op.type).precision;
    const auto at_least = [&](ValueId id, int exponent) {
      return kernel_.constant(id) &&
             std::fabs(ir::float_value(op.type, kernel_[id].bits)) >= std::ldexp(1.0, exponent);
    };
    if (op.code != Opcode::fmul) return at_least(added, precision / 2);
    const auto is_kept = [&](ValueId id) { return id == kept || unsigned_form({id}).value == kept; };
    return (is_kept(op.args[0]) && at_least(op.args[1], precision / 4)) ||
           (is_kept(op.args[1]) && at_least(op.args[0], precision / 4));
  }

  // The sum, if it is an error term, of which nothing is left, or a rounding of the one addend that is left.
  std::optional<Cancelled> as_compensation(ValueId id, Volatiles volatiles) const {
    std::optional<Cancelled> sum = expand(id, volatiles);
    if (!sum) return sum;
    const bool is_error_term = sum->left.empty() && sum->gone.size() >= 2;
    const bool is_rounding =
        sum->left.size() == 1 && sum->gone.size() == 1 && dwarfs(sum->gone[0], sum->left[0].value);
    return is_error_term || is_rounding ? sum : std::nullopt;
  }

  void mark_sum(ValueId id) {
    if (const std::optional<Cancelled> sum = as_compensation(id, Volatiles::transparent))
      for (const ValueId gone : sum->gone)
        if (marker_.model.flow.users[gone].size() > 1) rounded_products_.insert(gone);
    const std::optional<Cancelled> sum = as_compensation(id, Volatiles::opaque);
    if (!sum || !sum->permitted) return;
    const bool is_rounding = !sum->left.empty();
    Writer write(marker_, id);
    ValueId result = is_rounding ? sum->left[0].value : marker_.constant(marker_.type(id), 0);
    if (is_rounding && sum->left[0].negative) result = write.neg(result);
    marker_.add(id, Freedom::reassociation, {.regrouped = true},
                {{.effect = is_rounding ? "simplified, so that it rounds nothing" : "simplified to zero",
                  .formula = write.finish(result),
                  .loses_compensation = true}});
  }

  // fma(a, b, -p) is the rounding error of p = a * b, so every other use of p has to see it rounded.
  void note_two_product(ValueId id) {
    const std::vector<ValueId>& args = kernel_[id].args;
    const std::array parts{unsigned_form({args[0]}), unsigned_form({args[1]}), unsigned_form({args[2]})};
    const ir::Op& product = kernel_[parts[2].value];
    const bool opposite = (parts[0].negative != parts[1].negative) != parts[2].negative;
    if (product.code == Opcode::fmul && opposite &&
        std::ranges::is_permutation(product.args, std::array{parts[0].value, parts[1].value}))
      rounded_products_.insert(parts[2].value);
  }

  Marker& marker_;
  const ir::Kernel& kernel_;
  std::set<ValueId> rounded_products_;
};

}  // namespace

void mark_compensation(Marker& marker) { Compensation(marker).run(); }

}  // namespace cldrift::fp_models
