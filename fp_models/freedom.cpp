#include "fp_models/freedom.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "fp_models/accuracy.h"

namespace cldrift::fp_models {
namespace {

constexpr std::array<std::string_view, freedom_count> names{
    "contraction", "reassociation", "division",    "builtin",      "native", "sampling",
    "subnormals",  "finite-math",   "signed-zero", "conversion",   "half",   "fp64",
    "unspecified", "schedule",      "group-size",  "device-macros"};

}  // namespace

std::string_view name_of(Freedom freedom) { return names.at(static_cast<std::size_t>(freedom)); }

Freedom parse_freedom(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end())
    throw ir::InputError(fmt::format("'{}' is not a freedom; they are {}", name, fmt::join(names, ", ")));
  return static_cast<Freedom>(found - names.begin());
}

Latitude::Latitude(const ir::Kernel& kernel, const Overrides& overrides) {
  const ir::MathOptions& options = kernel.options;
  const auto allowed = [&](Freedom freedom) { return std::ranges::count(overrides.allow, freedom) != 0; };
  const auto set = [&](Freedom freedom, bool on) { on_[static_cast<std::size_t>(freedom)] = on; };
  relaxed = options.unsafe_math || options.fast_relaxed_math;
  relaxed_table_binds = kernel.language_version >= 200;
  exact_float_division = options.correctly_rounded && !relaxed && !allowed(Freedom::division);
  assumes_no_subnormals = !overrides.subnormals;
  ignores_pragma_ = options.mad_enable || relaxed || allowed(Freedom::contraction);
  heeds_pragma_ = std::ranges::count(overrides.forbid, Freedom::reassociation) == 0;
  flushes_double_ = options.denorms_are_zero || relaxed || allowed(Freedom::subnormals);
  on_.set();
  set(Freedom::reassociation, relaxed);
  set(Freedom::finite_math, options.finite_math || options.fast_relaxed_math);
  set(Freedom::signed_zero, options.no_signed_zeros || relaxed);
  for (const Freedom freedom : overrides.allow) set(freedom, true);
  for (const Freedom freedom : overrides.forbid) set(freedom, false);
  accuracies = overrides.accuracies;
  for (const ir::AccuracyRequest& own : kernel.annotations.accuracies) {
    check_statement(own);
    if (std::ranges::count(overrides.accuracies, own.function, &ir::AccuracyRequest::function) == 0)
      accuracies.push_back(own);
  }
  // A source that says `double` does not build on a device without it.
  if (kernel.says_double) set(Freedom::fp64, false);
}

}  // namespace cldrift::fp_models
