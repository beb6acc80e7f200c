#include "frontend/device_kinds.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/vendor_declarations.h"

namespace cldrift::frontend {
namespace {

// A macro is `NAME` if it is 1, `NAME?` if it may also be undefined, and `NAME=A|B` if it has one of these
// values. One that only other kinds list is undefined. frontend/README.md gives the sources.
struct Kind {
  std::string_view name;
  std::string_view macros;
  std::string_view prefixes;  // of its own functions and constants
  const char* declarations = "";
};

const std::array kinds{
    Kind{"", "__SPIR __SPIR__ __SPIR64 __SPIR64__"},
    Kind{"NVIDIA",
         "__NV_CL_C_VERSION=120|110|200|300 __NVPTX__? __PTX__? cl_nv_compiler_options "
         "cl_nv_device_attribute_query cl_nv_pragma_unroll cl_nv_copy_opts? cl_nv_create_buffer?"},
    Kind{"AMD",
         "__AMD__ __AMDGPU__ __AMDGCN__ __AMDGCN_WAVEFRONT_SIZE=64|32 "
         "__AMDGCN_WAVEFRONT_SIZE__=__AMDGCN_WAVEFRONT_SIZE __HAS_FMAF__ __HAS_FP64__ __HAS_LDEXPF__ "
         "cl_amd_media_ops cl_amd_media_ops2 cl_amd_fp64? cl_amd_printf? cl_amd_device_attribute_query?",
         "amd_ __builtin_amdgcn_", amd_declarations},
    Kind{"Intel",
         "__SPIR__? __SPIR64__? cl_intel_subgroups cl_intel_subgroups_short cl_intel_subgroups_char? "
         "cl_intel_subgroups_long? cl_intel_subgroup_local_block_io? cl_intel_required_subgroup_size",
         "intel_", intel_declarations},
    Kind{"PoCL on x86",
         "POCL_DEVICE_ADDRESS_BITS=64 __linux__ __unix__ __x86_64__ __x86_64 __amd64__ __SSE__ __SSE2__ "
         "__SSE4_1__ __AVX__? __AVX2__? __FMA__?"},
    Kind{"PoCL on Arm", "POCL_DEVICE_ADDRESS_BITS=64 __linux__ __unix__ __aarch64__ __ARM_FEATURE_FMA"},
    Kind{"Apple", "__APPLE__ __x86_64__=|1 __aarch64__=|1 cl_APPLE_gl_sharing cl_APPLE_fp64_basic_ops?"},
    Kind{"Mali",
         "cl_arm_core_id cl_arm_printf cl_arm_non_uniform_work_group_size cl_arm_integer_dot_product_int8? "
         "cl_arm_integer_dot_product_accumulate_int8?",
         "arm_", arm_declarations},
    Kind{"Adreno",
         "cl_qcom_ext_host_ptr cl_qcom_perf_hint cl_qcom_subgroup_shuffle? cl_qcom_reqd_sub_group_size? "
         "cl_qcom_dot_product8?",
         "qcom_ CLK_SUB_GROUP_SHUFFLE_", qualcomm_declarations},
};

// In these lists, a word that ends in `*` is a prefix.

// A device of any kind may have or lack each of these.
constexpr std::string_view optional_features = "cl_khr_* cl_ext_* FP_FAST_FMA* __IMAGE_SUPPORT__";
// Compilers take their names from here, and hosts seldom do.
constexpr std::string_view reserved = "__* cl_* FP_FAST_FMA* FP_ILOGB* POCL_*";
// The same on every 64-bit, little-endian device of the full profile, under the same options.
constexpr std::string_view fixed =
    "__LINE__ __FILE__ __COUNTER__ __STDC* __FLT_* __DBL_* __OPENCL_C_VERSION__ __FAST_RELAXED_MATH__ "
    "__FINITE_MATH_ONLY__ __ENDIAN_LITTLE__ __LITTLE_ENDIAN__ __BIG_ENDIAN__ __BYTE_ORDER__ __ORDER_* "
    "__LP64__ __SIZEOF_POINTER__ __EMBEDDED_PROFILE__ cles_* __opencl_c_int64 __kernel_exec __has_include* "
    "cl_khr_byte_addressable_store cl_khr_global_int32_* cl_khr_local_int32_* _Pragma";
// A header that is shared with these languages tests for them.
constexpr std::string_view of_other_languages =
    "__cplusplus __OPENCL_CPP_VERSION__ __CUDA* __NVCC__ __HIP* __METAL* __SYCL* __OBJC__ __INTELLISENSE__ "
    "__CDT_PARSER__ __CLION_IDE__";
constexpr std::string_view need_doubles =
    "FP_FAST_FMA __opencl_c_fp64 cl_amd_fp64 cl_APPLE_fp64_basic_ops __HAS_FP64__";
constexpr std::string_view need_halves = "FP_FAST_FMA_HALF";
// Asked as `__has_builtin(name)`.
constexpr std::string_view operators =
    "__has_builtin __has_attribute __has_extension __has_feature "
    "__is_identifier __is_target_arch __is_target_vendor __is_target_os";

bool is_in(std::string_view list, llvm::StringRef name) {
  return llvm::any_of(llvm::split(list, ' '), [&](llvm::StringRef word) {
    return word.consume_back("*") ? name.starts_with(word) : name == word;
  });
}

using Values = std::vector<std::string>;
using Macros = std::map<std::string, Values>;

// For each kind, every macro that any kind lists.
const Macros& macros_of(const Device& device) {
  static const std::map<std::string_view, Macros> table = [] {
    std::map<std::string_view, Macros> all;
    for (const Kind& kind : kinds) {
      for (llvm::StringRef word : llvm::split(kind.macros, ' ')) {
        Values values = word.consume_back("?") ? Values{"1", ""} : Values{"1"};
        const auto [name, listed] = word.split('=');
        if (!listed.empty()) values.clear();
        if (!listed.empty())
          for (const llvm::StringRef value : llvm::split(listed, '|')) values.push_back(value.str());
        for (const Kind& other : kinds) all[other.name].try_emplace(name.str(), Values{""});
        all[kind.name][name.str()] = std::move(values);
      }
    }
    return all;
  }();
  return table.at(device.kind);
}

bool is_stated(std::string_view name, const BuildOptions& options) {
  return std::ranges::adjacent_find(options.for_clang, [&](const std::string& flag, llvm::StringRef macro) {
           return (flag == "-D" || flag == "-U") &&
                  macro.substr(0, macro.find_first_of("=(")) == llvm::StringRef(name);
         }) != options.for_clang.end();
}

// 200 for `CL_VERSION_2_0`, and 0 for a name of another form.
unsigned version_named(llvm::StringRef name) {
  unsigned major = 0;
  unsigned minor = 0;
  if (!name.consume_front("CL_VERSION_") || name.consumeInteger(10, major) || !name.consume_front("_") ||
      name.getAsInteger(10, minor))
    return 0;
  return (major * 100) + (minor * 10);
}

// A device that is older than the version does not define its macro.
bool asks_for_later_version(const MacroUse& use, const BuildOptions& options) {
  return (use.tests_definition || use.tests_value) &&
         version_named(use.name) > std::max(options.language_version, 120U);
}

// Of a name that is in no table. The numbers fall on each side of those that it is compared with.
Values supposed_values(const MacroUse& use) {
  if (const unsigned version = version_named(use.name); version != 0) return {"", std::to_string(version)};
  if (is_in(operators, use.name)) return use.tests_definition ? Values{"0", ""} : Values{"0"};
  Values values{"1"};
  if (!use.is_in_code) values.emplace_back();
  if (use.name.starts_with("__has_") || use.name.starts_with("__is_")) return values;
  if (use.tests_value || use.is_in_code) values.emplace_back("1000000000");
  for (const std::uint64_t number : use.compared)
    values.insert(values.end(), {std::to_string(number), std::to_string(number + 1)});
  if (use.tests_value || use.is_in_code) values.emplace_back("0");
  return values;
}

std::optional<Values> known_values(const MacroUse& use, const Device& device, const BuildOptions& options) {
  if (const auto listed = macros_of(device).find(use.name); listed != macros_of(device).end())
    return listed->second;
  if (use.name == "__OPENCL_VERSION__") {
    Values versions;
    for (const unsigned version : {120, 200, 210, 220, 300})
      if (version >= options.language_version) versions.push_back(std::to_string(version));
    return versions;
  }
  const bool has_features = options.language_version >= 300;
  if (use.name == "__opencl_c_fp64" && has_features) return Values{};  // it follows the extension
  if (is_in(optional_features, use.name) || (has_features && use.name.starts_with("__opencl_c_")))
    return Values{"1", ""};
  return std::nullopt;
}

}  // namespace

Definer definer_of(const MacroUse& use, const BuildOptions& options) {
  if (is_stated(use.name, options) || is_in(fixed, use.name) || is_in(of_other_languages, use.name))
    return Definer::language;
  if (asks_for_later_version(use, options)) return Definer::device;
  const bool is_own = use.value.empty() && use.is_defined_later;
  if (!is_in(reserved, use.name))
    return use.value.empty() && !is_own && !use.name.starts_with("CL_VERSION_") ? Definer::host
                                                                                : Definer::language;
  const bool is_guard = is_own && !use.is_more_than_guard && !use.name.starts_with("cl_");
  return is_guard && !known_values(use, {}, options) ? Definer::language : Definer::device;
}

// Other reserved words are more often parts of the names of types, functions and variables.
bool looks_like_device_macro(std::string_view name) {
  if (!is_in(reserved, name) || (name.ends_with("_") && !name.ends_with("__"))) return false;
  return macros_of({}).contains(std::string(name)) || is_in(optional_features, name) ||
         name.starts_with("__opencl_c_") ||
         (std::ranges::any_of(name, llvm::isUpper) && std::ranges::none_of(name, llvm::isLower));
}

// Compilers that are built on Clang only warn of the pragma, and go on to the arms for a device without it.
bool requires_extension(const MacroLog& log, const std::string& extension) {
  return log.enabled.contains(extension) && log.find(extension) == nullptr &&
         (extension != doubles_macro || log.find("__opencl_c_fp64") == nullptr);
}

std::vector<Device> vendors_devices() {
  std::vector<Device> devices;
  for (const Kind& kind : kinds)
    if (!kind.name.empty()) devices.push_back({std::string(kind.name)});
  return devices;
}

std::optional<std::string> vendors_doubles_on(const Device& device) {
  if (!device.lacks(doubles_macro)) return std::nullopt;
  for (const char* name : vendors_doubles_macros)
    if (device.macros.contains(name) && !device.lacks(name)) return name;
  return std::nullopt;
}

Doubles doubles_on(const Device& device) {
  return device.lacks(doubles_macro) && !vendors_doubles_on(device) ? Doubles::absent : Doubles::available;
}

std::optional<std::string> extension_behind(std::string_view name) {
  if (is_in(need_doubles, name)) return doubles_macro;
  return is_in(need_halves, name) ? std::optional<std::string>(halves_macro) : std::nullopt;
}

std::optional<std::string> value_on(const Device& device, const std::string& name) {
  if (const std::optional<std::string> extension = extension_behind(name);
      extension && device.lacks(*extension) &&
      (*extension != doubles_macro || name == "__opencl_c_fp64" || !vendors_doubles_on(device)))
    return "";
  if (const auto set = device.macros.find(name); set != device.macros.end()) return set->second;
  const auto listed = macros_of(device).find(name);
  return listed != macros_of(device).end() ? std::optional(listed->second[0]) : std::nullopt;
}

std::vector<MacroValue> values_for(const MacroUse& use, const Device& device, const BuildOptions& options) {
  const std::optional<Values> known = known_values(use, device, options);
  std::vector<MacroValue> values;
  for (const std::string& value : known ? *known : supposed_values(use)) values.push_back({value, !known});
  return values;
}

std::string_view vendor_of(std::string_view name) {
  for (const Kind& kind : kinds)
    for (const llvm::StringRef prefix : llvm::split(kind.prefixes, ' '))
      if (!prefix.empty() && name.starts_with(std::string_view(prefix))) return kind.name;
  return {};
}

// A redefined operator turns each question into a name of its own, which is undefined until it is set.
std::string prelude_for(const Device& device, const BuildOptions& options) {
  if (device == Device()) return "";
  std::set<std::string> names;
  for (const auto& [name, values] : macros_of(device)) names.insert(name);
  for (const auto& [name, value] : device.macros) names.insert(name);
  if (device.lacks(doubles_macro)) names.insert({"FP_FAST_FMA", "__opencl_c_fp64"});
  std::string text = "#pragma clang system_header\n";
  // Clang's own table has the functions on doubles only while the standard macro is defined.
  if (vendors_doubles_on(device)) text += "#include <opencl-c.h>\n";
  text += std::ranges::find(kinds, device.kind, &Kind::name)->declarations;
  for (const std::string& name : names) {
    if (is_stated(name, options)) continue;
    text += fmt::format("#undef {}\n", name);
    if (const std::string value = value_on(device, name).value_or(""); !value.empty())
      text += is_in(operators, name) ? fmt::format("#define {0}(x) {0}_##x\n", name)
                                     : fmt::format("#define {} {}\n", name, value);
  }
  return text;
}

}  // namespace cldrift::frontend
