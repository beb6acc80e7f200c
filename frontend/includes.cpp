#include "frontend/includes.h"

#include <algorithm>
#include <filesystem>

#include <clang/Lex/DependencyDirectivesScanner.h>
#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include "math/library.h"

namespace cldrift::frontend {
namespace {

namespace scan = clang::dependency_directives_scan;
using Path = std::filesystem::path;

constexpr std::size_t max_size = std::size_t{64} << 20;

class Inliner {
 public:
  explicit Inliner(const Headers& headers) : headers_(headers) {}

  Inlined result;

  void add(const ir::SourceFile& source) {
    llvm::StringRef text = source.text;
    text.consume_front("\xef\xbb\xbf");
    llvm::SmallVector<scan::Token> tokens;
    llvm::SmallVector<scan::Directive> directives;
    result.is_whole &= !clang::scanSourceForDependencyDirectives(text, tokens, directives);
    const bool once = std::ranges::count(directives, scan::pp_pragma_once, &scan::Directive::Kind) != 0;
    if (once) result.text += fmt::format("#ifndef ONCE_{0:x}\n#define ONCE_{0:x}\n", llvm::xxh3_64bits(text));
    open_.push_back(source.path);
    std::size_t copied = 0;
    for (const scan::Directive& directive : directives) {
      std::optional<ir::SourceFile> header;
      if (directive.Kind == scan::pp_include && directive.Tokens.size() > 2)
        header = find(text.substr(directive.Tokens[2].Offset, directive.Tokens[2].Length), source.path);
      result.is_whole &= directive.Kind != scan::pp_include || header;
      if (!header && directive.Kind != scan::pp_pragma_once) continue;
      result.text += text.slice(copied, directive.Tokens[0].Offset);
      copied = directive.Tokens[2].getEnd();
      // A header that includes itself has a guard, or would never end.
      if (header && std::ranges::count(open_, header->path) == 0) {
        result.headers.push_back(header->path);
        add(*header);
        result.text += '\n';
      }
    }
    open_.pop_back();
    result.text += text.substr(copied);
    if (once) result.text += "\n#endif\n";
    if (result.text.size() > max_size)
      throw ir::InputError(fmt::format("{} is over 64 MiB with its headers", source.path));
  }

 private:
  std::optional<ir::SourceFile> find(llvm::StringRef spelled, const Path& from) const {
    if (!spelled.starts_with("\"") && !spelled.starts_with("<")) return std::nullopt;
    const std::string name = spelled.drop_front().drop_back().str();
    if (const auto given = headers_.given.find(name); given != headers_.given.end())
      return {{name, given->second}};
    std::vector<std::string> folders = headers_.folders;
    if (spelled[0] == '"') folders.insert(folders.begin(), from.parent_path());
    for (const std::string& folder : folders) {
      const std::string path = (Path(folder) / name).lexically_normal();
      if (const auto file = llvm::MemoryBuffer::getFile(Path(folder).append(name).string()))
        return {{path, (*file)->getBuffer().str()}};
    }
    if (name == math::header_name) return {{name, std::string(math::header_text())}};
    return std::nullopt;
  }

  const Headers& headers_;
  std::vector<std::string> open_;
};

}  // namespace

Inlined inline_includes(const ir::SourceFile& source, const Headers& headers) {
  Inliner inliner(headers);
  inliner.add(source);
  return std::move(inliner.result);
}

}  // namespace cldrift::frontend
