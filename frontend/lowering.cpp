// Blocks, edges and source places.
#include "frontend/lowering.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include "ir/question.h"

namespace cldrift::frontend {

ir::Kernel lower(const llvm::Function& function, const KernelFacts& facts, const SourceFacts& source) {
  try {
    return Lowering(function, facts, source).run();
  } catch (const Unsupported& construct) {  // where no single operation can stand for it
    throw ir::InputError(std::string("uses ") + construct.what() + ", which is not supported");
  }
}

Lowering::Lowering(const llvm::Function& function, const KernelFacts& facts, const SourceFacts& source)
    : function_(function), layout_(function.getParent()->getDataLayout()), facts_(facts), source_(source) {}

ir::Kernel Lowering::run() {
  kernel_.name = facts_.name;
  kernel_.span = kernel_.spans.add(facts_.span);
  kernel_.required_local_size = facts_.required_local_size;
  kernel_.required_sub_group_size = facts_.required_sub_group_size;
  kernel_.says_double = source_.says_double;
  kernel_.has_foreign_pragmas = source_.has_foreign_pragmas;
  // In this order every value is lowered before its uses, but for the phis, which are made first.
  const llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function_);
  for (const llvm::BasicBlock* block : order) {
    const ir::LocationId location = blocks_[block] = kernel_.locations.add({});
    for (const llvm::PHINode& phi : block->phis())
      for (const Leaf& leaf : leaves_of(phi.getType()))
        values_[&phi].push_back(builder_.phi(location, leaf.type));
  }
  bind_arguments();
  if (!source_.unmodelled.empty()) builder_.emit({.code = Opcode::unsupported, .name = source_.unmodelled});
  for (const llvm::BasicBlock* block : order) lower_block(*block);
  ir::prune(kernel_);
  return std::move(kernel_);
}

ir::SpanId Lowering::span_of(const llvm::DILocation* place) {
  if (const auto known = spans_.find(place); known != spans_.end()) return known->second;
  const std::string file = llvm::sys::path::remove_leading_dotslash(place->getFilename()).str();
  // Not every place is a node's own, such as a closing brace: the nearest one before it stands in.
  const auto found = source_.spans.upper_bound({file, place->getLine(), place->getColumn()});
  const bool in_file = found != source_.spans.begin() && std::get<0>(std::prev(found)->first) == file;
  ir::Span span = in_file ? std::prev(found)->second : facts_.span;
  span.function = place->getScope()->getSubprogram()->getName().str();
  if (place->getInlinedAt() != nullptr) span.caller = span_of(place->getInlinedAt());
  return spans_[place] = kernel_.spans.add(std::move(span));
}

void Lowering::lower_block(const llvm::BasicBlock& block) {
  builder_.location = blocks_.at(&block);
  for (const llvm::Instruction& instruction : block) {
    if (llvm::isa<llvm::PHINode>(instruction)) continue;
    if (const llvm::DILocation* place = instruction.getDebugLoc().get();
        place != nullptr && place->getLine() != 0)
      builder_.span = span_of(place);
    try {
      if (instruction.isTerminator())
        lower_terminator(instruction);
      else
        values_[&instruction] = lower_instruction(instruction);
    } catch (const Unsupported& construct) {
      if (instruction.isTerminator()) throw;
      give_up_on(instruction, construct.what());
    }
  }
}

void Lowering::give_up_on(const llvm::Instruction& instruction, const std::string& what) {
  builder_.emit({.code = Opcode::unsupported, .name = what});
  Lanes& lanes = values_[&instruction];
  if (instruction.getType()->isVoidTy()) return;
  try {
    for (const Leaf& leaf : leaves_of(instruction.getType()))
      lanes.push_back(builder_.emit({.code = Opcode::unsupported, .type = leaf.type, .name = what}));
  } catch (const Unsupported&) {  // the result's type is the trouble, and its users will give up in turn
    values_.erase(&instruction);
  }
}

void Lowering::add_edge(std::optional<ValueId> guard, const llvm::BasicBlock& from,
                        const llvm::BasicBlock& to) {
  ir::Edge edge{guard, blocks_.at(&to)};
  for (const llvm::PHINode& phi : to.phis()) {
    const Lanes lanes = lanes_of(phi.getIncomingValueForBlock(&from));
    edge.values.insert(edge.values.end(), lanes.begin(), lanes.end());
  }
  kernel_.locations[builder_.location].edges.push_back(std::move(edge));
}

void Lowering::lower_terminator(const llvm::Instruction& terminator) {
  const llvm::BasicBlock& block = *terminator.getParent();
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    if (branch->isConditional())
      add_edge(lanes_of(branch->getCondition())[0], block, *branch->getSuccessor(0));
    add_edge(std::nullopt, block, *branch->getSuccessor(branch->getNumSuccessors() - 1));
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    const ValueId key = lanes_of(choice->getCondition())[0];
    for (const auto& label : choice->cases())
      add_edge(builder_.compare({ir::equal}, key, lanes_of(label.getCaseValue())[0]), block,
               *label.getCaseSuccessor());
    add_edge(std::nullopt, block, *choice->getDefaultDest());
  } else if (llvm::isa<llvm::UnreachableInst>(terminator)) {
    kernel_.locations[builder_.location].unreachable = true;
  } else if (!llvm::isa<llvm::ReturnInst>(terminator)) {
    throw Unsupported("a computed jump");
  }
}

}  // namespace cldrift::frontend
