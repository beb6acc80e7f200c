#include "checker/problem.h"

#include "symmetry/networks.h"

namespace cldrift::checker {
namespace {

Budget budget_for(Effort effort, const Model& model) {
  // A longer kernel gets fewer runs, so that its time stays bounded.
  constexpr std::size_t longest = 5000;
  const std::uint64_t size = model.kernel.placed().size();
  const std::uint64_t share = std::min(size, longest + size / 64);
  switch (effort) {
    case Effort::quick: return {100'000 + 300 * size, 1'000'000, 32, 10'000 + 4 * size, 6'000, 0, 0};
    case Effort::normal:
      return {3'000'000 + 10'000 * share, 8'000'000, 256, 200'000 + 16 * size, 200'000, 2, 0.4, 4, 16};
    case Effort::deep: break;
  }
  return {100'000'000 + 100'000 * size, 200'000'000, 2048, 10'000'000, 5'000'000, 400, 16};
}

}  // namespace

SourceKey source_key(const Model& model, ValueId op) {
  const ir::Span& span = model.kernel.span_of(op);
  return {span.file->path, span.point};
}

Problem::Problem(const Model& checked, const ir::Question& asked, const Settings& chosen, Variation varied)
    : model(checked),
      question(asked),
      settings(chosen),
      variation(std::move(varied)),
      budget(budget_for(chosen.effort, checked)),
      dependence(checked, Dormant::ignored),
      sums(chosen.symmetry && !dependence.stores.empty() ? symmetry::sums_of(checked, asked)
                                                         : std::map<ValueId, bounds::Sum>()) {}

}  // namespace cldrift::checker
