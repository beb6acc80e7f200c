// Each location is a label and each value a variable. Nothing can be fused but what says `fma`.
#include "devices/compare/stand_in.h"

#include <numeric>
#include <set>

#include <fmt/format.h>

#include "devices/compare/effects.h"

namespace cldrift::devices {
namespace {

using ir::Role;
using ir::ValueId;

class KernelWriter {
 public:
  KernelWriter(const fp_models::Model& model, const fp_models::Platform& platform, bool is_volatile)
      : model_(model), evaluations_(model, platform), effects_(model, is_volatile) {}

  std::string write(const std::vector<std::string>& types) {
    for (const ir::ObjectId id : kernel_.objects.ids()) {
      if (kernel_.objects[id].is_argument())
        add_parameter(id, types.at(ir::index_of(id)));
      else
        add_variable(id);
    }
    for (const ir::LocationId at : model_.flow.order) add_location(at);
    std::string attributes;
    if (const std::optional<ir::Extent>& size = kernel_.required_local_size)
      attributes = fmt::format("__attribute__((reqd_work_group_size({}))) ", fmt::join(*size, ", "));
    if (const std::optional<unsigned> width = kernel_.required_sub_group_size)
      attributes += fmt::format("__attribute__((intel_reqd_sub_group_size({}))) ", *width);
    return fmt::format("\n{}__kernel {}void stand_in_for_{}({})\n{{\n{}{}{}}}\n", outside_, attributes,
                       kernel_.name,
                       parameters_.empty() ? "void" : fmt::format("{}", fmt::join(parameters_, ", ")),
                       effects_.declarations(), declarations_, body_);
  }

 private:
  void add_parameter(ir::ObjectId id, const std::string& type) {
    const ir::Object& object = kernel_.objects[id];
    const unsigned number = ir::index_of(id);
    if (object.role == Role::value) {
      add_value(object, number);
    } else if (object.role == Role::sampler) {
      parameters_.push_back(fmt::format("sampler_t o{}", number));
    } else if (object.role == Role::image) {
      const bool is_read = !model_.flow.readers[id].empty();
      parameters_.push_back(fmt::format(
          "{} image{}d{}_t o{}",
          model_.flow.writers[id].empty() ? "read_only" : (is_read ? "read_write" : "write_only"),
          object.image.dimensions,
          object.image.is_array ? "_array" : (type.find("buffer") != std::string::npos ? "_buffer" : ""),
          number));
    } else if (object.role == Role::local_buffer) {
      // A driver aligns it for the type that it points to, and no access is wider than this.
      parameters_.push_back(fmt::format("__local ulong *a{}", number));
      declarations_ += fmt::format("  __local uchar *o{0} = (__local uchar *)a{0};\n", number);
    } else {
      parameters_.push_back(fmt::format("{} uchar *o{}", Effects::space_of(object), number));
    }
  }

  // A driver knows nothing of an argument but its size.
  void add_value(const ir::Object& object, unsigned number) {
    const std::uint64_t word = std::gcd(object.size, std::uint64_t{8});
    std::string type(c_type_of(ir::integer_type(8 * word)));
    if (word < object.size) {
      outside_ += fmt::format("typedef struct {{ {} words[{}]; }} of_{}_{};\n", type, object.size / word,
                              kernel_.name, number);
      type = fmt::format("of_{}_{}", kernel_.name, number);
    }
    parameters_.push_back(fmt::format("{} a{}", type, number));
    declarations_ += fmt::format("  __private uchar *o{0} = (__private uchar *)&a{0};\n", number);
  }

  void add_variable(ir::ObjectId id) {
    const ir::Object& object = kernel_.objects[id];
    if (object.space == ir::Space::global) throw Unwritable("a variable that other kernels may share");
    const std::string_view space = Effects::space_of(object);
    const std::string name = fmt::format("of_{}_{}", kernel_.name, ir::index_of(id));
    const std::string initial =
        object.initial ? fmt::format(" = {{{}}}", fmt::join(*object.initial, ",")) : "";
    (object.space == ir::Space::constant ? outside_ : declarations_) +=
        fmt::format("  {} uchar {}[{}] __attribute__((aligned(8))){};\n", space, name, object.size, initial);
    declarations_ += fmt::format("  {} uchar *o{} = {};\n", space, ir::index_of(id), name);
  }

