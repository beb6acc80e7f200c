#include "frontend/builtins.h"

#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include "frontend/device_kinds.h"

namespace cldrift::frontend {
namespace {

// Reads one of the demangler's parameters, such as "unsigned int vector[4] const AS1*".
Parameter read_parameter(llvm::StringRef text) {
  constexpr std::array<std::pair<llvm::StringRef, Type>, 7> types{{{"char", Type::i8},
                                                                   {"short", Type::i16},
                                                                   {"int", Type::i32},
                                                                   {"long", Type::i64},
                                                                   {"half", Type::f16},
                                                                   {"float", Type::f32},
                                                                   {"double", Type::f64}}};
  Parameter parameter{.is_pointer = text.ends_with("*"),
                      .is_local = text.contains("AS3"),
                      .is_sampler = text == "ocl_sampler"};
  parameter.scalar.is_signed = !text.consume_front("unsigned ");
  for (const auto& [name, type] : types)
    if (text.starts_with(name)) parameter.scalar.type = type;
  text.split("vector[").second.consumeInteger(10, parameter.count);
  return parameter;
}

}  // namespace

Call demangle(const std::string& symbol) {
  const std::string text = llvm::demangle(symbol);
  const auto [name, rest] = llvm::StringRef(text).split('(');
  Call call{.name = name.str()};
  if (rest.size() > 1)
    for (const llvm::StringRef parameter : llvm::split(rest.drop_back(), ", "))
      call.parameters.push_back(read_parameter(parameter));
  return call;
}

Lanes lower_builtin(Builder& builder, const Call& call) {
  constexpr std::array topics{lower_work_item, lower_collective, lower_atomic,     lower_image,
                              lower_transfer,  lower_conversion, lower_relational, lower_integer,
                              lower_bit_field, lower_math};
  // The other topics take any function of floats for a mathematical one.
  if (!vendor_of(call.name).empty()) {
    if (Lowered lanes = lower_vendor(builder, call)) return *lanes;
  } else {
    for (const auto topic : topics)
      if (Lowered lanes = topic(builder, call)) return *lanes;
  }
  throw Unsupported(fmt::format("the function '{}'", call.name));
}

}  // namespace cldrift::frontend
