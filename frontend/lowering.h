// One flattened LLVM function to one transition system.
#pragma once

#include <unordered_map>

#include "frontend/builder.h"
#include "frontend/source_facts.h"

namespace llvm {
class BasicBlock;
class CallInst;
class Constant;
class DataLayout;
class DILocation;
class Function;
class GEPOperator;
class GlobalVariable;
class Instruction;
class MemIntrinsic;
class Type;
class Value;
}  // namespace llvm

namespace cldrift::frontend {

// Throws ir::InputError if the kernel is past a limit of the IR.
ir::Kernel lower(const llvm::Function& function, const KernelFacts& facts, const SourceFacts& source);

// The state of one lowering. Its methods are in lowering.cpp (control), lowering_values.cpp and
// lowering_memory.cpp.
class Lowering {
 public:
  Lowering(const llvm::Function& function, const KernelFacts& facts, const SourceFacts& source);
  ir::Kernel run();

 private:
  // One scalar of a value in memory.
  struct Leaf {
    Type type;
    std::uint64_t offset;
  };

  ir::SpanId span_of(const llvm::DILocation* place);
  void lower_block(const llvm::BasicBlock& block);
  void lower_terminator(const llvm::Instruction& terminator);
  void add_edge(std::optional<ValueId> guard, const llvm::BasicBlock& from, const llvm::BasicBlock& to);
  void give_up_on(const llvm::Instruction& instruction, const std::string& what);

  Lanes lanes_of(const llvm::Value* value);
  Lanes lower_constant(const llvm::Constant& constant);
  Lanes lower_instruction(const llvm::Instruction& instruction);
  Lanes lower_arithmetic(const llvm::Instruction& instruction);
  // SROA cuts structs and unions into integers of 3, 5, 6 or more bytes. Each byte of one is a lane.
  static bool is_byte_string(const llvm::Type& type);
  Lanes lower_byte_string(const llvm::Instruction& instruction);
  Lanes lower_rearrangement(const llvm::Instruction& instruction);
  Lanes lower_cast(unsigned opcode, const llvm::Value* value, llvm::Type* to);
  Lanes lower_call(const llvm::CallInst& call);

  std::vector<Leaf> leaves_of(llvm::Type* type) const;
  void bind_arguments();
  ValueId add_object(ir::Object object);
  ValueId lower_global(const llvm::GlobalVariable& variable);
  ValueId lower_address(const llvm::GEPOperator& address);
  Lanes lower_access(const llvm::Instruction& instruction);
  void lower_block_transfer(const llvm::MemIntrinsic& transfer);

  const llvm::Function& function_;
  const llvm::DataLayout& layout_;
  const KernelFacts& facts_;
  const SourceFacts& source_;
  ir::Kernel kernel_;
  Builder builder_{kernel_};
  std::unordered_map<const llvm::Value*, Lanes> values_;
  std::unordered_map<const llvm::BasicBlock*, ir::LocationId> blocks_;
  std::unordered_map<const llvm::DILocation*, ir::SpanId> spans_;
};

}  // namespace cldrift::frontend
