#include "frontend/outline.h"

#include <algorithm>
#include <span>

#include "frontend/raw_tokens.h"
#include "support/digest.h"

namespace cldrift::frontend {
namespace {

// Whether the text has no directive that bears on what follows it.
bool is_self_contained(const std::string& text) {
  if (text.find('#') == std::string::npos) return true;
  int depth = 0;
  for (const RawToken& token : raw_tokens(text)) {
    if (token.directive == "pragma" && token.text.ends_with("_macro")) return false;
    if (!token.starts_directive || token.directive == "pragma") continue;
    if (token.opens_conditional())
      ++depth;
    else if (depth == 0 || !(token.divides_conditional() || token.closes_conditional()))
      return false;
    if (token.closes_conditional()) --depth;
  }
  return depth == 0;
}

}  // namespace

bool Excerpt::keeps(unsigned offset) const {
  const auto after = std::ranges::upper_bound(blanked, offset, {}, &ByteRange::first);
  return after == blanked.begin() || std::prev(after)->second <= offset;
}

Outliner::Outliner(const Tokens& tokens, const SourceFacts& facts, const std::string& text)
    : functions_(tokens.functions), annotated_(functions_.size()) {
  std::multimap<std::uint64_t, std::size_t> by_name;
  for (std::size_t i = 0; i < functions_.size(); ++i) {
    by_name.emplace(functions_[i].name_hash, i);
    by_spelling_.emplace(functions_[i].name, i);
  }
  // What stands between functions bears on all of them. So do the pragmas that outlast one.
  support::Digest shared;
  std::size_t shared_count = 0;
  std::size_t at = 0;
  std::vector<std::size_t> roots;
  for (const Tokens::Function& function : functions_) {
    for (; at < function.begin; ++at, ++shared_count) shared.add(tokens.tokens[at].hash);
    support::Digest own = support::Digest().add(shared_count).add(function.region.file).add(function.text);
    std::set<std::size_t>& named = named_.emplace_back();
    const std::size_t shared_before = shared_count;
    for (; at < function.end; ++at) {
      const Tokens::Token& token = tokens.tokens[at];
      own.add(token.hash);
      if (token.reaches_on) shared.add(token.hash).add(shared_count++);
      for (auto [other, last] = by_name.equal_range(token.hash); other != last; ++other)
        named.insert(other->second);
    }
    if (shared_count != shared_before || !function.bytes ||
        !is_self_contained(
            text.substr(function.bytes->first, function.bytes->second - function.bytes->first)))
      roots.push_back(digests_.size());
    digests_.push_back(own.hex());
  }
  for (const Tokens::Token& token : std::span(tokens.tokens).subspan(at)) shared.add(token.hash);
  shared_ = shared.add(facts.says_double ? 1 : 0)
                .add(facts.has_foreign_pragmas ? 1 : 0)
                .add(facts.knows_math ? 1 : 0)
                .add(facts.unmodelled)
                .hex();
  reach(std::move(roots), indispensable_);
  for (const KernelFacts& kernel : facts.kernels)
    for (const std::size_t function : functions_named(kernel.name))
      for (const Annotation& annotation : kernel.annotations)
        annotated_[function].emplace_back(annotation.begin, annotation.end);
}

KernelOutline Outliner::outline(const KernelFacts& kernel) const {
  KernelOutline result{kernel.name, kernel.span.file->path, kernel.span.line};
  support::Digest digest = support::Digest().add(shared_).add(kernel.symbol);
  std::set<std::size_t> reached;
  reach(functions_named(kernel.name), reached);
  for (const std::size_t function : reached) {
    digest.add(digests_[function]);
    result.regions.push_back(functions_[function].region);
  }
  for (const Annotation& annotation : kernel.annotations) digest.add(annotation.text);
  for (const ir::Object& argument : kernel.arguments) result.arguments.push_back(argument.name);
  result.digest = digest.hex();
  return result;
}

Excerpt Outliner::excerpt(const KernelFacts& kernel, ir::SourceFile source) const {
  Excerpt excerpt{std::move(source)};
  std::set<std::size_t> kept = indispensable_;
  reach(functions_named(kernel.name), kept);
  const auto blank = [&, text = excerpt.source.text.begin()](ByteRange range) {
    std::transform(text + range.first, text + range.second, text + range.first,
                   [](char byte) { return byte == '\n' || byte == '\r' ? byte : ' '; });
  };
  for (std::size_t function = 0; function < functions_.size(); ++function) {
    const std::optional<ByteRange>& bytes = functions_[function].bytes;
    if (kept.contains(function) || !bytes) continue;
    blank(excerpt.blanked.emplace_back(*bytes));
    std::ranges::for_each(annotated_[function], blank);
  }
  return excerpt;
}

std::vector<std::size_t> Outliner::functions_named(const std::string& name) const {
  std::vector<std::size_t> found;
  for (auto [at, last] = by_spelling_.equal_range(name); at != last; ++at) found.push_back(at->second);
  return found;
}

// A function counts as called wherever its name stands.
void Outliner::reach(std::vector<std::size_t> work, std::set<std::size_t>& reached) const {
  while (!work.empty()) {
    const std::size_t function = work.back();
    work.pop_back();
    if (reached.insert(function).second)
      work.insert(work.end(), named_[function].begin(), named_[function].end());
  }
}

}  // namespace cldrift::frontend
