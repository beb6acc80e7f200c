#include "driver/project/config.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/Support/GlobPattern.h>

namespace cldrift::driver {
namespace {

using Kind = Toml::Kind;
using Takes = Setting::Takes;

bool glob_matches(const std::string& glob, const std::string& text) {
  return llvm::cantFail(llvm::GlobPattern::create(glob, /*MaxSubPatterns=*/1024)).match(text);
}

bool any_matches(const Words& globs, const std::string& text) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return glob_matches(glob, text); });
}

Words read_globs(const Toml& table, std::string_view key) {
  const Toml* value = table.find(key);
  if (value == nullptr) return {};
  Words globs = value->words();
  if (globs.empty() && key != "exclude")
    value->fail(fmt::format("'{}' is empty; leave it out to match all", key));
  for (std::string& glob : globs) {
    if (glob.starts_with("./")) glob.erase(0, 1);
    if (glob.ends_with('/')) glob.pop_back();
    if (llvm::Error error = llvm::GlobPattern::create(glob, 1024).takeError())
      value->fail(fmt::format("'{}' is no glob: {}", glob, llvm::toString(std::move(error))));
  }
  return globs;
}

// `x = [0, 1]` in a table says what `x=[0,1]` says on the command line. The key may be dotted.
void add_assignments(const Toml& table, const std::string& prefix, Words& words) {
  for (const Toml& item : table.items) {
    const bool is_range =
        item.kind == Kind::array && !item.items.empty() && item.items[0].text.find(':') == std::string::npos;
    if (is_range && item.items.size() != 2)
      item.fail(fmt::format("'{}' needs two ends, as in [0, 1]", item.key));
    if (item.kind == Kind::table)
      add_assignments(item, prefix + item.key + ".", words);
    else if (is_range)
      words.push_back(fmt::format("{}{}=[{}]", prefix, item.key, fmt::join(item.words(), ",")));
    else
      for (const std::string& word : item.words())
        words.push_back(fmt::format("{}{}={}", prefix, item.key, word));
  }
}

Words read_words(const Setting& stated, const Toml& value) {
  if ((stated.takes == Takes::nothing) != (value.kind == Kind::boolean))
    value.fail(fmt::format("'{}' {} true or false", value.key,
                           value.kind == Kind::boolean ? "cannot be" : "has to be"));
  if (stated.takes == Takes::word && value.kind >= Kind::array)
    value.fail(fmt::format("'{}' takes one string", value.key));
  Words words;
  if (stated.takes == Takes::words && value.kind == Kind::table) {
    add_assignments(value, "", words);
    return words;
  }
  if (stated.takes == Takes::shell_words && value.kind == Kind::text) return support::split_words(value.text);
  if (stated.takes != Takes::comma_words) return value.words();
  for (const std::string& word : value.words())
    for (llvm::StringRef rest = word; !rest.empty(); rest = rest.split(',').second)
      words.push_back(rest.split(',').first.trim().str());
  return words;
}

// A word without a dot or a slash may be a name of another kind, such as a profile's.
void rebase_files(Words& words, const support::Path& folder) {
  for (std::string& word : words) {
    const std::size_t start = word.find('=') + 1;
    const support::Path file = (folder / word.substr(start)).lexically_normal();
    if (std::error_code ignored;
        word.find_first_of("./", start) != std::string::npos || exists(file, ignored))
      word.replace(start, word.size(), file.string());
  }
}

}  // namespace

bool Section::applies_to_kernel(const std::string& name) const { return any_matches(kernels, name); }

