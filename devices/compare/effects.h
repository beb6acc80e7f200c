// The operations of the IR that touch memory, images or other work-items, as statements of OpenCL C.
#pragma once

#include "devices/compare/expressions.h"

namespace cldrift::devices {

// An object is the variable oN: a pointer to its bytes, an image or a sampler. All throw Unwritable.
class Effects {
 public:
  Effects(const fp_models::Model& model, bool is_volatile) : model_(model), is_volatile_(is_volatile) {}

  static std::string_view space_of(const ir::Object& object);
  // Of the variable for a value.
  std::string type_of(ir::ValueId id) const;
  // For an operation that is not pure.
  std::string statement(ir::ValueId id) const;
  // Declarations that the statements need, at the top of the kernel.
  std::string declarations() const;

 private:
  std::string_view space_of(ir::ValueId pointer) const;
  std::string place(const ir::Op& access) const;
  std::string query(const ir::Op& op) const;
  std::string atomic(ir::ValueId id) const;
  std::string collective(const ir::Op& op) const;
  std::string image(ir::ValueId id) const;
  std::string sampler(const ir::Op& read) const;

  const fp_models::Model& model_;
  const ir::Kernel& kernel_ = model_.kernel;
  Expressions write_{kernel_};
  bool is_volatile_;
};

}  // namespace cldrift::devices
