#include "checker/dependence.h"

#include <algorithm>
#include <set>

#include "fp_models/mark_images.h"

namespace cldrift::checker {
namespace {

using fp_models::shows_zero_sign;
using ir::Opcode;

Taint own_taint(const Model& model, ValueId id, Dormant dormant) {
  Taint taint = model.kernel[id].code == Opcode::unsupported ? Taint::value : Taint::none;
  for (const ChoiceId at : model.choices_at[id]) {
    const fp_models::Choice& choice = model.choices[at];
    const ir::Op& op = model.kernel[id];
    if ((choice.dormant && dormant == Dormant::ignored) ||
        (op.code == Opcode::image_read && fp_models::moves_texel(choice)))
      continue;
    // An operation that may ignore the sign of zero may do so in its operands too.
    const bool sign_only =
        choice.envelope.moves_only_zeros() && !shows_zero_sign(model, id, op.args.size() - 1);
    taint = std::max(taint, sign_only ? Taint::zero_sign : Taint::value);
  }
  return taint;
}

}  // namespace

bool is_discrete(const ir::Op& op) {
  switch (op.code) {
    case Opcode::fcmp:
    case Opcode::classify:
    case Opcode::float_to_int:
    case Opcode::offset: return true;
    case Opcode::icmp: return !op.internal;
    case Opcode::call: return !ir::is_float(op.type);
    default: return op.code == Opcode::bitcast && op.type == ir::Type::ptr;
  }
}

Dependence::Dependence(const Model& model, Dormant dormant)
    : Exposure{ValueSet(model.kernel.ops.size()), ir::IndexVector<ValueId, Taint>(model.kernel.ops.size()),
               ir::earlier_writes(model.kernel, model.flow)},
      model_(model) {
  build_graph();
  spread_taint(dormant);
  const std::vector<ValueId> placed = model.kernel.placed();
  std::ranges::copy_if(placed, std::back_inserter(decisions), [&](ValueId id) { return is_decision[id]; });
  const ValueSet after_flip = downstream(decisions);
  for (const ValueId id : placed) {
    const ir::Op& op = model.kernel[id];
    if (!ir::writes_memory(op.code) || (op.code == Opcode::atomic && op.combine == ir::Combine::keep))
      continue;
    const bool to_result = std::ranges::any_of(model.flow.targets[op.args[0]], [&](ir::ObjectId object) {
      return model.kernel.objects[object].is_result();
    });
    if (to_result && (taint[id] == Taint::value || after_flip[id])) stores.push_back(id);
  }
}

void Dependence::build_graph() {
  const ir::Kernel& kernel = model_.kernel;
  const ir::Flow& flow = model_.flow;
  depends_on_.resize(kernel.ops.size() + kernel.locations.size());
  dependents_.resize(depends_on_.size());
  const auto link = [&](Node node, Node source) {
    depends_on_[node].push_back(source);
    dependents_[source].push_back(node);
  };
  const auto link_to_exit_of = [&](Node node, ir::LocationId from) {
    link(node, node_of(from));
    for (const ir::Edge& edge : kernel.locations[from].edges)
      if (edge.guard) link(node, ir::index_of(*edge.guard));
  };
  for (const ir::LocationId at : flow.order) {
    for (const ir::LocationId controller : flow.controllers[at]) link_to_exit_of(node_of(at), controller);
    for (const ValueId phi : kernel.locations[at].phis)
      for (const ir::LocationId from : flow.predecessors[at]) link_to_exit_of(ir::index_of(phi), from);
    for (const ValueId id : kernel.locations[at].ops) link(ir::index_of(id), node_of(at));
  }
  for (const ValueId id : kernel.placed()) {
    for (const ValueId source : flow.sources[id]) link(ir::index_of(id), ir::index_of(source));
    for (const ValueId write : earlier_writes[id]) link(ir::index_of(id), ir::index_of(write));
  }
}

Taint Dependence::incoming_taint(ValueId id) const {
  const ir::Kernel& kernel = model_.kernel;
  const ir::Op& op = kernel[id];
  Taint most = Taint::none;
  const std::vector<ValueId>& sources = model_.flow.sources[id];
  for (std::size_t i = 0; i < sources.size(); ++i)
    most = std::max(most, taint[sources[i]] == Taint::zero_sign && shows_zero_sign(model_, id, i)
                              ? Taint::value
                              : taint[sources[i]]);
  for (const ValueId write : earlier_writes[id]) {
    const bool shows_sign =
        taint[write] == Taint::zero_sign && !op.internal && kernel.access_type(kernel[write]) != op.type;
    most = std::max(most, shows_sign ? Taint::value : taint[write]);
  }
  return most == Taint::zero_sign && (op.code == Opcode::fabs || is_discrete(op)) ? Taint::none : most;
}

void Dependence::spread_taint(Dormant dormant) {
  const ir::Kernel& kernel = model_.kernel;
  std::vector<ValueId> work = kernel.placed();
  ValueSet waits(kernel.ops.size());
  for (const ValueId id : work) waits[id] = true;
  for (std::size_t next = 0; next < work.size(); ++next) {
    const ValueId id = work[next];
    waits[id] = false;
    const ir::Op& op = kernel[id];
    if (taint[id] == Taint::value && op.code != Opcode::image_read) continue;
    const Taint own = own_taint(model_, id, dormant);
    Taint now = std::max(own, incoming_taint(id));
    if (is_discrete(op) && std::ranges::count(model_.retries, id) == 0) {
      is_decision[id] = now == Taint::value;
      continue;
    }
    if (op.code == Opcode::image_read) {
      // Nearest sampling decides on a texel and only converts it. Linear sampling decides nothing.
      const std::optional<ir::Bits> sampler = kernel.constant(op.args[1]);
      const bool sampled = std::ranges::any_of(model_.choices_at[id], [&](ChoiceId choice) {
        return fp_models::moves_texel(model_.choices[choice]);
      });
      const bool moves =
          sampled || std::ranges::any_of(op.args, [&](ValueId arg) { return taint[arg] == Taint::value; });
      is_decision[id] = moves && !(sampler && ir::Sampler{*sampler}.linear());
      if (sampler && !ir::Sampler{*sampler}.linear()) {
        now = own;
        for (const ValueId write : earlier_writes[id]) now = std::max(now, taint[write]);
      } else if (sampled) {
        now = Taint::value;
      }
    }
    if (now <= taint[id]) continue;
    taint[id] = now;
    for (const Node user : dependents_[ir::index_of(id)])
      if (user < kernel.ops.size() && !waits[ValueId{user}]) {
        waits[ValueId{user}] = true;
        work.push_back(ValueId{user});
      }
  }
}

ValueSet Dependence::closure(const std::vector<std::vector<Node>>& edges, std::vector<Node> work,
                             Through through) const {
  const std::size_t values = model_.kernel.ops.size();
  ValueSet seen(edges.size());
  while (!work.empty()) {
    const Node node = work.back();
    work.pop_back();
    if (seen[ValueId{node}] || (node >= values && through == Through::data)) continue;
    seen[ValueId{node}] = true;
    work.insert(work.end(), edges[node].begin(), edges[node].end());
  }
  seen.resize(values);
  return seen;
}

ValueSet Dependence::downstream(std::span<const ValueId> seeds) const {
  std::vector<Node> work;
  for (const ValueId seed : seeds) work.push_back(ir::index_of(seed));
  return closure(dependents_, std::move(work), Through::data_and_control);
}

ValueSet Dependence::upstream(std::span<const ValueId> ops, Through through) const {
  std::vector<Node> work;
  for (const ValueId op : ops) work.push_back(ir::index_of(op));
  return closure(depends_on_, std::move(work), through);
}

ValueSet Dependence::scheduled() const {
  std::vector<ValueId> seeds;
  for (const fp_models::Choice& choice : model_.choices)
    if (choice.freedom == fp_models::Freedom::schedule)
      seeds.insert(seeds.end(), choice.ops.begin(), choice.ops.end());
  return downstream(seeds);
}

bool Dependence::guards_barrier(ValueId decision) const {
  const ValueSet affected = downstream(std::array{decision});
  return std::ranges::any_of(model_.flow.order, [&](ir::LocationId at) {
    return std::ranges::any_of(model_.kernel.locations[at].ops, [&](ValueId id) {
      return ir::synchronises(model_.kernel[id].code) && model_.kernel[id].uniform && affected[id];
    });
  });
}

bool Dependence::ends_loop(ValueId decision) const {
  const ir::Kernel& kernel = model_.kernel;
  const ir::Flow& flow = model_.flow;
  if (kernel[decision].type != ir::Type::i1) return false;
  // The truth value is followed through negations and the phis of `&&` and `||`, which its guards feed too.
  std::set<ValueId> truths;
  for (std::vector<ValueId> work{decision}; !work.empty();) {
    const ValueId at = work.back();
    work.pop_back();
    if (!truths.insert(at).second) continue;
    for (const Node node : dependents_[ir::index_of(at)]) {
      if (node >= kernel.ops.size()) continue;
      const ir::Op& user = kernel[ValueId{node}];
      if (user.type == ir::Type::i1 && user.code != Opcode::fcmp && user.code != Opcode::icmp)
        work.push_back(ValueId{node});
    }
  }
  const ir::LocationId home = flow.home[decision].value();
  return std::ranges::any_of(flow.loops, [&](const ir::Loop& loop) {
    return loop.contains[home] && std::ranges::any_of(loop.body, [&](ir::LocationId at) {
             const std::vector<ir::Edge>& edges = kernel.locations[at].edges;
             return std::ranges::any_of(
                        edges,
                        [&](const ir::Edge& edge) { return edge.guard && truths.contains(*edge.guard); }) &&
                    std::ranges::any_of(edges,
                                        [&](const ir::Edge& edge) { return !loop.contains[edge.target]; });
           });
  });
}

}  // namespace cldrift::checker
