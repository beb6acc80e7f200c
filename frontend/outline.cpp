#include "frontend/outline.h"

#include <map>
#include <set>
#include <span>

#include "support/digest.h"

namespace cldrift::frontend {
namespace {

class Outliner {
 public:
  Outliner(const Tokens& tokens, const SourceFacts& facts) : functions_(tokens.functions) {
    std::multimap<std::uint64_t, std::size_t> by_name;
    for (std::size_t i = 0; i < functions_.size(); ++i) {
      by_name.emplace(functions_[i].name_hash, i);
      by_spelling_.emplace(functions_[i].name, i);
    }
    // What stands between functions bears on all of them. So do the pragmas that outlast one.
    support::Digest shared;
    std::size_t shared_count = 0;
    std::size_t at = 0;
    for (const Tokens::Function& function : functions_) {
      for (; at < function.begin; ++at, ++shared_count) shared.add(tokens.tokens[at].hash);
      support::Digest own = support::Digest().add(shared_count).add(function.region.file).add(function.text);
      std::set<std::size_t>& named = named_.emplace_back();
      for (; at < function.end; ++at) {
        const Tokens::Token& token = tokens.tokens[at];
        own.add(token.hash);
        if (token.reaches_on) shared.add(token.hash).add(shared_count++);
        for (auto [other, last] = by_name.equal_range(token.hash); other != last; ++other)
          named.insert(other->second);
      }
      digests_.push_back(own.hex());
    }
    for (const Tokens::Token& token : std::span(tokens.tokens).subspan(at)) shared.add(token.hash);
    shared_ = shared.add(facts.says_double ? 1 : 0).add(facts.tests_device_macros ? 1 : 0).hex();
  }

  KernelOutline of(const KernelFacts& kernel) const {
    KernelOutline result{kernel.name, kernel.span.file->path, kernel.span.line};
    support::Digest digest = support::Digest().add(shared_).add(kernel.symbol);
    for (const std::size_t function : reached_from(kernel.name)) {
      digest.add(digests_[function]);
      result.regions.push_back(functions_[function].region);
    }
    for (const Annotation& annotation : kernel.annotations) digest.add(annotation.text);
    for (const ir::Object& argument : kernel.arguments) {
      result.arguments.push_back(argument.name);
      digest.add(argument.layout.size);  // no token shows what a macro in `#pragma pack` stands for
    }
    result.digest = digest.hex();
    return result;
  }

 private:
  // A function counts as called wherever its name stands.
  std::set<std::size_t> reached_from(const std::string& name) const {
    std::set<std::size_t> reached;
    std::vector<std::size_t> work;
    for (auto [at, last] = by_spelling_.equal_range(name); at != last; ++at) work.push_back(at->second);
    while (!work.empty()) {
      const std::size_t function = work.back();
      work.pop_back();
      if (reached.insert(function).second)
        work.insert(work.end(), named_[function].begin(), named_[function].end());
    }
    return reached;
  }

  const std::vector<Tokens::Function>& functions_;
  std::multimap<std::string, std::size_t> by_spelling_;
  std::vector<std::set<std::size_t>> named_;  // by each function
  std::vector<std::string> digests_;
  std::string shared_;
};

}  // namespace

std::vector<KernelOutline> outline(const Tokens& tokens, const SourceFacts& facts) {
  const Outliner outliner(tokens, facts);
  std::vector<KernelOutline> kernels;
  kernels.reserve(facts.kernels.size());
  for (const KernelFacts& kernel : facts.kernels) kernels.push_back(outliner.of(kernel));
  return kernels;
}

}  // namespace cldrift::frontend
