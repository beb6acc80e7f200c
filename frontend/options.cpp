#include "frontend/options.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "ir/question.h"
#include "support/paths.h"

namespace cldrift::frontend {
namespace {

const std::map<std::string_view, bool ir::MathOptions::*> math_options{
    {"-cl-mad-enable", &ir::MathOptions::mad_enable},
    {"-cl-no-signed-zeros", &ir::MathOptions::no_signed_zeros},
    {"-cl-unsafe-math-optimizations", &ir::MathOptions::unsafe_math},
    {"-cl-finite-math-only", &ir::MathOptions::finite_math},
    {"-cl-fast-relaxed-math", &ir::MathOptions::fast_relaxed_math},
    {"-cl-denorms-are-zero", &ir::MathOptions::denorms_are_zero},
    {"-cl-fp32-correctly-rounded-divide-sqrt", &ir::MathOptions::correctly_rounded},
};

const std::map<std::string_view, unsigned> versions{{"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120},
                                                    {"CL2.0", 200}, {"CL3.0", 300}, {"CL3.1", 310}};

// These change nothing that a platform is permitted to do. Each is a regular expression.
constexpr std::array without_effect{
    "-w", "-W[a-z][-a-z0-9=+#]*", "-g", "-O[0-5sz]?", "-cl-strict-aliasing", "-cl-kernel-arg-info",
    "-cl-uniform-work-group-size", "-cl-no-subgroup-ifp",
    // NVIDIA
    "-cl-nv-verbose", "-cl-nv-maxrregcount=[0-9]+", "-cl-nv-opt-level=[0-9]+",
    // AMD
    "-f(no-)?bin-(source|llvmir|amdil|exe|hsail)", "-save-temps(=.*)?",
    // Intel
    "-cl-intel-greater-than-4GB-buffer-required", "-cl-intel-(128|256)-GRF-per-thread",
    "-cl-intel-enable-auto-large-GRF-mode", "-cl-intel-no-prera-scheduling",
    // Arm
    "-cl-arm-non-uniform-work-group-size", "-fregister-allocation=[0-9]+"};

bool is_without_effect(const std::string& word) {
  return std::ranges::any_of(without_effect, [&](const char* pattern) {
    return llvm::Regex(fmt::format("^{}$", pattern)).match(word);
  });
}

bool takes_value(std::string_view word) {
  return word == "-D" || word == "-U" || word == "-I" || word == "-include";
}

// One macro or folder may have spaces in it, as `-DT=unsigned int` has. A second option does not belong to
// it.
bool is_one_option(const std::string& word) {
  if (word.find_first_of(" \t\r\n") == std::string::npos) return !word.empty();
  return llvm::Regex("^-[DI][^[:space:]]").match(word) &&
         !llvm::Regex("[[:space:]][\"']?-[A-Za-z]").match(word);
}

std::vector<std::string> words_of(const std::string& options) {
  std::vector<std::string> words = support::split_words(options + " end");
  if (words.back() != "end")
    throw ir::InputError(fmt::format("a quote is not closed in the build options '{}'", options));
  words.pop_back();
  return words;
}

unsigned parse_version(std::string_view name) {
  const auto found = versions.find(name);
  if (found == versions.end())
    throw ir::InputError(
        fmt::format("-cl-std={} is not supported; use CL1.0, CL1.1, CL1.2, CL2.0, CL3.0 or CL3.1", name));
  return found->second;
}

}  // namespace

std::vector<std::string> split_options(const std::vector<std::string>& words) {
  std::vector<std::string> split;
  bool is_value = false;
  for (const std::string& word : words) {
    for (std::string& part : is_value || is_one_option(word) ? std::vector{word} : words_of(word)) {
      if (!is_value && part.starts_with("-D") && !is_one_option(part)) {  // it was quoted, and stays whole
        split.insert(split.end(), {"-D", part.substr(2)});
        continue;
      }
      const bool is_number = !part.empty() && part.find_first_not_of("0123456789") == std::string::npos;
      if (!is_value && is_number && !split.empty() && split.back().starts_with("-cl-nv-")) {
        split.back() += "=" + part;
        continue;
      }
      is_value = !is_value && takes_value(part);
      split.push_back(std::move(part));
    }
  }
  return split;
}

bool is_build_option(const std::string& word) {
  if (!word.starts_with("-cl-") && is_without_effect(word)) return false;  // any compiler takes those
  try {
    parse_build_options({word});
    return true;
  } catch (const ir::InputError&) {
    return false;
  }
}

BuildOptions parse_build_options(const std::vector<std::string>& given) {
  const std::vector<std::string> words = split_options(given);
  BuildOptions options;
  std::set<std::string> forced;
  for (auto at = words.begin(); at != words.end(); ++at) {
    const std::string& word = *at;
    if (const auto math = math_options.find(word); math != math_options.end()) {
      options.math.*math->second = true;
    } else if (word.starts_with("-cl-std=")) {
      options.language_version = parse_version(std::string_view(word).substr(word.find('=') + 1));
    } else if (takes_value(word)) {
      if (++at == words.end()) throw ir::InputError(fmt::format("the build option {} needs a value", word));
      // An editor passes on the compilation database's options, which cldrift has read too.
      if (word != "-include" || forced.insert(*at).second)
        options.for_clang.insert(options.for_clang.end(), {word, *at});
    } else if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
      options.for_clang.insert(options.for_clang.end(), {word.substr(0, 2), word.substr(2)});
    } else if (word == "-cl-single-precision-constant") {
      options.for_clang.push_back(word);
    } else if (word == "-cl-opt-disable" || word == "-O0" || word == "-cl-nv-opt-level=0") {
      options.unoptimised = true;
    } else if (!is_without_effect(word)) {
      throw ir::InputError(fmt::format("'{}' is not an option of clBuildProgram", word));
    }
  }
  return options;
}

}  // namespace cldrift::frontend
