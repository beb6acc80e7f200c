#include "frontend/options.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include <fmt/core.h>

#include "ir/question.h"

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

const std::map<std::string_view, unsigned> versions{
    {"CL1.0", 100}, {"CL1.1", 110}, {"CL1.2", 120}, {"CL2.0", 200}, {"CL3.0", 300}};

// These change nothing that a platform is permitted to do. With -cl-opt-disable, devices still fuse.
constexpr std::array without_effect{"-w",
                                    "-Werror",
                                    "-g",
                                    "-cl-opt-disable",
                                    "-cl-strict-aliasing",
                                    "-cl-kernel-arg-info",
                                    "-cl-uniform-work-group-size",
                                    "-cl-no-subgroup-ifp",
                                    "-cl-nv-verbose"};

unsigned parse_version(std::string_view name) {
  const auto found = versions.find(name);
  if (found == versions.end())
    throw ir::InputError(
        fmt::format("-cl-std={} is not supported; use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0", name));
  return found->second;
}

}  // namespace

bool is_build_option(const std::string& word) {
  try {
    parse_build_options({word});
    return true;
  } catch (const ir::InputError&) {
    return false;
  }
}

BuildOptions parse_build_options(const std::vector<std::string>& words) {
  BuildOptions options;
  std::set<std::string> forced;
  for (auto at = words.begin(); at != words.end(); ++at) {
    const std::string& word = *at;
    if (const auto math = math_options.find(word); math != math_options.end()) {
      options.math.*math->second = true;
    } else if (word.starts_with("-cl-std=")) {
      options.language_version = parse_version(std::string_view(word).substr(word.find('=') + 1));
    } else if (word == "-D" || word == "-U" || word == "-I" || word == "-include") {
      if (++at == words.end()) throw ir::InputError(fmt::format("the build option {} needs a value", word));
      // An editor passes on the compilation database's options, which cldrift has read too.
      if (word != "-include" || forced.insert(*at).second)
        options.for_clang.insert(options.for_clang.end(), {word, *at});
    } else if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
      options.for_clang.insert(options.for_clang.end(), {word.substr(0, 2), word.substr(2)});
    } else if (word == "-cl-single-precision-constant") {
      options.for_clang.push_back(word);
    } else if (std::ranges::find(without_effect, word) == without_effect.end()) {
      throw ir::InputError(fmt::format("'{}' is not an option of clBuildProgram", word));
    }
  }
  return options;
}

}  // namespace cldrift::frontend