Config::Config(const ir::SourceFile& file) : path(file.path), root(parse_toml(file)) {
  if (const Toml* version = root.find("version");
      version != nullptr && version->text != fmt::to_string(config_version))
    version->fail(fmt::format("this file has version {}, and this cldrift reads version {}", version->text,
                              config_version));
  sections.push_back(read_section(root, {"version", "exclude", "variants", "override"}));
  excluded_ = read_globs(root, "exclude");
  if (const Toml* variants = root.find("variants")) {
    if (variants->kind != Kind::table)
      variants->fail("write each variant as a table, such as [variants.double]");
    for (const Toml& variant : variants->items) {
      Section& section = sections.emplace_back(read_section(variant, {"files"}));
      section.files = read_globs(variant, "files");
      section.variants = {variant.key};
      if (variant.key.empty() || variant.key.find_first_of("*?[]{}\\") != std::string::npos)
        variant.fail(fmt::format("'{}' cannot name a variant", variant.key));
      variants_.emplace_back(variant.key, section.files);
    }
  }
  const Toml* overrides = root.find("override");
  if (overrides == nullptr) return;
  if (overrides->kind != Kind::array) overrides->fail("write [[override]], with two pairs of brackets");
  for (const Toml& table : overrides->items) {
    Section& section = sections.emplace_back(read_section(table, {"files", "kernels", "variants"}));
    section.files = read_globs(table, "files");
    section.kernels = read_globs(table, "kernels");
    section.variants = read_globs(table, "variants");
    for (const Statement& statement : section.statements)
      if (statement.setting->scope == Setting::Scope::build && !section.kernels.empty())
        table.find(statement.setting->key)
            ->fail(fmt::format("'{}' holds for whole files, so it cannot stand beside 'kernels'",
                               statement.setting->key));
  }
}

Section Config::read_section(const Toml& table, const Words& other_keys) const {
  Words known = other_keys;
  for (const Setting& each : settings())
    if (!each.key.empty()) known.push_back(each.key);
  table.expect_keys(known);
  const support::Path folder = support::Path(path).parent_path();
  Section section{table.line};
  for (const Toml& value : table.items) {
    if (std::ranges::count(other_keys, value.key) != 0) continue;
    const Setting& stated = setting(value.key);
    Statement& statement = section.statements.emplace_back(Statement{&stated, read_words(stated, value)});
    if (stated.takes == Takes::shell_words)
      statement.words = support::rebase_options(statement.words, folder);
    if (stated.names_files) rebase_files(statement.words, folder);
    try {
      Resolved trial;
      driver::apply({statement}, trial);
    } catch (const ir::InputError& error) {
      value.fail(error.what());
    }
  }
  return section;
}

// A glob matches a file or any folder above it: by name if it has no slash, and otherwise by path.
bool Config::matches(const Words& globs, const support::Path& file) const {
  std::string prefix;
  for (const support::Path& name : globs.empty() ? support::Path() : path_from_config(path, file)) {
    prefix += "/" + name.string();
    for (const std::string& glob : globs)
      if (glob.find('/') == std::string::npos
              ? glob_matches(glob, name)
              : glob_matches(glob, prefix) || glob_matches(glob, prefix.substr(1)))
        return true;
  }
  return false;
}

bool Config::excludes(const support::Path& file_or_folder) const {
  return matches(excluded_, file_or_folder);
}

Words Config::variants_of(const support::Path& file) const {
  Words names;
  for (const auto& [name, files] : variants_)
    if (files.empty() || matches(files, file)) names.push_back(name);
  return names.empty() ? Words{""} : names;
}

std::vector<const Section*> Config::sections_for(const support::Path& file,
                                                 const std::string& variant) const {
  std::vector<const Section*> found;
  for (const Section& section : sections)
    if (any_matches(section.variants, variant) && (section.files.empty() || matches(section.files, file)))
      found.push_back(&section);
  return found;
}

support::Path path_from_config(const support::Path& config, const support::Path& file) {
  const support::Path folder = support::full_path(config).parent_path();
  const support::Path spelled = support::full_path(file).lexically_relative(folder);
  return *spelled.begin() != ".." ? spelled
                                  : support::real_path(file).lexically_relative(support::real_path(folder));
}

std::string to_toml(const Statement& statement) {
  const auto& [stated, words] = statement;
  if (stated->takes == Takes::nothing) return fmt::format("{} = {}\n", stated->key, words[0]);
  return fmt::format("{} = {}\n", stated->key,
                     stated->takes == Takes::word ? to_toml(words[0]) : to_toml(words));
}

}  // namespace cldrift::driver
