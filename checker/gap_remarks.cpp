// What is proved of a gap beyond its one bound: a formula in the open sizes, and the bound without flips.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "checker/diagnose/source_names.h"
#include "checker/prove/growth.h"
#include "checker/summary.h"
#include "ir/print.h"

namespace cldrift::checker {
namespace {

constexpr Real dominant_jump = 16;

std::string formula_of(const Growth& growth) {
  const std::string n = growth.sizes.size() == 1 ? growth.sizes[0] : "N";
  std::vector<std::string> terms;
  for (int i = 1; i >= 0; --i) {
    const int power = growth.power - 1 + i;
    if (growth.factors.at(i) > 0)
      terms.push_back(rounded_up(growth.factors.at(i)) + (power == 0 ? "" : " * " + n) +
                      (power > 1 ? fmt::format("^{}", power) : ""));
  }
  return fmt::format("{}{}", growth.measure == Measure::relative ? "a relative " : "",
                     fmt::join(terms, " + "));
}

std::string sizes_of(const Growth& growth) {
  const Real unit = std::pow(10.0L, std::floor(std::log10(growth.limit)));
  const Real limit = std::floor(growth.limit / unit) * unit;
  return growth.sizes.size() == 1 ? fmt::format("for {} from 1 to {:.0f}", growth.sizes[0], limit)
                                  : fmt::format("where N, the largest of {}, is from 1 to {:.0f}",
                                                fmt::join(growth.sizes, " and "), limit);
}

std::string doubted_decisions(const Model& model, const Dependence& dependence, const Verdicts& verdicts,
                              ir::ObjectId result) {
  const ValueSet upstream = dependence.upstream(model.flow.writers[result], Through::data_and_control);
  std::set<std::string> lines;
  for (const auto& [op, site] : verdicts.decisions())
    if (site.state != Site::State::proved && upstream[op]) lines.insert(line_name(model.kernel, op));
  if (lines.empty()) return "";
  if (lines.size() > 3) return " if no decision flips";
  return fmt::format(" if no decision on {} flips", fmt::join(lines, " or "));
}

}  // namespace

std::string rounded_up(Real bound) {
  const Real unit = std::pow(10.0L, std::floor(std::log10(bound)) - 1);
  return fmt::format("{:.2g}", static_cast<double>(std::ceil(bound / unit * (1 + 0x1p-40L)) * unit));
}

std::vector<std::string> gap_remarks(const Problem& problem, const Verdicts& verdicts) {
  const Model& model = problem.model;
  if (!problem.question.restricts_any() || verdicts.bounds().empty() || verdicts.is_void() ||
      problem.settings.is_trial || !problem.settings.symmetry)
    return {};
  const ValueSet spoiled = verdicts.spoiled(Given::statements);
  const auto is_sound = [&](ir::ObjectId result) {
    return std::ranges::none_of(model.flow.writers[result], [&](ValueId write) { return spoiled[write]; });
  };
  const auto remark = [&](const std::string& bound, ir::ObjectId result, const std::string& where) {
    return fmt::format("proved to differ by at most {} in '{}'{}{}", bound, model.kernel.objects[result].name,
                       where, doubted_decisions(model, problem.dependence, verdicts, result));
  };
  std::vector<std::string> remarks;
  if (problem.settings.effort != Effort::quick)
    for (const Growth& growth : growth_of_gaps(problem, verdicts.bounds()))
      if (is_sound(growth.result))
        remarks.push_back(remark(formula_of(growth), growth.result, ", " + sizes_of(growth)));
  const bounds::Bounds& agreed = verdicts.proved_bounds().if_agreed;
  const ir::IndexVector<ir::ObjectId, Real> whole = verdicts.proved_gaps(Given::statements);
  for (const ir::ObjectId id : whole.ids()) {
    if (agreed.empty() || !model.kernel.objects[id].is_result() || !is_sound(id)) continue;
    Real gap = 0;
    Real size = 0;
    for (const ValueId write : model.flow.writers[id]) {
      gap = std::max(gap, agreed[write].gap);
      size = std::max(size, bounds::largest(agreed[write].range));
    }
    if (gap > 0 && is_telling(gap, size) && dominant_jump * gap < whole[id] &&
        !doubted_decisions(model, problem.dependence, verdicts, id).empty())
      remarks.push_back(remark(rounded_up(gap), id, ""));
  }
  return remarks;
}

}  // namespace cldrift::checker
