#include "symmetry/races.h"

#include "symmetry/classes.h"

namespace cldrift::symmetry {
namespace {

// Most races need only small numbers, or an index that wraps round.
constexpr ir::Bits sparse_bits = 0x4000'0003;

}  // namespace

std::vector<RaceQuery> race_queries(const fp_models::Model& model, const ir::Question& question,
                                    const fp_models::Exposure& exposure) {
  encoder::Problem problem{model, question, exposure, encoder::Purpose::race};
  for (const Variation variation : variation_of(model)) problem.uniform.add(variation == Variation::uniform);
  std::vector<RaceQuery> queries;
  for (const ir::Space space : {ir::Space::local, ir::Space::global}) {
    bool written = false;
    for (const ir::ObjectId id : model.kernel.objects.ids())
      written |= model.kernel.objects[id].space == space && !model.flow.writers[id].empty();
    if (!written) continue;
    problem.space = space;
    encoder::Product product(problem);
    encoder::Query whole = product.race_query();
    if (!whole.is_false) queries.push_back({std::move(whole), product.race_query(sparse_bits)});
  }
  return queries;
}

}  // namespace cldrift::symmetry