  void declare(ValueId id) {
    if (kernel_[id].type != ir::Type::none && declared_.insert(id).second)
      declarations_ += fmt::format("  {} {} = 0;\n", effects_.type_of(id), write_.value(id));
  }

  void assign(ValueId id, const std::string& value) {
    declare(id);
    body_ += fmt::format("  {} = ({})({});\n", write_.value(id), effects_.type_of(id), value);
  }

  void add_location(ir::LocationId at) {
    const ir::Location& location = kernel_.locations[at];
    body_ += fmt::format("l{}:;\n", ir::index_of(at));
    for (const ValueId phi : location.phis) declare(phi);
    for (const ValueId id : location.ops) add_operation(id);
    for (const ir::Edge& edge : location.edges) add_edge(edge);
    if (location.edges.empty()) body_ += "  return;\n";
  }

  // The phis are set all at once.
  void add_edge(const ir::Edge& edge) {
    const std::vector<ValueId>& phis = kernel_.locations[edge.target].phis;
    body_ += edge.guard ? fmt::format("  if ({}) {{", write_.value(*edge.guard)) : "  {";
    for (std::size_t i = 0; i < phis.size(); ++i)
      body_ +=
          fmt::format(" {0} t{1} = ({0}){2};", effects_.type_of(phis[i]), i, write_.value(edge.values[i]));
    for (std::size_t i = 0; i < phis.size(); ++i)
      body_ += fmt::format(" {} = t{};", write_.value(phis[i]), i);
    body_ += fmt::format(" goto l{}; }}\n", ir::index_of(edge.target));
  }

  void add_operation(ValueId id) {
    if (!ir::is_pure(kernel_[id].code)) {
      declare(id);
      body_ += fmt::format("  {}\n", effects_.statement(id));
      return;
    }
    const auto [behaviour, formula] = evaluations_.at(id);
    if (formula == nullptr) {
      assign(id, write_.computed(id));
      if (behaviour.ulps > 0) assign(id, write_.raised(id));
      return;
    }
    // The one guarded formula that is picked is a product with a reciprocal. That is within 2 ulps if both
    // are normal.
    std::string guard;
    for (const ValueId step : formula->steps) {
      assign(step, write_.computed(step));
      guard += fmt::format("isnormal({}) && ", write_.value(step));
    }
    const std::string value = write_.value(formula->result);
    assign(id, formula->guarded ? fmt::format("{}1 ? {} : ({})({})", guard, value, effects_.type_of(id),
                                              write_.computed(id))
                                : value);
  }

  const fp_models::Model& model_;
  const ir::Kernel& kernel_ = model_.kernel;
  fp_models::Evaluations evaluations_;
  Expressions write_{kernel_};
  Effects effects_;
  std::set<ValueId> declared_;
  std::vector<std::string> parameters_;
  std::string outside_;
  std::string declarations_;
  std::string body_;
};

}  // namespace

StandIn stand_in_for(const fp_models::Model& model, const fp_models::Platform& platform,
                     const std::vector<std::string>& types, bool is_volatile) {
  StandIn stand_in{KernelWriter(model, platform, is_volatile).write(types)};
  for (const ir::Op& op : model.kernel.ops)
    if (const math::Function* function = library_function_for(op))
      stand_in.sections.push_back(fmt::format("{}.{}", function->stem(), c_type_of(op.type)));
  return stand_in;
}

std::string source_of(std::span<const StandIn> stand_ins) {
  std::vector<std::string> needed;
  for (const StandIn& each : stand_ins)
    needed.insert(needed.end(), each.sections.begin(), each.sections.end());
  std::string text(prelude_of_expressions());
  for (const math::Section* section : math::closure_of(needed)) text.append(section->text).append("\n");
  for (const StandIn& each : stand_ins) text += each.text;
  return text;
}

bool is_known_closely(const ir::Op& op) {
  return op.type == ir::Type::f32 || library_function_for(op) != nullptr;
}

}  // namespace cldrift::devices
