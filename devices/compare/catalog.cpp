#include "devices/compare/catalog.h"

#include <algorithm>
#include <numeric>
#include <span>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "frontend/element_types.h"

namespace cldrift::devices {
namespace {

// By what the driver says alone, such as "float4*".
KnownKernel::Parameter declared(const TracedKernel::Parameter& parameter, std::size_t index) {
  KnownKernel::Parameter known{parameter.name.empty() ? fmt::format("argument {}", index) : parameter.name,
                               parameter.type};
  const llvm::StringRef type = parameter.type;
  const std::optional<ir::Scalar> scalar = frontend::scalar_named(type.rtrim("* ").rtrim("0123456789"));
  // Bytes may stand for anything, and a vector of three has padding.
  if (scalar && ir::size_of(scalar->type) > 1 && !type.contains('3'))
    known.layout = frontend::layout_of(*scalar);
  return known;
}

// A trace holds four channels of 32 bits for each texel.
ir::Layout texel_of(const ir::Object& image) {
  ir::Layout layout{16};
  const ir::Scalar own = image.layout.fields.at(0).scalar;
  for (std::uint32_t lane = 0; lane < 4; ++lane)
    layout.fields.push_back(
        {4 * lane, ir::is_float(own.type) ? ir::Scalar{ir::Type::f32, true} : own, {'.', "xyzw"[lane]}});
  return layout;
}

// Fits a buffer's layout to what a kernel stores there.
class Fitter {
 public:
  Fitter(const ir::Kernel& kernel, const ir::Flow& flow, KnownKernel::Parameter& parameter)
      : kernel_(kernel), flow_(flow), declared_(parameter.layout), parameter_(parameter) {}

  // Atomics make many a host declare its floats as integers.
  void fit(std::span<const ir::ValueId> stores) {
    std::set<ir::ValueId> seen;
    if (declared_.fields.size() == 1 && !ir::is_float(declared_.fields[0].scalar.type) &&
        declared_.size >= 4 &&
        std::ranges::all_of(stores, [&](ir::ValueId store) { return stores_floats(store, seen); }) &&
        std::ranges::any_of(stores, [&](ir::ValueId store) { return may_store_float(store); }))
      parameter_.layout = declared_ =
          frontend::layout_of({declared_.size == 4 ? ir::Type::f32 : ir::Type::f64, true});
    for (const ir::ValueId store : stores) add(store);
  }

 private:
  // Whether a store's bits are those of a float.
  struct Floats {
    bool always;
    bool ever;
  };

  void add(ir::ValueId store) {
    const ir::Op& op = kernel_[store];
    if (!ir::accesses_by_pointer(op.code) || op.args.size() < 2 || is_whole_copy(op.args[1])) return;
    const ir::Type type = kernel_.access_type(op);
    const std::int64_t size = declared_.size;
    const ir::Stride offsets = flow_.offsets[op.args[0]];
    const std::int64_t period = std::gcd(offsets.step, size);
    const std::int64_t alignment =
        std::gcd(std::gcd(std::max<std::int64_t>(static_cast<std::int64_t>(op.bits), 1),
                          std::int64_t{ir::size_of(type)}),
                 size);
    std::set<ir::ValueId> seen;
    const Floats floats{.always = stores_floats(store, seen), .ever = may_store_float(store)};
    for (std::int64_t at = (offsets.first % period + period) % period; at < size; at += period)
      if (at % alignment == 0) add_at(static_cast<std::uint32_t>(at), type, floats);
  }

  // A struct is copied in words, with its padding.
  bool is_whole_copy(ir::ValueId value) const {
    const ir::Op& op = kernel_[value];
    return op.code == ir::Opcode::load && !ir::is_float(op.type) && declared_.fields.size() > 1 &&
           std::ranges::all_of(flow_.targets[op.args[0]], [&](ir::ObjectId id) {
             return are_alike(kernel_.objects[id].layout, declared_);
           });
  }

  bool stores_floats(ir::ValueId store, std::set<ir::ValueId>& seen) const {
    const ir::Op& op = kernel_[store];
    if (!ir::accesses_by_pointer(op.code)) return false;
    if (op.args.size() < 2 || ir::is_float(kernel_.access_type(op))) return true;
    return (op.code == ir::Opcode::store || !ir::computes(op.combine)) && has_floats(op.args[1], seen);
  }

  bool may_store_float(ir::ValueId store) const {
    const ir::Op& op = kernel_[store];
    if (!ir::accesses_by_pointer(op.code) || op.args.size() < 2) return false;
    std::set<ir::ValueId> seen;
    for (std::vector<ir::ValueId> work{op.args[1]}; !work.empty();) {
      const ir::ValueId id = work.back();
      work.pop_back();
      const ir::Opcode code = kernel_[id].code;
      if (ir::is_float(kernel_[id].type)) return true;
      if (!seen.insert(id).second) continue;
      if (code == ir::Opcode::bitcast || code == ir::Opcode::phi || code == ir::Opcode::select)
        std::ranges::copy(flow_.sources[id], std::back_inserter(work));
      if (code == ir::Opcode::load)
        for (const ir::ValueId write : ir::writes_seen_by(kernel_, flow_, id))
          work.push_back(kernel_[write].args[1]);
    }
    return false;
  }

