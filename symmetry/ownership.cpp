#include "symmetry/ownership.h"

#include <algorithm>
#include <set>

namespace cldrift::symmetry {
namespace {

using ir::Opcode;
using ir::ValueId;

constexpr ir::Bits max_element_size = 1 << 20;

bool is_global_id(const ir::Kernel& kernel, ValueId id, unsigned dimension) {
  while (ir::resizes(kernel[id].code) && ir::width_of(kernel[id].type) >= 32) id = kernel[id].args[0];
  const ir::Op& op = kernel[id];
  return op.code == Opcode::query && static_cast<ir::Query>(op.mask) == ir::Query::global_id &&
         kernel.constant(op.args[0]) == dimension;
}

// The size of the elements, if the access lies within the one at the global id; otherwise zero.
ir::Bits own_element_size(const ir::Kernel& kernel, ValueId access, ir::ObjectId object) {
  const ir::Op* pointer = &kernel[kernel[access].args[0]];
  ir::Bits within = 0;
  if (pointer->code == Opcode::offset && kernel.constant(pointer->args[1])) {
    within = kernel[pointer->args[1]].bits;
    pointer = &kernel[pointer->args[0]];
  }
  if (pointer->code != Opcode::offset || kernel.constant(pointer->args[0]) != ir::address_of(object))
    return 0;
  const ir::Op& bytes = kernel[pointer->args[1]];
  const bool scaled = bytes.code == Opcode::mul;
  const ir::Bits size = scaled ? kernel.constant(bytes.args[1]).value_or(0) : 1;
  const bool fits = size <= max_element_size && within < size &&
                    within + ir::size_of(kernel.access_type(kernel[access])) <= size;
  return fits && is_global_id(kernel, scaled ? bytes.args[0] : pointer->args[1], 0) ? size : 0;
}

}  // namespace

bool keeps_to_own_elements(const fp_models::Model& model, const ir::Question& question) {
  const ir::Kernel& kernel = model.kernel;
  const auto is_flat = [&](unsigned d) {
    if (question.global_size) return (*question.global_size)[d] == 1;
    return !question.varies[d] && (!question.local_size || (*question.local_size)[d] == 1);
  };
  if (is_flat(0) && is_flat(1) && is_flat(2)) return true;
  for (const ir::ObjectId id : kernel.objects.ids()) {
    if (kernel.objects[id].space == ir::Space::private_memory || model.flow.writers[id].empty()) continue;
    std::set<ir::Bits> sizes;
    for (const std::vector<ValueId>* accesses : {&model.flow.readers[id], &model.flow.writers[id]}) {
      for (const ValueId access : *accesses) {
        const ir::Op& op = kernel[access];
        const auto names = [&](unsigned d) {
          return is_flat(d) ||
                 (op.code == Opcode::image_write ? is_global_id(kernel, op.args[2 + d], d) : d == 0);
        };
        if (op.code == Opcode::image_read || !names(0) || !names(1) || !names(2)) return false;
        sizes.insert(op.code == Opcode::image_write ? 1 : own_element_size(kernel, access, id));
      }
    }
    if (sizes.size() != 1 || sizes.contains(0)) return false;
  }
  return true;
}

}  // namespace cldrift::symmetry
