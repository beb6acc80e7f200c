#include "fp_models/marker.h"

#include <algorithm>
#include <utility>

#include "fp_models/mark_images.h"

namespace cldrift::fp_models {

namespace {

void take_in_statements(ir::Kernel& kernel, const Overrides& overrides) {
  take_in_formats(kernel, overrides);
  kernel.sub_group_sizes =
      overrides.sub_group_sizes.empty() ? kernel.annotations.sub_group_sizes : overrides.sub_group_sizes;
  if (kernel.required_sub_group_size && !kernel.sub_group_sizes.empty())
    kernel.sub_group_sizes = {*kernel.required_sub_group_size};
  if (kernel.sub_group_sizes.size() == 1) kernel.required_sub_group_size = kernel.sub_group_sizes[0];
}

}  // namespace

Marker::Marker(Model& target)
    : model(target), latitude(target.latitude), ops(target.kernel.placed()), origins(target) {}

bool Marker::involves(ValueId id, Type wanted) const {
  const ir::Op& of = model.kernel[id];
  return of.type == wanted || (!of.args.empty() && type(of.args[0]) == wanted);
}

Choice& Marker::add(ValueId id, Freedom freedom, const Envelope& envelope,
                    std::vector<Alternative> alternatives) {
  alternatives.insert(alternatives.begin(), Alternative{});
  const ChoiceId added = model.choices.add(
      {freedom, envelope, {id}, std::move(alternatives), envelope.flushes && latitude.assumes_no_subnormals});
  return model.choices[added];
}

ValueId Marker::constant(Type of, Real value) {
  return model.kernel.ops.add(
      {.code = Opcode::constant, .type = of, .bits = ir::Scalar{of, true}.bits(value)});
}

ValueId Marker::place_before(ValueId anchor, ir::Op added) {
  added.internal = true;
  added.span = op(anchor).span;
  const ValueId id = model.kernel.ops.add(std::move(added));
  std::vector<ValueId>& list = model.kernel.locations[model.flow.home[anchor].value()].ops;
  list.insert(std::ranges::find(list, anchor), id);
  return id;
}

ValueId Marker::place_first(ValueId owner, ir::Op added) {
  added.internal = true;
  added.span = op(owner).span;
  const ValueId id = model.kernel.ops.add(std::move(added));
  std::vector<ValueId>& list = model.kernel.locations[ir::Kernel::entry].ops;
  list.insert(list.begin(), id);
  return id;
}

ValueId Marker::add_phi(ir::LocationId at, Type of) {
  const ValueId id = model.kernel.ops.add({.code = Opcode::phi, .type = of, .internal = true});
  model.kernel.locations[at].phis.push_back(id);
  for (const ir::LocationId from : model.flow.predecessors[at])
    for (ir::Edge& edge : model.kernel.locations[from].edges)
      if (edge.target == at) edge.values.resize(model.kernel.locations[at].phis.size(), id);
  return id;
}

void Marker::feed_phi(ValueId phi, ValueId model_phi, const std::function<ValueId(ValueId)>& value_for) {
  const ir::LocationId at = model.flow.home[model_phi].value();
  const auto position = [&](ValueId id) {
    const std::vector<ValueId>& phis = model.kernel.locations[at].phis;
    return static_cast<std::size_t>(std::ranges::find(phis, id) - phis.begin());
  };
  for (const ir::LocationId from : model.flow.predecessors[at]) {
    for (ir::Edge& edge : model.kernel.locations[from].edges) {
      if (edge.target != at) continue;
      const ValueId value = value_for(edge.values[position(model_phi)]);
      edge.values[position(phi)] = value;
    }
  }
}

ValueId Writer::step(ir::Op op) {
  op.span = span_;
  op.internal = true;
  return steps_.emplace_back(marker_.model.kernel.ops.add(std::move(op)));
}

ValueId Writer::apply(Opcode code, std::vector<ValueId> args) {
  const Type type = marker_.type(args.back());
  return step({code, type, std::move(args)});
}

ValueId Writer::call(std::string name, std::vector<ValueId> args) {
  const Type type = marker_.type(args[0]);
  return step({.code = Opcode::call, .type = type, .args = std::move(args), .name = std::move(name)});
}

ValueId Writer::convert(ValueId value, Type to) {
  const Type from = marker_.type(value);
  if (from == to) return value;
  return step({.code = ir::is_float(from) ? Opcode::fconvert : Opcode::int_to_float,
               .type = to,
               .args = {value},
               .is_signed = true});
}

ValueId Writer::whole(ValueId value, ir::Rounding rounding) {
  return step({.code = Opcode::fround, .type = marker_.type(value), .args = {value}, .rounding = rounding});
}

ValueId Writer::if_less(std::pair<ValueId, ValueId> test, ValueId then, ValueId otherwise) {
  const ValueId below =
      step({.code = Opcode::fcmp, .type = Type::i1, .args = {test.first, test.second}, .mask = ir::less});
  return apply(Opcode::select, {below, then, otherwise});
}

Envelope Model::envelope(ValueId op) const {
  const auto shared = shared_errors.find(op);
  Envelope all = shared != shared_errors.end() ? shared->second : Envelope{};
  for (const ChoiceId id : choices_at[op])
    if (!choices[id].dormant) all.include(choices[id].envelope);
  return all;
}

const Choice& Model::listed_at(ValueId op) const {
  return choices[*std::ranges::find_if(choices_at[op],
                                       [&](ChoiceId id) { return choices[id].envelope.listed; })];
}

Model mark(ir::Kernel kernel, const Overrides& overrides) {
  for (ir::Op& op : kernel.ops)
    if (op.code == Opcode::call && find_builtin(op.name) == nullptr)
      op = {.code = Opcode::unsupported,
            .type = op.type,
            .name = "the function '" + op.name + "'",
            .span = op.span};
  take_in_statements(kernel, overrides);
  ir::Flow flow(kernel);
  const Latitude latitude(kernel, overrides);
  Model model{std::move(kernel), std::move(flow), latitude};
  model.definitions.resize(model.kernel.ops.size());
  model.leeway.resize(model.kernel.ops.size());
  model.assumes_no_subnormals = latitude.assumes_no_subnormals;
  Marker marker(model);
  // Where two choices at one operation both pick a formula, the later one's is used.
  for (const auto rules : {mark_contraction, mark_builtins, mark_reassociation, mark_compensation,
                           mark_precision, mark_visible_bits, mark_images, mark_special_values})
    rules(marker);
  const std::size_t count = model.kernel.ops.size();
  model.flow = ir::Flow(model.kernel);
  mark_schedule(marker);  // it adds no operation, and has to see the phis that the others added
  model.definitions.resize(count);
  model.leeway.resize(count);
  for (const ValueId id : model.kernel.ops.ids()) {
    note_precision(marker, id);
    model.leeway[id].regroups = latitude.regroups(model.kernel[id]);
  }
  model.choices_at.resize(count);
  for (const ChoiceId id : model.choices.ids())
    for (const ValueId op : model.choices[id].ops) model.choices_at[op].push_back(id);
  return model;
}

}  // namespace cldrift::fp_models
