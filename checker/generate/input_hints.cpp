#include "checker/generate/input_hints.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cldrift::checker {
namespace {

using ir::Opcode;
using ir::ValueId;

constexpr int max_depth = 5;
constexpr std::uint64_t max_block = 1024;

void add_once(std::vector<ir::Real>& values, ir::Real value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

bool divides(Opcode code) {
  return code == Opcode::lshr || code == Opcode::ashr || code == Opcode::udiv || code == Opcode::sdiv;
}

// The constant that an operation divides its first argument by, or else 1.
std::uint64_t divisor_of(const ir::Kernel& kernel, const ir::Op& op) {
  if (!divides(op.code)) return 1;
  const bool shifts = !ir::is_integer_division(op.code);
  const ir::Bits known = kernel.constant(op.args[1]).value_or(0);
  const std::uint64_t divisor = shifts ? std::uint64_t{1} << (known % 64) : known;
  return divisor > 0 && divisor <= max_block ? divisor : 1;
}

bool goes_into_address(const fp_models::Model& model, ValueId id, int depth = 3) {
  const Opcode code = model.kernel[id].code;
  if (code == Opcode::offset) return true;
  return depth > 0 &&
         (code == Opcode::add || code == Opcode::mul || code == Opcode::shl || ir::resizes(code)) &&
         std::ranges::any_of(model.flow.users[id],
                             [&](ValueId user) { return goes_into_address(model, user, depth - 1); });
}

// Follows an integer through the arithmetic that leaves it recognisable.
void follow(const fp_models::Model& model, ValueId value, int depth, InputHints::Use& use) {
  for (const ValueId id : model.flow.users[value]) {
    const ir::Op& op = model.kernel[id];
    if (op.args.empty()) continue;
    const ValueId other = op.args[op.args[0] == value ? op.args.size() - 1 : 0];
    const std::optional<ir::Bits> known = model.kernel.constant(other);
    const bool ordered =
        op.code == Opcode::icmp && op.mask != ir::equal && op.mask != (ir::less | ir::greater);
    if (known && (op.code == Opcode::icmp || op.code == Opcode::bit_and))
      add_once(use.landmarks, static_cast<ir::Real>(ir::signed_value(model.kernel[other].type, *known)));
    for (ir::Bits part = 0; known && op.code == Opcode::bit_and && *known < 16 && part < *known; ++part)
      add_once(use.landmarks, static_cast<ir::Real>(part));
    if (!known && (ordered || op.code == Opcode::mul || op.code == Opcode::smin || op.code == Opcode::umin))
      use.is_size = true;
    if (ir::is_integer_division(op.code) && op.args[1] == value) use.is_size = true;
    if (op.code == Opcode::int_to_float)
      use.is_size |= std::ranges::any_of(model.flow.users[id], [&](ValueId user) {
        return model.kernel[user].code == Opcode::fmul || model.kernel[user].code == Opcode::fdiv;
      });
    use.is_index |= (!known && ordered) || goes_into_address(model, id);
    use.block = std::max(use.block, divisor_of(model.kernel, op));
    const bool shifts = (op.code == Opcode::add && known) || (op.code == Opcode::sub && op.args[0] == value);
    // A size may be counted in vectors or in blocks. Its quotient is not compared with its own landmarks.
    if (depth < max_depth && known && op.args[0] == value && divides(op.code)) {
      InputHints::Use quotient;
      follow(model, id, depth + 1, quotient);
      use.is_size |= quotient.is_size;
    }
    if (depth < max_depth && (ir::resizes(op.code) || shifts)) follow(model, id, depth + 1, use);
  }
}

// Hands each access's need for alignment back to the inputs that its address is made of.
void find_alignments(const fp_models::Model& model, ir::IndexVector<ir::ObjectId, InputHints::Use>& uses) {
  const ir::Kernel& kernel = model.kernel;
  const auto is_input = [&](ValueId id) {
    while (ir::resizes(kernel[id].code)) id = kernel[id].args[0];
    return kernel[id].code == Opcode::load;
  };
  std::vector<std::pair<ValueId, std::uint64_t>> work;
  for (const ValueId id : kernel.placed())
    if (const ir::Op& op = kernel[id]; ir::accesses_by_pointer(op.code))
      work.emplace_back(op.args[0], op.bits != 0 ? op.bits : ir::size_of(op.type));
  ir::IndexVector<ValueId, std::uint64_t> needed(kernel.ops.size(), 1);
  while (!work.empty()) {
    const auto [id, multiple] = work.back();
    work.pop_back();
    if (multiple <= needed[id]) continue;
    needed[id] = multiple;
    const ir::Op& op = kernel[id];
    if (op.code == Opcode::load && op.type != ir::Type::ptr) {
      for (const ir::ObjectId object : model.flow.targets[op.args[0]])
        uses[object].alignment = std::max(uses[object].alignment, multiple);
    } else if (op.code == Opcode::shl) {
      work.emplace_back(op.args[0], multiple >> kernel.constant(op.args[1]).value_or(63) % 64);
    } else if (op.code == Opcode::mul) {  // one factor is enough, and a stride is mostly the second
      const std::size_t own =
          kernel.constant(op.args[1]) || (is_input(op.args[0]) && !is_input(op.args[1])) ? 0 : 1;
      work.emplace_back(op.args[own],
                        multiple / std::gcd(multiple, kernel.constant(op.args[1 - own]).value_or(1)));
    } else if (op.code == Opcode::phi || op.code == Opcode::add || op.code == Opcode::sub ||
               ir::resizes(op.code) || op.code == Opcode::offset || op.code == Opcode::select) {
      for (const ValueId source : model.flow.sources[id])
        if (kernel[source].type != ir::Type::i1) work.emplace_back(source, multiple);
    }
  }
}

void note_shape(const ir::Kernel& kernel, const ir::Op& op, InputHints& hints) {
  using ir::Query;
  hints.sees_groups |= ir::synchronises(op.code);
  hints.axes[0].tells_items |= op.code == Opcode::collective || op.code == Opcode::atomic;
  hints.axes[0].tells_groups |= op.code == Opcode::atomic;
  if (op.code != Opcode::query) return;
  const auto what = static_cast<Query>(op.mask);
  hints.sees_groups |= what != Query::global_id && what != Query::global_size;
  hints.axes[0].tells_items |= ir::is_of_sub_groups(what);
  for (unsigned d = 0; d < 3 && ir::is_id(what); ++d) {
    if (kernel.constant(op.args[0]).value_or(d) != d) continue;
    hints.axes[d].tells_items |= what != Query::group_id;
    hints.axes[d].tells_groups |= what != Query::local_id;
  }
}

void note_blocks(const fp_models::Model& model, ValueId id, std::array<InputHints::Axis, 3>& axes) {
  const ir::Op& op = model.kernel[id];
  const auto what = static_cast<ir::Query>(op.mask);
  if (op.code != Opcode::query || (what != ir::Query::global_id && what != ir::Query::local_size)) return;
  const ir::Bits dimension = model.kernel.constant(op.args[0]).value_or(axes.size());
  if (dimension >= axes.size()) return;
  InputHints::Use use;
  follow(model, id, 0, use);
  std::uint64_t& divisor = what == ir::Query::global_id ? axes.at(dimension).block : axes.at(dimension).parts;
  divisor = std::max(divisor, use.block);
}

}  // namespace

InputHints::InputHints(const fp_models::Model& model) : uses(model.kernel.objects.size()) {
  const ir::Kernel& kernel = model.kernel;
  for (const ir::Op& op : kernel.ops) {  // addresses stand in the order of their first use
    const ir::ObjectId object = ir::object_at(op.bits);
    if (op.code != Opcode::constant || op.type != ir::Type::ptr || ir::index_of(object) >= uses.size() ||
        uses[object].rank != 0 || !kernel.objects[object].is_argument())
      continue;
    used.push_back(object);
    uses[object].rank = used.size();
  }
  Use ids;
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    if (op.code == Opcode::load && !ir::is_float(op.type))
      for (const ir::ObjectId object : model.flow.targets[op.args[0]]) follow(model, id, 0, uses[object]);
    note_shape(kernel, op, *this);
    if (op.code == Opcode::query) follow(model, id, 0, ids);
    note_blocks(model, id, axes);
    if (op.code == Opcode::atomic)
      for (const ir::ObjectId object : model.flow.targets[op.args[0]]) uses[object].is_atomic = true;
    for (const ValueId arg : op.args) {
      const std::optional<ir::Bits> known = kernel.constant(arg);
      const ir::Type type = kernel[arg].type;
      if (known && op.code == Opcode::icmp && type != ir::Type::ptr)
        add_once(integers, static_cast<ir::Real>(ir::signed_value(type, *known)));
      if (!known || !ir::is_float(type)) continue;
      const double value = ir::float_value(type, *known);
      if (std::fabs(value) >= 0x1p-30 && std::fabs(value) <= 0x1p30) add_once(floats, value);
    }
  }
  find_alignments(model, uses);
  for (const ir::Real id : ids.landmarks)
    if (id >= 8 && id < 0x1p20L) far_ids.push_back(static_cast<std::uint64_t>(id));
}

}  // namespace cldrift::checker
