// The pure operations of the IR as expressions of OpenCL C. Integers are unsigned there, and a half is its
// bits.
#pragma once

#include "devices/compare/stand_in.h"

namespace cldrift::devices {

// Of a variable that holds such a value; not of a pointer.
std::string_view c_type_of(ir::Type type);

// The macros and functions that expressions use.
std::string_view prelude_of_expressions();
// The function of cldrift_math.h by which a call is computed, if it is by one.
const math::Function* library_function_for(const ir::Op& op);

class Expressions {
 public:
  explicit Expressions(const ir::Kernel& kernel) : kernel_(kernel) {}

  // Its variable, or a constant. Throws Unwritable, as all below do.
  std::string value(ir::ValueId id) const;
  // As a signed integer.
  std::string signed_value(ir::ValueId id) const;
  // What `ieee` gives, as nearly as a device can.
  std::string computed(ir::ValueId id) const;
  // The operation's own variable, one ulp higher unless OpenCL prescribes that result.
  std::string raised(ir::ValueId id) const;

 private:
  std::string number(ir::ValueId id) const;
  std::string integer(const ir::Op& op) const;
  std::string real(const ir::Op& op) const;
  std::string conversion(const ir::Op& op) const;
  std::string comparison(const ir::Op& op) const;
  std::string call(const ir::Op& op) const;

  const ir::Kernel& kernel_;
};

}  // namespace cldrift::devices
