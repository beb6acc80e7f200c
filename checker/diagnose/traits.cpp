#include "checker/diagnose/traits.h"

#include <algorithm>
#include <map>
#include <set>

#include "checker/dependence.h"
#include "checker/diagnose/places.h"
#include "ir/print.h"
#include "support/digest.h"

namespace cldrift::checker {
namespace {

using ir::Opcode;
using Hash = std::uint64_t;
using Hashes = std::vector<Hash>;

// The second pass sees what comes round a loop.
constexpr unsigned passes = 2;

Hash hash_of(const Hashes& parts) { return XXH3_64bits(parts.data(), parts.size() * sizeof(Hash)); }
Hash hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }
std::string text_of(const std::set<Hash>& parts) {
  return fmt::format("{:012x}", hash_of(Hashes(parts.begin(), parts.end())) >> 16);
}

// Baselines keep these hashes, so they are made of names and never of the values of enumerators.
Hash label_of(const ir::Op& op) {
  return hash_of({hash_of(name_of(op.code)), hash_of(op.name), ir::size_of(op.type), ir::is_float(op.type)});
}

Hash type_of(const ir::Object& object) {
  Hashes parts{object.layout.size, object.role == ir::Role::value, object.role == ir::Role::image,
               object.space == ir::Space::local};
  for (const ir::Field& field : object.layout.fields) parts.push_back(ir::is_float(field.scalar.type));
  return hash_of(parts);
}

bool commutes(const ir::Op& op) {
  return std::ranges::count(std::array{Opcode::phi, Opcode::add, Opcode::mul, Opcode::fadd, Opcode::fmul,
                                       Opcode::fmin, Opcode::fmax, Opcode::fcmp, Opcode::icmp},
                            op.code) != 0;
}

class Tracer {
 public:
  explicit Tracer(const Model& model)
      : model_(model),
        kernel_(model.kernel),
        dependence_(model, Dormant::ignored),
        hashes_(kernel_.ops.size()),
        places_(kernel_) {
    for (const ValueId id : kernel_.ops.ids()) hashes_[id] = own_hash(kernel_[id]);
    const std::vector<ValueId> placed = kernel_.placed();
    for (unsigned pass = 0; pass < passes; ++pass)
      for (const ValueId id : placed) hashes_[id] = hash_with_operands(id);
  }

  std::string fingerprint() const {
    std::set<Hash> parts;
    for (const ValueId id : kernel_.placed()) parts.insert(hashes_[id]);
    return text_of(parts);
  }

  std::string signature() const {
    std::set<Hash> parts;
    std::map<Hash, Hash> counts;
    for (const ir::ObjectId id : kernel_.objects.ids())
      if (const Hash type = type_of(kernel_.objects[id]);
          kernel_.objects[id].is_argument() &&
          !(model_.flow.readers[id].empty() && model_.flow.writers[id].empty()))
        parts.insert(hash_of({type, counts[type]++}));
    return text_of(parts);
  }

  // The lanes of a vector and the copies of a helper stand at one place, and count together.
  void trace(const report::Place& place, report::Traits& traits) const {
    Places::Copies by_call = places_.at(place);
    std::vector<ValueId> all;
    for (auto& [call, ops] : by_call) {
      std::erase_if(ops, [&](ValueId id) { return kernel_[id].code == Opcode::phi; });
      all.insert(all.end(), ops.begin(), ops.end());
    }
    std::erase_if(by_call, [](const auto& call) { return call.second.empty(); });
    if (all.empty()) return;
    std::set<Hash> deep;
    std::set<Hash> shallow;
    for (const ValueId id : all) {
      deep.insert(hashes_[id]);
      shallow.insert(label_of(kernel_[id]));
      for (const ValueId arg : kernel_[id].args) shallow.insert(label_of(kernel_[arg]));
    }
    traits.fingerprint = text_of(deep);
    traits.shape = text_of(shallow);
    traits.freedoms = freedoms_at(all);
    for (const auto& [call, ops] : by_call) {
      if (by_call.size() == 1 || std::ranges::none_of(ops, [&](ValueId id) {
            return dependence_.is_decision[id] || dependence_.taint[id] == Taint::value;
          }))
        continue;
      std::set<Hash> own;
      for (const ValueId id : ops) own.insert(hashes_[id]);
      traits.copies.push_back(text_of(own));
    }
    std::ranges::sort(traits.copies);
  }

  std::vector<std::string> freedoms_at(std::span<const ValueId> ops) const {
    const ValueSet upstream = dependence_.upstream(ops, Through::data);
    std::set<std::string> freedoms;
    for (const fp_models::Choice& choice : model_.choices)
      if (!choice.dormant && !choice.envelope.moves_only_zeros() &&
          std::ranges::any_of(choice.ops, [&](ValueId op) { return upstream[op]; }))
        freedoms.emplace(name_of(choice.freedom));
    return {freedoms.begin(), freedoms.end()};
  }

 private:
  // An address counts by the type of its object and its offset there.
  Hash own_hash(const ir::Op& op) const {
    const ir::ObjectId object = ir::object_at(op.bits);
    if (op.code == Opcode::constant && op.type == ir::Type::ptr &&
        ir::index_of(object) < kernel_.objects.size())
      return hash_of({type_of(kernel_.objects[object]), op.bits - ir::address_of(object)});
    const bool compares = op.code == Opcode::fcmp || op.code == Opcode::icmp;
    return hash_of({label_of(op), op.code == Opcode::constant ? op.bits : 0, op.lane,
                    compares ? std::min(op.mask, ir::mirrored(op.mask)) : op.mask});
  }

  Hash hash_with_operands(ValueId id) const {
    Hashes parts;
    for (const ValueId source : model_.flow.sources[id]) parts.push_back(hashes_[source]);
    if (commutes(kernel_[id])) std::ranges::sort(parts);
    Hash written = 0;
    for (const ValueId write : dependence_.earlier_writes[id]) written += hashes_[write];
    parts.insert(parts.end(), {written, own_hash(kernel_[id])});
    return hash_of(parts);
  }

  const Model& model_;
  const ir::Kernel& kernel_;
  Dependence dependence_;
  ir::IndexVector<ValueId, Hash> hashes_;
  Places places_;
};

}  // namespace

void add_traits(const Model& model, report::Kernel& kernel) {
  const Tracer tracer(model);
  kernel.fingerprint = tracer.fingerprint();
  kernel.signature = tracer.signature();
  for (report::Output& output : kernel.outputs)
    for (const ir::ObjectId id : model.kernel.objects.ids())
      if (model.kernel.objects[id].is_result() && model.kernel.objects[id].name == output.name)
        output.freedoms = tracer.freedoms_at(model.flow.writers[id]);
  for (report::Finding& finding : kernel.findings) {
    tracer.trace(finding.place, finding.traits);
    for (report::Occurrence& repeat : finding.repeats) tracer.trace(repeat.place, repeat.traits);
  }
}

}  // namespace cldrift::checker
