#include "ir/named_constants.h"

#include <cfloat>
#include <map>
#include <numbers>

namespace cldrift::ir {

std::optional<Real> constant_named(std::string_view name) {
  namespace math = std::numbers;
  static const std::map<std::string_view, Real> constants{{"FLT_MAX", FLT_MAX},
                                                          {"MAXFLOAT", FLT_MAX},
                                                          {"FLT_MIN", FLT_MIN},
                                                          {"FLT_EPSILON", FLT_EPSILON},
                                                          {"DBL_MAX", DBL_MAX},
                                                          {"DBL_MIN", DBL_MIN},
                                                          {"DBL_EPSILON", DBL_EPSILON},
                                                          {"HALF_MAX", 65504},
                                                          {"HALF_MIN", 0x1p-14L},
                                                          {"HALF_EPSILON", 0x1p-10L},
                                                          {"CHAR_MAX", INT8_MAX},
                                                          {"CHAR_MIN", INT8_MIN},
                                                          {"UCHAR_MAX", UINT8_MAX},
                                                          {"SHRT_MAX", INT16_MAX},
                                                          {"SHRT_MIN", INT16_MIN},
                                                          {"USHRT_MAX", UINT16_MAX},
                                                          {"INT_MAX", INT32_MAX},
                                                          {"INT_MIN", INT32_MIN},
                                                          {"UINT_MAX", UINT32_MAX},
                                                          {"LONG_MAX", INT64_MAX},
                                                          {"LONG_MIN", INT64_MIN},
                                                          {"ULONG_MAX", UINT64_MAX},
                                                          {"M_E", math::e},
                                                          {"M_LOG2E", math::log2e},
                                                          {"M_LOG10E", math::log10e},
                                                          {"M_LN2", math::ln2},
                                                          {"M_LN10", math::ln10},
                                                          {"M_PI", math::pi},
                                                          {"M_PI_2", math::pi / 2},
                                                          {"M_PI_4", math::pi / 4},
                                                          {"M_1_PI", math::inv_pi},
                                                          {"M_2_PI", 2 * math::inv_pi},
                                                          {"M_2_SQRTPI", 2 * math::inv_sqrtpi},
                                                          {"M_SQRT2", math::sqrt2},
                                                          {"M_SQRT1_2", math::sqrt2 / 2}};
  const bool is_float = name.starts_with("M_") && name.ends_with("_F");
  const auto found = constants.find(name.substr(0, name.size() - (is_float ? 2 : 0)));
  if (found == constants.end()) return std::nullopt;
  return is_float ? static_cast<float>(found->second) : found->second;
}

}  // namespace cldrift::ir