  // Whether its bits are those of floats.
  bool has_floats(ir::ValueId value, std::set<ir::ValueId>& seen) const {
    const ir::Op& op = kernel_[value];
    if (ir::is_float(op.type) || kernel_.constant(value) == ir::Bits{0} || !seen.insert(value).second)
      return true;
    if (op.code == ir::Opcode::bitcast || op.code == ir::Opcode::phi || op.code == ir::Opcode::select)
      return std::ranges::all_of(
          std::span(flow_.sources[value]).subspan(op.code == ir::Opcode::select ? 1 : 0),
          [&](ir::ValueId source) { return has_floats(source, seen); });
    if (op.code != ir::Opcode::load && op.code != ir::Opcode::atomic) return false;
    return std::ranges::all_of(flow_.targets[op.args[0]], [&](ir::ObjectId id) {
      const ir::Object& object = kernel_.objects[id];
      const auto is_float = [](const ir::Field& field) { return ir::is_float(field.scalar.type); };
      return ((!object.is_input() && !object.initial) ||
              (!object.layout.fields.empty() && std::ranges::all_of(object.layout.fields, is_float))) &&
             std::ranges::all_of(flow_.writers[id],
                                 [&](ir::ValueId store) { return stores_floats(store, seen); });
    });
  }

  void add_at(std::uint32_t at, ir::Type type, Floats floats) {
    const ir::Layout& layout = parameter_.layout;
    const unsigned size = ir::size_of(type);
    bool is_padding = at + size <= layout.size;
    for (unsigned byte = 0; byte < size; ++byte) is_padding &= layout.field_at(at + byte) == nullptr;
    if (is_padding && ir::is_float(type)) return add_field(at, type);
    for (unsigned byte = 0; byte < size; ++byte) {
      const std::uint32_t offset = (at + byte) % layout.size;
      const ir::Field* field = layout.field_at(offset);
      if (field == nullptr) {
        add_field(offset, ir::Type::i8);
        parameter_.exact.insert(offset);
      } else if (ir::is_float(type) ? field->scalar.type != type || field->offset != at
                                    : (ir::is_float(field->scalar.type) ? !floats.always : floats.ever)) {
        parameter_.exact.insert(field->offset);
      }
    }
  }

  void add_field(std::uint32_t offset, ir::Type type) {
    std::vector<ir::Field>& fields = parameter_.layout.fields;
    fields.insert(std::ranges::lower_bound(fields, offset, {}, &ir::Field::offset),
                  {offset, {type, ir::is_float(type)}, fmt::format(" at byte {}", offset)});
  }

  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  ir::Layout declared_;
  KnownKernel::Parameter& parameter_;
};

void take_in_code(KnownKernel& known) {
  const ir::Kernel& kernel = *known.code;
  const ir::Flow flow(kernel);
  const auto others = known.source->other_builds.find(known.key.name);
  known.follows_host_pointer = ir::access_by_host_pointer(kernel, flow).has_value();
  for (std::uint32_t index = 0; index < known.parameters.size(); ++index) {
    const ir::ObjectId id{index};
    const ir::Object& object = kernel.objects[id];
    KnownKernel::Parameter& parameter = known.parameters[index];
    parameter.name = object.name;
    parameter.layout = object.role == ir::Role::image ? texel_of(object) : accessed_layout(kernel, flow, id);
    if (others != known.source->other_builds.end() && others->second.retyped.contains(index))
      parameter.layout = {};
    if (object.role == ir::Role::buffer && !parameter.layout.fields.empty())
      Fitter(kernel, flow, parameter).fit(flow.writers[id]);
    parameter.is_read = !flow.readers[id].empty() || is_opaque(kernel);
    if (!flow.writers[id].empty() || !is_opaque(kernel)) parameter.is_written = !flow.writers[id].empty();
  }
}

}  // namespace

void Catalog::add(const Trace& trace) {
  programs.insert(trace.programs.begin(), trace.programs.end());
  std::map<std::string, Words> names;
  for (const auto& [key, traced] : trace.kernels) {
    const auto [known, is_new] = kernels.try_emplace(key, KnownKernel{key});
    if (!is_new) continue;
    names[key.program].push_back(key.name);
    for (const TracedKernel::Parameter& parameter : traced.parameters)
      known->second.parameters.push_back(declared(parameter, known->second.parameters.size()));
  }
  const auto path_for = [](const std::string& kernel) { return fmt::format("<program of {}>", kernel); };
  for (const auto& [program, launched] : names) {
    for (RecordedSource& found : sources_of(programs, program, launched, path_for)) {
      const RecordedSource& source = sources_.emplace_back(std::move(found));
      for (const std::string& name : source.names) kernels.at({program, name}).source = &source;
      for (const auto& [name, code] : source.kernels) {
        KnownKernel& known = kernels.at({program, name});
        if (std::ranges::count_if(code.objects, &ir::Object::is_argument) != std::ssize(known.parameters))
          continue;
        known.code = &code;
        take_in_code(known);
      }
    }
  }
}

}  // namespace cldrift::devices
