#include "symmetry/races.h"

#include "symmetry/classes.h"

namespace cldrift::symmetry {

std::vector<encoder::RaceQuery> race_queries(const fp_models::Model& model, const ir::Question& question,
                                             const fp_models::Exposure& exposure) {
  encoder::Problem problem{model, question, exposure, encoder::Purpose::race};
  for (const Variation variation : variation_of(model)) problem.uniform.add(variation == Variation::uniform);
  std::vector<encoder::RaceQuery> queries;
  for (const ir::Space space : {ir::Space::local, ir::Space::global}) {
    bool written = false;
    for (const ir::ObjectId id : model.kernel.objects.ids())
      written |= model.kernel.objects[id].space == space && !model.flow.writers[id].empty();
    if (!written) continue;
    problem.space = space;
    encoder::RaceQuery query = encoder::Product(problem).race_query();
    if (!query.whole.is_false) queries.push_back(std::move(query));
  }
  return queries;
}

}  // namespace cldrift::symmetry
