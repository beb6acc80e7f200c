// Objects, addresses, loads and stores.
#include <cstring>

#include <fmt/core.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "frontend/folding.h"
#include "frontend/lowering.h"
#include "ir/question.h"

namespace cldrift::frontend {
namespace {

constexpr std::uint64_t max_variable_size = std::uint64_t{1} << 24;
constexpr std::uint64_t max_unrolled_words = 64;

Type scalar_type(const llvm::Type& type) {
  if (type.isHalfTy()) return Type::f16;
  if (type.isFloatTy()) return Type::f32;
  if (type.isDoubleTy()) return Type::f64;
  if (type.isTargetExtTy() && type.getTargetExtName() == "spirv.Sampler") return Type::i32;
  if (type.isPointerTy() || type.isTargetExtTy()) return Type::ptr;
  if (type.isIntegerTy() &&
      ir::width_of(ir::integer_type(type.getIntegerBitWidth())) == type.getIntegerBitWidth())
    return ir::integer_type(type.getIntegerBitWidth());
  throw Unsupported("a number of unusual width");
}

ir::Object variable_named(llvm::StringRef name, ir::Space space, std::uint64_t size) {
  if (size > max_variable_size)
    throw ir::InputError(fmt::format("declares '{}' with more than {} bytes", name.str(), max_variable_size));
  size = std::max<std::uint64_t>(size, 1);
  return {.name = name.str(), .space = space, .size = size, .layout = {static_cast<std::uint32_t>(size)}};
}

}  // namespace

bool Lowering::is_byte_string(const llvm::Type& type) {
  const unsigned width = type.isIntegerTy() ? type.getIntegerBitWidth() : 1;
  return width % 8 == 0 && ir::width_of(ir::integer_type(width)) != width;
}

std::vector<Lowering::Leaf> Lowering::leaves_of(llvm::Type* type) const {
  std::vector<Leaf> leaves;
  const auto append = [&](const std::vector<Leaf>& part, std::uint64_t start) {
    for (const Leaf& leaf : part) leaves.push_back({leaf.type, start + leaf.offset});
  };
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i)
      append(leaves_of(record->getElementType(i)), layout_.getStructLayout(record)->getElementOffset(i));
  } else if (type->isArrayTy() || type->isVectorTy()) {
    llvm::Type* element = type->getContainedType(0);
    const std::vector<Leaf> part = leaves_of(element);
    const std::uint64_t count = type->isArrayTy() ? type->getArrayNumElements()
                                                  : llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
    for (std::uint64_t i = 0; i < count; ++i) append(part, i * layout_.getTypeAllocSize(element));
  } else if (is_byte_string(*type)) {
    for (unsigned i = 0; i < type->getIntegerBitWidth() / 8; ++i) leaves.push_back({Type::i8, i});
  } else {
    leaves.push_back({scalar_type(*type), 0});
  }
  return leaves;
}

ValueId Lowering::add_object(ir::Object object) {
  if (kernel_.objects.size() == ir::max_objects)
    throw ir::InputError(fmt::format("has more than {} arrays once its calls are inlined", ir::max_objects));
  return builder_.constant(Type::ptr, ir::address_of(kernel_.objects.add(std::move(object))));
}

void Lowering::bind_arguments() {
  for (const llvm::Argument& argument : function_.args()) {
    const ir::Object& object = facts_.arguments.at(argument.getArgNo());
    const ValueId address = add_object(object);
    Lanes& lanes = values_[&argument];
    if (argument.getType()->isPointerTy() || object.role == ir::Role::image) {
      lanes = {address};
      continue;
    }
    for (const Leaf& leaf : leaves_of(argument.getType()))
      lanes.push_back(builder_.load(leaf.type,
                                    builder_.offset(address, static_cast<std::int64_t>(leaf.offset)),
                                    ir::size_of(leaf.type)));
  }
}

ValueId Lowering::lower_global(const llvm::GlobalVariable& variable) {
  constexpr std::array spaces{ir::Space::constant, ir::Space::global, ir::Space::constant, ir::Space::local};
  const ir::Space space = spaces.at(variable.getAddressSpace());
  if (variable.isDeclaration())
    throw Unsupported(
        fmt::format("the variable '{}', which has no definition here", variable.getName().str()));
  // A variable of a function is named "function.variable".
  const llvm::StringRef name = variable.getName().substr(variable.getName().rfind('.') + 1);
  const ValueId address =
      add_object(variable_named(name, space, layout_.getTypeAllocSize(variable.getValueType())));
  values_[&variable] = {address};
  if (space == ir::Space::local) return address;
  const ir::ObjectId object = ir::object_at(kernel_[address].bits);
  std::vector<std::uint8_t> bytes(kernel_.objects[object].size);
  if (!variable.getInitializer()->isNullValue()) {
    const std::vector<Leaf> leaves = leaves_of(variable.getValueType());
    const Lanes lanes = lanes_of(variable.getInitializer());
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const ir::Bits bits = kernel_.constant(lanes[i]).value_or(0);
      std::memcpy(&bytes[leaves[i].offset], &bits, ir::size_of(leaves[i].type));
    }
  }
  kernel_.objects[object].folds_otherwise = variable.getSection() == folded_section;
  kernel_.objects[object].initial = std::move(bytes);
  return address;
}

