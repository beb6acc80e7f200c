#include "devices/compare/expressions.h"

#include <fmt/format.h>

namespace cldrift::devices {
namespace {

using ir::Opcode;
using ir::Type;
using Words = std::vector<std::string>;

// A float function is computed in double where the device has that. It is then correctly rounded, but for a
// sliver of an ulp, so a step of one more stays within every bound of 2 ulps or more. So it does from a
// double function of cldrift_math.h. No step starts at a power of two, where ulps change size and most
// prescribed results lie.
constexpr std::string_view prelude = R"(// Written by `cldrift compare`.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif
#define ACCESSES(T) \
  typedef T __attribute__((may_alias)) any_##T; \
  typedef T __attribute__((may_alias, aligned(1))) packed_##T;
ACCESSES(uchar) ACCESSES(ushort) ACCESSES(uint) ACCESSES(ulong) ACCESSES(float)
#define RAISED(T, x, bits, fraction) \
  (isnormal(x) && (as_##bits(x) & fraction) != 0 && isnormal(as_##T(as_##bits(x) + 1)) \
       ? as_##T(x > 0 ? as_##bits(x) + 1 : as_##bits(x) - 1) : x)
#define TO_HALF(T, mode) \
  ushort half_of_##T##mode(T x) { ushort h; vstore_half##mode(x, 0, (__private half *)&h); return h; }
TO_HALF(float, _rte) TO_HALF(float, _rtz) TO_HALF(float, _rtp) TO_HALF(float, _rtn)
float float_of_half(ushort h) { return vload_half(0, (const __private half *)&h); }
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ACCESSES(double)
TO_HALF(double, _rte) TO_HALF(double, _rtz) TO_HALF(double, _rtp) TO_HALF(double, _rtn)
#define WIDE1 convert_double
#define WIDE(lanes, x) convert_double##lanes(x)
#define RAISED_float(x) RAISED(float, x, uint, 0x7fffffu)
#define RAISED_double(x) RAISED(double, x, ulong, 0xffffffffffffful)
#else
#define WIDE1
#define WIDE(lanes, x) (x)
#define RAISED_float(x) (x)
#endif
#ifdef EXACT_QUOTIENTS
#define EXACT(x) (x)
#else
#define EXACT(x) WIDE1(x)
#endif
#define PARTS(T) \
  int exponent_##T(T x, T y) { int second; frexp(x, &second); return second; } \
  int quotient_##T(T x, T y) { int second; remquo(x, y, &second); return second; } \
  int sign_##T(T x, T y) { int second; lgamma_r(x, &second); return second; } \
  T frexp_##T(T x) { int rest; return frexp(x, &rest); } \
  T fract_##T(T x) { T rest; return fract(x, &rest); } \
  T modf_##T(T x) { T rest; return modf(x, &rest); }
PARTS(float)
#ifdef cl_khr_fp64
PARTS(double)
#endif
)";

std::string_view signed_type_of(Type type) { return c_type_of(type == Type::i1 ? Type::i8 : type).substr(1); }
std::string_view real_type_of(Type type) { return type == Type::f64 ? "double" : "float"; }

std::string_view suffix_of(ir::Rounding rounding) {
  constexpr std::array suffixes{"_rte", "_rtz", "_rtp", "_rtn", "_rte"};
  return suffixes.at(static_cast<std::size_t>(rounding));
}

std::string relations(std::uint8_t mask, const std::string& a, const std::string& b) {
  constexpr std::array<const char*, 8> patterns{"0",
                                                "{0} == {1}",
                                                "{0} > {1}",
                                                "{0} >= {1}",
                                                "{0} < {1}",
                                                "{0} <= {1}",
                                                "{0} < {1} || {0} > {1}",
                                                "{0} == {0} && {1} == {1}"};
  const bool negates = (mask & ir::unordered) != 0;
  return fmt::format("{}({})", negates ? "!" : "",
                     fmt::format(fmt::runtime(patterns.at((negates ? ~mask : mask) & 7)), a, b));
}

}  // namespace

std::string_view prelude_of_expressions() { return prelude; }

const math::Function* library_function_for(const ir::Op& op) {
  const fp_models::Builtin* builtin = op.code == Opcode::call ? fp_models::builtin_of(op) : nullptr;
  if (builtin == nullptr || builtin->portable != nullptr)
    return builtin != nullptr ? builtin->portable : nullptr;
  return op.type == Type::f64 && builtin->rule == fp_models::Rule::ulps
             ? math::function_for(builtin->computes)
             : nullptr;
}

std::string_view c_type_of(Type type) {
  switch (type) {
    case Type::i1:
    case Type::i8: return "uchar";
    case Type::i16:
    case Type::f16: return "ushort";
    case Type::i32: return "uint";
    case Type::f32: return "float";
    case Type::f64: return "double";
    default: return "ulong";
  }
}

std::string Expressions::value(ir::ValueId id) const {
  const ir::Op& op = kernel_[id];
  if (!ir::is_immediate(op.code)) return fmt::format("v{}", ir::index_of(id));
  const ir::Bits bits = op.code == Opcode::constant ? op.bits : 0;
  if (op.type == Type::ptr && bits != 0) {
    const ir::ObjectId object = ir::object_at(bits);
    if (ir::index_of(object) >= kernel_.objects.size())
      return fmt::format("(__global uchar *){}ul", bits);  // an event
    return fmt::format("(o{} + {})", ir::index_of(object),
                       static_cast<std::int64_t>(bits - ir::address_of(object)));
  }
  if (op.type == Type::ptr) return "0";
  if (op.type == Type::f32) return fmt::format("as_float({:#x}u)", bits);
  if (op.type == Type::f64) return fmt::format("as_double({:#x}ul)", bits);
  return fmt::format("({}){}ul", c_type_of(op.type), bits);
}

std::string Expressions::signed_value(ir::ValueId id) const {
  const Type type = kernel_[id].type;
  return fmt::format("({}){}{}", signed_type_of(type), type == Type::i1 ? "-" : "",
                     type == Type::ptr ? "(ulong)" + value(id) : value(id));
}

std::string Expressions::number(ir::ValueId id) const {
  if (kernel_[id].type == Type::f16) return fmt::format("float_of_half({})", value(id));
  return ir::is_float(kernel_[id].type) ? value(id) : signed_value(id);
}

std::string Expressions::computed(ir::ValueId id) const {
  const ir::Op& op = kernel_[id];
  if (op.code == Opcode::select)
    return fmt::format("{} ? {} : {}", value(op.args[0]), value(op.args[1]), value(op.args[2]));
  if (op.code == Opcode::icmp || op.code == Opcode::fcmp || op.code == Opcode::classify)
    return comparison(op);
  if (op.code == Opcode::bitcast || op.code == Opcode::fconvert || op.code == Opcode::int_to_float ||
      op.code == Opcode::float_to_int)
    return conversion(op);
  if (!ir::is_float_arithmetic(op.code))
    return op.type == Type::i1 ? fmt::format("({}) & 1", integer(op)) : integer(op);
  if (op.type != Type::f16) return real(op);
  // Rounding to float first changes no sum, product, quotient or root of halves.
  if (op.code == Opcode::fma || op.name == "nextafter" || op.name == "nan")
    throw Unwritable("a function on halves that floats cannot stand for");
  return fmt::format("half_of_float_rte({})", real(op));
}

std::string Expressions::raised(ir::ValueId id) const {
  const ir::Op& op = kernel_[id];
  Words tests;
  for (const ir::ValueId arg : op.args)
    if (ir::is_float(kernel_[arg].type))
      tests.push_back(
          fmt::format("{}({})", fp_models::lanes_of(op) == 1 ? "isnormal" : "isfinite", value(arg)));
  return fmt::format("{0} ? RAISED_{1}({2}) : {2}", fmt::join(tests, " && "), c_type_of(op.type), value(id));
}

// A narrow operand is widened first, since C would make it a signed int.
std::string Expressions::integer(const ir::Op& op) const {
  static const std::map<Opcode, const char*> patterns{{Opcode::add, "{w} + {b}"},
                                                      {Opcode::sub, "{w} - {b}"},
                                                      {Opcode::mul, "{w} * {b}"},
                                                      {Opcode::udiv, "{w} / {b}"},
                                                      {Opcode::urem, "{w} % {b}"},
                                                      {Opcode::sdiv, "{sa} / {sb}"},
                                                      {Opcode::srem, "{sa} % {sb}"},
                                                      {Opcode::shl, "{w} << ({b} & {top})"},
                                                      {Opcode::lshr, "{w} >> ({b} & {top})"},
                                                      {Opcode::ashr, "{sa} >> ({b} & {top})"},
                                                      {Opcode::bit_and, "{a} & {b}"},
                                                      {Opcode::bit_or, "{a} | {b}"},
                                                      {Opcode::bit_xor, "{a} ^ {b}"},
                                                      {Opcode::umin, "min({a}, {b})"},
                                                      {Opcode::umax, "max({a}, {b})"},
                                                      {Opcode::smin, "min({sa}, {sb})"},
                                                      {Opcode::smax, "max({sa}, {sb})"},
                                                      {Opcode::umul_hi, "mul_hi({a}, {b})"},
                                                      {Opcode::smul_hi, "mul_hi({sa}, {sb})"},
                                                      {Opcode::clz, "clz({a})"},
                                                      {Opcode::ctz, "popcount(({type})(~{w} & ({w} - 1)))"},
                                                      {Opcode::popcount, "popcount({a})"},
                                                      {Opcode::zext, "{a}"},
                                                      {Opcode::trunc, "{a}"},
                                                      {Opcode::sext, "{sa}"},
                                                      {Opcode::offset, "{a} + {sb}"}};
  const Type type = kernel_[op.args[0]].type;
  const std::string a = value(op.args[0]);
  return fmt::format(fmt::runtime(patterns.at(op.code)), fmt::arg("a", a),
                     fmt::arg("b", value(op.args.back())),
                     fmt::arg("w", ir::width_of(type) < 32 ? "(uint)" + a : a),
                     fmt::arg("sa", signed_value(op.args[0])), fmt::arg("sb", signed_value(op.args.back())),
                     fmt::arg("top", ir::width_of(type) - 1), fmt::arg("type", c_type_of(type)));
}

std::string Expressions::real(const ir::Op& op) const {
  static const std::map<Opcode, const char*> patterns{{Opcode::fadd, "{0} + {1}"},
                                                      {Opcode::fsub, "{0} - {1}"},
                                                      {Opcode::fmul, "{0} * {1}"},
                                                      {Opcode::fneg, "-{0}"}};
  constexpr std::array roundings{"rint", "trunc", "ceil", "floor", "round"};
  if (op.code == Opcode::call) return call(op);
  Words args;
  for (const ir::ValueId arg : op.args) args.push_back(number(arg));
  if (const auto found = patterns.find(op.code); found != patterns.end())
    return fmt::format(fmt::runtime(found->second), args[0], args.back());
  if (op.code == Opcode::fdiv || op.code == Opcode::sqrt)
    args[0] = op.type == Type::f64 ? args[0] : fmt::format("EXACT({})", args[0]);
  if (op.code == Opcode::fdiv) return fmt::format("{} / {}", args[0], args[1]);
  return fmt::format(
      "{}({})",
      op.code == Opcode::fround ? roundings.at(static_cast<std::size_t>(op.rounding)) : ir::name_of(op.code),
      fmt::join(args, ", "));
}

std::string Expressions::conversion(const ir::Op& op) const {
  const ir::ValueId arg = op.args[0];
  const Type from = kernel_[arg].type;
  if (op.code == Opcode::bitcast)
    return from == Type::ptr || op.type == Type::ptr
               ? "(ulong)" + value(arg)
               : fmt::format("as_{}({})", c_type_of(op.type), value(arg));
  const std::string operand = ir::is_float(from) || op.is_signed ? number(arg) : value(arg);
  const std::string_view mode = suffix_of(op.rounding);
  if (op.code == Opcode::float_to_int)
    return fmt::format("convert_{}_sat{}({})", op.is_signed ? signed_type_of(op.type) : c_type_of(op.type),
                       mode, operand);
  // An integer that no float holds is too large for a half.
  if (op.type == Type::f16) return fmt::format("half_of_{}{}({})", real_type_of(from), mode, operand);
  if (op.rounding == ir::Rounding::nearest) return fmt::format("({}){}", c_type_of(op.type), operand);
  return fmt::format("convert_{}{}({})", c_type_of(op.type), mode, operand);
}

std::string Expressions::comparison(const ir::Op& op) const {
  const auto operand = [&](ir::ValueId id) {
    if (op.code != Opcode::icmp || op.is_signed) return number(id);
    return kernel_[id].type == Type::ptr ? "(ulong)" + value(id) : value(id);
  };
  if (op.code != Opcode::classify) return relations(op.mask, operand(op.args[0]), operand(op.args[1]));
  const Type type = kernel_[op.args[0]].type;
  const std::string size =
      fmt::format("(as_{}({}) & {:#x}ul)", c_type_of(ir::integer_type(ir::width_of(type))), value(op.args[0]),
                  ir::sign_bit(type) - 1);
  return fmt::format("({0} & ({1} > {2}ul ? {4} : {1} == {2}ul ? {5} : {1} >= {3}ul ? {6} : {7})) != 0",
                     op.mask, size, ir::infinity_bits(type), ir::min_normal_bits(type), +ir::nan_class,
                     +ir::infinite_class, +ir::normal_class, +ir::tiny_class);
}

std::string Expressions::call(const ir::Op& op) const {
  const fp_models::Builtin& builtin = *fp_models::builtin_of(op);
  const Type type = kernel_[op.args[0]].type;
  const math::Function* portable = library_function_for(op);
  const std::string name(portable != nullptr ? portable->name : builtin.computes);
  if (name == "nan") return fmt::format("nan({})", value(op.args[0]));
  const bool widens = builtin.rule != fp_models::Rule::exact && type != Type::f64 && portable == nullptr;
  const unsigned lanes = fp_models::lanes_of(op);
  const std::string count = lanes > 1 ? fmt::to_string(lanes) : "";
  Words args;
  for (std::size_t first = 0; first < op.args.size(); first += lanes) {
    Words parts;
    for (unsigned lane = 0; lane < lanes; ++lane) parts.push_back(number(op.args[first + lane]));
    const std::string whole =
        lanes == 1 ? parts[0]
                   : fmt::format("(({}{})({}))", real_type_of(type), count, fmt::join(parts, ", "));
    args.push_back(
        widens && ir::is_float(kernel_[op.args[first]].type)
            ? (lanes > 1 ? fmt::format("WIDE({}, {})", count, whole) : fmt::format("WIDE1({})", whole))
            : whole);
  }
  if (name == "divide" || name == "recip")
    return fmt::format("{} / {}", args.size() > 1 ? args[0] : "1", args.back());
  if (const std::size_t dot = name.find('.'); dot != std::string::npos)
    return fmt::format("{}_{}({}, {})", name.substr(dot + 1), real_type_of(type), args[0], args.back());
  if (name == "frexp" || name == "fract" || name == "modf")
    return fmt::format("{}_{}({})", name, real_type_of(type), args[0]);
  const bool picks = lanes > 1 && (builtin.has(fp_models::normalises) || builtin.has(fp_models::crosses));
  return fmt::format("{}({}){}", name, fmt::join(args, ", "), picks ? fmt::format(".s{}", op.lane) : "");
}

}  // namespace cldrift::devices
