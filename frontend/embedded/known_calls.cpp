#include "frontend/embedded/known_calls.h"

#include <llvm/ADT/StringExtras.h>

#include "frontend/embedded/tokens.h"

namespace cldrift::frontend::embedded {

bool keeps_text(std::string_view callee) {
  return is_one_of(callee,
                   {"string", "wstring", "string_view", "str", "dedent", "QString", "_T", "TEXT", "move"});
}

bool copies_text(std::string_view callee) {
  return keeps_text(callee) || is_one_of(callee, {"strdup", "strndup", "bytes", "indent", "QByteArray",
                                                  "fromUtf8", "Sources", "pair", "vector", "dict", "list",
                                                  "tuple", "enumerate", "zip", "sorted", "reversed"});
}

bool fills_in(std::string_view method) {
  return is_one_of(
      method, {"format",        "format_map",    "replace",   "substitute", "safe_substitute", "render",
               "arg",           "translate",     "erase",     "split",      "rsplit",          "splitlines",
               "substr",        "mid",           "partition", "rpartition", "removeprefix",    "removesuffix",
               "remove_prefix", "remove_suffix", "lower",     "upper"});
}

bool takes_template(std::string_view name) {
  const llvm::StringRef callee = name;
  return callee.ends_with("Template") || callee.contains_insensitive("printf") ||
         callee.contains_insensitive("format") || callee.starts_with("replace_") ||
         callee.starts_with("erase_") || is_one_of(callee, {"sub", "subn", "regex_replace", "from_string"});
}

bool takes_piece(std::string_view name) {
  const llvm::StringRef callee = name;
  return fills_in(callee) || callee.contains_insensitive("append") || callee.contains_insensitive("concat") ||
         (callee.starts_with_insensitive("str") &&
          (callee.contains_insensitive("cat") || callee.contains("cpy"))) ||
         is_one_of(callee, {"assign", "extend", "insert", "join", "memcpy"});
}

bool only_looks(std::string_view callee) {
  return is_one_of(callee, {"print",   "printf", "fprintf",    "puts",   "fputs",  "debug", "info",
                            "warning", "error",  "len",        "strlen", "sizeof", "size",  "length",
                            "empty",   "find",   "count",      "strstr", "strcmp", "hash",  "md5",
                            "sha1",    "sha256", "isinstance", "free"}) ||
         callee.ends_with("Error") || callee.ends_with("_error");
}

bool is_of_opencl(std::string_view callee) {
  return is_one_of(callee,
                   {"Program", "clCreateProgramWithSource", "create_with_source", "build_with_source"});
}

bool is_of_api(std::string_view callee) {
  return callee.size() > 2 && callee.starts_with("cl") && llvm::isUpper(callee[2]);
}

}  // namespace cldrift::frontend::embedded