ValueId Lowering::lower_address(const llvm::GEPOperator& address) {
  ValueId pointer = lanes_of(address.getPointerOperand())[0];
  for (auto step = llvm::gep_type_begin(address); step != llvm::gep_type_end(address); ++step) {
    if (llvm::StructType* record = step.getStructTypeOrNull()) {
      const auto member =
          static_cast<unsigned>(llvm::cast<llvm::ConstantInt>(step.getOperand())->getZExtValue());
      pointer = builder_.offset(
          pointer, static_cast<std::int64_t>(layout_.getStructLayout(record)->getElementOffset(member)));
    } else {
      pointer =
          builder_.offset(pointer, lanes_of(step.getOperand())[0], step.getSequentialElementStride(layout_));
    }
  }
  return pointer;
}

Lanes Lowering::lower_access(const llvm::Instruction& instruction) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    if (!variable->isStaticAlloca() || variable->isArrayAllocation())
      throw Unsupported("an array of variable length");
    return {add_object(variable_named(variable->getName().split('.').first, ir::Space::private_memory,
                                      layout_.getTypeAllocSize(variable->getAllocatedType())))};
  }
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  const llvm::Align alignment =
      store != nullptr ? store->getAlign() : llvm::cast<llvm::LoadInst>(instruction).getAlign();
  const ValueId pointer = lanes_of(llvm::getLoadStorePointerOperand(&instruction))[0];
  const std::vector<Leaf> leaves =
      leaves_of(store != nullptr ? store->getValueOperand()->getType() : instruction.getType());
  Lanes lanes = store != nullptr ? lanes_of(store->getValueOperand()) : Lanes(leaves.size());
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const ValueId address = builder_.offset(pointer, static_cast<std::int64_t>(leaves[i].offset));
    const std::uint64_t aligned = llvm::commonAlignment(alignment, leaves[i].offset).value();
    if (store != nullptr) {
      builder_.store(address, lanes[i], aligned);
    } else {
      lanes[i] = builder_.load(leaves[i].type, address, aligned);
      kernel_.ops[lanes[i]].lane = static_cast<std::uint8_t>(i);
    }
  }
  return lanes;
}

// A copy or a fill moves words of up to four bytes, so that a float stays in one piece. An array of doubles
// is filled by eight.
void Lowering::lower_block_transfer(const llvm::MemIntrinsic& transfer) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(transfer.getLength());
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&transfer);
  if (length == nullptr || llvm::isa<llvm::MemMoveInst>(transfer))
    throw Unsupported("a copy of variable length or direction");
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(transfer.getDest());
  const llvm::Type* element = variable != nullptr ? variable->getAllocatedType() : nullptr;
  while (element != nullptr && element->isArrayTy()) element = element->getArrayElementType();
  const bool fills_doubles = copy == nullptr && element != nullptr && element->getScalarType()->isDoubleTy();
  llvm::Align alignment = llvm::commonAlignment(
      std::min(transfer.getDestAlign().valueOrOne(), llvm::Align(fills_doubles ? 8 : 4)),
      length->getZExtValue());
  if (copy != nullptr) alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  const std::uint64_t size = alignment.value();
  const Type word = ir::integer_type(static_cast<unsigned>(8 * size));
  const ValueId to = lanes_of(transfer.getRawDest())[0];
  ValueId source = lanes_of(transfer.getArgOperand(1))[0];
  if (copy == nullptr)
    source = builder_.binary(Opcode::mul, builder_.resize(source, {word}),
                             builder_.constant(word, ir::mask_of(word) / 0xff));
  const auto move = [&](ValueId index) {
    const ValueId value =
        copy != nullptr ? builder_.load(word, builder_.offset(source, index, size), size) : source;
    if (copy != nullptr) kernel_.ops[value].internal = true;
    builder_.store(builder_.offset(to, index, size), value, size);
  };
  const auto number = [&](std::uint64_t value) { return builder_.constant(Type::i64, value); };
  const std::uint64_t words = length->getZExtValue() / size;
  if (words > max_unrolled_words)
    builder_.repeat({number(0), number(words), number(1)}, move);
  else
    for (std::uint64_t i = 0; i < words; ++i) move(number(i));
}

}  // namespace cldrift::frontend
