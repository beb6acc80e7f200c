#include "ir/same_code.h"

#include <algorithm>
#include <tuple>

namespace cldrift::ir {
namespace {

bool same_field(const Field& a, const Field& b) {
  return a.offset == b.offset && a.scalar.type == b.scalar.type && a.scalar.is_signed == b.scalar.is_signed &&
         a.suffix == b.suffix && a.is_in_union == b.is_in_union;
}

bool same_location(const Location& a, const Location& b) {
  return a.phis == b.phis && a.ops == b.ops && a.unreachable == b.unreachable &&
         std::ranges::equal(a.edges, b.edges, [](const Edge& x, const Edge& y) {
           return x.guard == y.guard && x.target == y.target && x.values == y.values;
         });
}

bool uses_sub_groups(const Kernel& kernel) {
  return std::ranges::any_of(kernel.ops, [](const Op& op) {
    return op.scope == Scope::sub_group || op.fence_scope == Scope::sub_group ||
           (op.code == Opcode::query && is_of_sub_groups(static_cast<Query>(op.mask)));
  });
}

}  // namespace

// A new member of `Op` stops this from compiling, so none is forgotten.
bool same_operation(const Op& a, const Op& b) {
  const auto meaning = [](const Op& op) {
    const auto& [code, type, args, bits, name, mask, lane, rounding, combine, scope, fence_scope, order,
                 is_signed, saturates, default_rounding, uniform, internal, is_in_sum, must_not_wrap,
                 operand_bits, permits, span] = op;
    return std::tie(code, type, bits, name, mask, lane, rounding, combine, scope, fence_scope, order,
                    is_signed, saturates, default_rounding, uniform, internal, must_not_wrap, operand_bits);
  };
  return meaning(a) == meaning(b);
}

bool same_object(const Object& a, const Object& b) {
  const auto meaning = [](const Object& object) {
    return std::tie(object.name, object.role, object.space, object.size, object.layout.size,
                    object.image.dimensions, object.image.is_array, object.initial, object.is_scratch,
                    object.folds_otherwise);
  };
  return meaning(a) == meaning(b) && std::ranges::equal(a.layout.fields, b.layout.fields, same_field);
}

bool same_arguments(const Kernel& a, const Kernel& b) {
  const auto end_of = [](const Kernel& kernel) {
    return std::ranges::find_if_not(kernel.objects, &Object::is_argument);
  };
  return std::equal(a.objects.begin(), end_of(a), b.objects.begin(), end_of(b), same_object);
}

bool covers(const Kernel& wider, const Kernel& narrower) {
  const auto is_covered = [](const Op& a, const Op& b) {
    return same_operation(a, b) && a.args == b.args &&
           (!b.permits.contract || (a.permits.contract && a.is_in_sum == b.is_in_sum)) &&
           (a.permits.reassociate || !b.permits.reassociate);
  };
  const bool same_widths = wider.required_sub_group_size == narrower.required_sub_group_size ||
                           (!wider.required_sub_group_size && !uses_sub_groups(wider));
  return same_widths && wider.required_local_size == narrower.required_local_size &&
         std::ranges::equal(wider.objects, narrower.objects, same_object) &&
         std::ranges::equal(wider.ops, narrower.ops, is_covered) &&
         std::ranges::equal(wider.locations, narrower.locations, same_location);
}

}  // namespace cldrift::ir
