#include "symmetry/networks.h"

#include <algorithm>
#include <cmath>

namespace cldrift::symmetry {
namespace {

struct Measures {
  double additions = 0;
  std::set<double> stored;
  bool adds_empty = false;
};

// The scans differ in how they trade additions for depth. The names are for people; no proof rests on them.
void name(Network& network, const Measures& measures) {
  const double n = network.widest.terms;
  const double depth = network.widest.depth;
  const double least = std::ceil(std::log2(n));
  const auto is = [&](std::string_view called, std::string_view deep) {
    network.name = called;
    network.depth = deep;
  };
  if (static_cast<double>(measures.stored.size()) < n / 2) {
    if (depth <= least) return is("tree reduction", "log2(n)");
    return depth >= n - 1 ? is("serial sum", "n - 1")
                          : is("strided reduction", "n / p + log2(p) for p partial sums");
  }
  if (depth >= n - 1) return is("serial scan", "n - 1");
  if (depth <= least && measures.additions > (n + 1) / 2 * least) return is("Kogge-Stone scan", "log2(n)");
  if (depth <= least && measures.additions > 2 * n) return is("Sklansky scan", "log2(n)");
  if (depth > 2 * least) return is("blocked scan", "n / p + log2(p) for p blocks");
  if (measures.additions > 2 * n) return is("Ladner-Fischer scan", "log2(n) + 1 or a little more");
  is(measures.adds_empty ? "Blelloch scan" : "Brent-Kung scan", "2 log2(n) - 2");
}

}  // namespace

std::map<ValueId, bounds::Sum> sums_of(const fp_models::Model& model, const ir::Question& question) {
  std::map<ValueId, bounds::Sum> sums;
  if (!model.kernel.contains(ir::Opcode::barrier) || !question.asks_for_gaps()) return sums;
  const std::optional<Skeleton> skeleton = skeleton_of_any_group(model, question);
  if (!skeleton) return sums;
  for (const auto& [id, addition] : skeleton->additions) {
    if (!addition.is_observed) continue;
    const Tree& tree = addition.widest;
    bounds::Sum& sum = sums[id] = {{.most_terms = tree.terms, .depth = tree.depth, .weight = tree.weight}};
    for (std::size_t i = 0; i < skeleton->leaves.size(); ++i)
      if ((tree.leaves >> i & 1) != 0) sum.leaves.push_back(skeleton->leaves[i]);
  }
  return sums;
}

std::vector<Network> networks_in(const Skeleton& skeleton) {
  std::vector<Network> networks;
  std::set<ValueId> taken;
  for (const auto& [start, unused] : skeleton.additions) {
    if (!taken.insert(start).second) continue;
    Network network{{start}};
    Measures measures;
    for (std::size_t i = 0; i < network.additions.size(); ++i) {
      const ValueId id = network.additions[i];
      const Addition& own = skeleton.additions.at(id);
      network.widest.terms = std::max(network.widest.terms, own.widest.terms);
      network.widest.depth = std::max(network.widest.depth, own.widest.depth);
      measures.additions += static_cast<double>(own.count);
      measures.adds_empty |= own.adds_empty;
      measures.stored.insert(own.stored.begin(), own.stored.end());
      for (const auto& [other, addition] : skeleton.additions)
        if ((own.operands.contains(other) || addition.operands.contains(id)) && taken.insert(other).second)
          network.additions.push_back(other);
    }
    // A formula that is written out is no reduction.
    if (network.widest.terms <= static_cast<double>(network.additions.size() + 1)) continue;
    std::ranges::sort(network.additions);
    name(network, measures);
    networks.push_back(std::move(network));
  }
  return networks;
}

std::set<ir::ObjectId> regrouped_between(const Skeleton& first, const Skeleton& second) {
  std::set<ir::ObjectId> regrouped;
  std::set<ir::ObjectId> unlike;
  for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    for (const auto& [place, fingerprint] : own->results) {
      const auto found = other->results.find(place);
      if (found == other->results.end() || found->second.exact != fingerprint.exact)
        unlike.insert(place.object);
      else if (found->second.shape != fingerprint.shape)
        regrouped.insert(place.object);
    }
  }
  std::erase_if(regrouped, [&](ir::ObjectId object) { return unlike.contains(object); });
  return regrouped;
}

}  // namespace cldrift::symmetry
