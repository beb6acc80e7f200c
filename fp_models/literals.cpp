#include "fp_models/literals.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace cldrift::fp_models {
namespace {

using ir::Opcode;

Literal literal_of(Type type, Bits bits) {
  if (!ir::is_float(type)) return other_literal;
  if (ir::is_zero(type, bits)) return bits == 0 ? plus_zero : minus_zero;
  return std::fabs(ir::float_value(type, bits)) == 1 ? unit : other_literal;
}

std::uint8_t literals_in(const std::vector<std::uint8_t>& bytes, Type type) {
  std::uint8_t all = 0;
  for (std::size_t at = 0; at + ir::size_of(type) <= bytes.size(); at += ir::size_of(type)) {
    Bits bits = 0;
    std::memcpy(&bits, &bytes[at], ir::size_of(type));
    all |= literal_of(type, bits);
  }
  return all;
}

class Literals {
 public:
  explicit Literals(const Model& model)
      : found(model.kernel.ops.size()), model_(model), kernel_(model.kernel), flow_(model.flow) {
    for (const ValueId id : kernel_.ops.ids()) {
      if (kernel_[id].code == Opcode::load) add_initial(id);
      if (kernel_[id].code == Opcode::fcmp || kernel_[id].code == Opcode::icmp) add_compared(kernel_[id]);
      add(id, computed(id));
    }
    while (!work_.empty()) {
      const ValueId id = work_.back();
      work_.pop_back();
      for (const ValueId user : flow_.users[id]) {
        if (kernel_[user].code == Opcode::store && kernel_[user].args[1] == id)
          add_to_readers(user, found[id]);
        add(user, computed(user));
      }
    }
  }

  ir::IndexVector<ValueId, std::uint8_t> found;

 private:
  void add(ValueId id, std::uint8_t literals) {
    if ((literals & ~found[id]) == 0) return;
    found[id] |= literals;
    work_.push_back(id);
  }

  // `access` has put these in memory, or found them there. To a read of another type they are any.
  void add_to_readers(ValueId access, std::uint8_t literals) {
    const ir::Op& op = kernel_[access];
    for (const ir::ObjectId object : flow_.targets[op.args[0]]) {
      std::uint8_t& held = held_[{object, kernel_.access_type(op)}];
      if ((literals & ~held) == 0) continue;
      held |= literals;
      for (const ValueId read : flow_.readers[object])
        add(read, kernel_[read].type == kernel_.access_type(op) ? literals : std::uint8_t{any_literal});
    }
  }

  void add_initial(ValueId load) {
    for (const ir::ObjectId object : flow_.targets[kernel_[load].args[0]]) {
      const auto& bytes = kernel_.objects[object].initial;
      if (!bytes) continue;
      const auto [entry, fresh] = tables_.try_emplace({object, kernel_[load].type});
      if (fresh) entry->second = literals_in(*bytes, kernel_[load].type);
      add(load, entry->second);
    }
  }

  // Behind `if (x == 1)`, x is that constant, and so is what another load finds in its place.
  void add_compared(const ir::Op& test) {
    if (((test.mask & ir::less) != 0) != ((test.mask & ir::greater) != 0)) return;
    for (const std::size_t side : {0U, 1U}) {
      const ValueId id = test.args[side];
      const std::optional<Bits> other = kernel_.constant(test.args[1 - side]);
      if (kernel_.constant(id)) continue;
      std::uint8_t literals = other ? literal_of(kernel_[id].type, *other) : any_literal;
      if ((literals & any_zero) != 0) literals |= any_zero;
      add(id, literals);
      if (kernel_[id].code == Opcode::load) add_to_readers(id, literals);
    }
  }

  std::uint8_t computed(ValueId id) const {
    const ir::Op& op = kernel_[id];
    const auto if_all_fold = [&](std::uint8_t literals) {
      return std::ranges::all_of(op.args, [&](ValueId arg) { return found[arg] != 0; }) ? literals : 0;
    };
    switch (op.code) {
      case Opcode::constant: return literal_of(op.type, op.bits);
      case Opcode::load:
      case Opcode::image_read: return 0;
      case Opcode::query: return static_cast<ir::Query>(op.mask) == ir::Query::global_id ? 0 : any_literal;
      case Opcode::select: return found[op.args[1]] | found[op.args[2]];
      case Opcode::phi: {
        std::uint8_t all = 0;
        for (const ValueId source : flow_.sources[id]) all |= found[source];
        return all;
      }
      case Opcode::fneg: {
        const std::uint8_t of = found[op.args[0]];
        return (of & ~any_zero) | ((of & plus_zero) != 0 ? minus_zero : 0) |
               ((of & minus_zero) != 0 ? plus_zero : 0);
      }
      case Opcode::int_to_float: return if_all_fold(any_literal & ~minus_zero);
      case Opcode::fadd:
      case Opcode::fsub:
      case Opcode::fmul:
      case Opcode::fdiv:
      case Opcode::fma:  // x - x, x * 0 and x / x are constants only where NaN and Inf may be ignored
        return model_.latitude.has(Freedom::finite_math) ? std::uint8_t{any_literal}
                                                         : if_all_fold(any_literal);
      case Opcode::zext:
      case Opcode::sext:
      case Opcode::trunc:
      case Opcode::bitcast:
      case Opcode::sqrt:
      case Opcode::fabs:
      case Opcode::fround:
      case Opcode::fconvert:
      case Opcode::float_to_int: return if_all_fold(any_literal);
      default:
        return op.code == Opcode::call && op.args.size() == 1 && !calls(op, selects)
                   ? if_all_fold(any_literal)
                   : any_literal;
    }
  }

  const Model& model_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  std::vector<ValueId> work_;
  std::map<std::pair<ir::ObjectId, Type>, std::uint8_t> held_;
  std::map<std::pair<ir::ObjectId, Type>, std::uint8_t> tables_;
};

}  // namespace

ir::IndexVector<ValueId, std::uint8_t> possible_literals(const Model& model) {
  return std::move(Literals(model).found);
}

}  // namespace cldrift::fp_models
