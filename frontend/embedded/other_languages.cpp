#include "frontend/embedded/other_languages.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "frontend/embedded/tokens.h"
#include "frontend/names.h"

namespace cldrift::frontend::embedded {

std::optional<std::string> other_language_in(const ir::SourceFile& file) {
  const llvm::StringRef path = file.path;
  const llvm::StringRef text = file.text;
  bool is_cuda = path.ends_with_insensitive(".cu") || path.ends_with_insensitive(".cuh");
  bool is_hip = path.ends_with_insensitive(".hip");
  if (!is_cuda && !is_hip && !text.contains("__global__") && !text.contains("sycl")) return std::nullopt;
  const Tokens tokens = tokens_of(file.text, language_of(file.path).value_or(Language::cpp));
  bool is_sycl = false;
  bool is_in_string = false;
  for (std::size_t at = 0; at < tokens.code.size(); ++at) {
    const Token& token = tokens[at];
    if (is_one_of(token.text, {"kernel", "__kernel"}) && tokens[at + 1].text == "void") return std::nullopt;
    if (token.text == "__kernel") return std::nullopt;
    is_cuda |= token.text == "__global__";
    is_sycl |= token.text == "sycl" && (tokens[at + 1].text == "::" || tokens[at + 1].text == ";");
    is_in_string |=
        token.literal && mentions(token.literal->text, "__global__") && mentions(token.literal->text, "void");
  }
  if (!is_cuda && !is_hip && !is_sycl && !is_in_string) return std::nullopt;
  is_hip |= text.contains("hip_runtime") || mentions(text, "hipThreadIdx_x") || text.contains("hiprtc");
  const char* language = is_hip ? "HIP" : (is_cuda || !is_sycl ? "CUDA" : "SYCL");
  return fmt::format("this file has {} code, and cldrift checks only OpenCL C", language);
}

}  // namespace cldrift::frontend::embedded
