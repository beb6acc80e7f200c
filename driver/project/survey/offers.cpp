#include "driver/project/survey/offers.h"

#include <llvm/ADT/StringExtras.h>

#include "driver/project/definitions.h"
#include "driver/project/survey/host_options.h"

namespace cldrift::driver {
namespace {

namespace embedded = frontend::embedded;

std::string name_of(const std::string& path) { return support::Path(path).filename(); }

std::vector<ir::SourceFile> hosts_and_build_files(const Project& project) {
  std::vector<ir::SourceFile> files;
  for (const auto& [name, path] : project.files_by_name) {
    try {
      if (std::error_code ignored;
          (embedded::language_of(path) || is_build_file(path)) && is_regular_file(path, ignored))
        files.push_back({path, frontend::read_saved(path)});
    } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): then it offers nothing
    }
  }
  return files;
}

std::set<std::string> names_in(llvm::StringRef text, const Project& project) {
  const auto is_in_name = [](char byte) {
    return llvm::isAlnum(byte) || llvm::StringRef("_-.").contains(byte) || (byte & 0x80) != 0;
  };
  std::set<std::string> names;
  while (!(text = text.drop_until(is_in_name)).empty()) {
    const llvm::StringRef word = text.take_while(is_in_name);
    if (word.contains('.') && project.files_by_name.contains(word.str())) names.insert(word.str());
    text = text.drop_front(word.size());
  }
  return names;
}

}  // namespace

std::string Offer::option() const {
  if (name.starts_with('-')) return name;
  return "-D" + name + parameters + (value == "" ? "" : "=" + value.value_or("VALUE"));
}

bool Offers::Source::builds(const std::string& kernels) const {
  return path == kernels || named.contains(name_of(kernels));
}

Offers::Offers(const Project& project) {
  const std::vector<ir::SourceFile> files = hosts_and_build_files(project);
  Constants in_headers;
  for (const ir::SourceFile& file : files)
    if (support::Path(file.path).extension().string().starts_with(".h"))
      add_constants(file, embedded::Language::cpp, in_headers);
  for (const ir::SourceFile& file : files) {
    const std::optional<embedded::Language> language = embedded::language_of(file.path);
    Source source{file.path, language.has_value(), names_in(file.text, project)};
    source.names_kernels = language && std::ranges::any_of(project.all_units, [&](const Unit& unit) {
                             return source.builds(unit.file());
                           });
    if (!language)
      source.offers = options_in_build_file(file);
    else if (const llvm::StringRef text = file.text;
             text.contains("-D") || text.contains("-cl-") || text.contains("#define"))
      source.offers = options_in_host(file, *language, in_headers);
    if (source.names_kernels || !source.offers.empty()) sources_.push_back(std::move(source));
  }
}

// A host that builds only other kernels says nothing of these.
std::vector<Offer> Offers::of_macro(const std::string& name, const std::string& kernels) const {
  const Source* best = nullptr;
  const auto has_option = [&](const Source& source) {
    return std::ranges::any_of(source.offers,
                               [&](const Offer& offer) { return offer.name == name && !offer.is_directive; });
  };
  const auto rank = [&](const Source& source) {
    return std::tuple(has_option(source), source.is_host && source.builds(kernels),
                      shared_folders(source.path, kernels), source.is_host);
  };
  for (const Source& source : sources_)
    if (std::ranges::count(source.offers, name, &Offer::name) != 0 &&
        (source.builds(kernels) || !source.names_kernels) && (best == nullptr || rank(source) > rank(*best)))
      best = &source;
  std::vector<Offer> offers;
  for (const Offer& offer : best != nullptr ? best->offers : std::vector<Offer>())
    if (offer.name == name && std::ranges::count(offers, offer.value, &Offer::value) == 0)
      offers.push_back(offer);
  if (std::ranges::any_of(offers, [](const Offer& offer) { return offer.value.has_value(); }))
    std::erase_if(offers, [](const Offer& offer) { return !offer.value; });
  return offers;
}

std::vector<Offer> Offers::of_own_hosts(const std::string& kernels) const {
  std::size_t nearest = 0;
  std::vector<Offer> offers;
  for (const Source& source : sources_) {
    if (!source.is_host || !source.builds(kernels)) continue;
    const std::size_t shared = shared_folders(source.path, kernels);
    if (shared > nearest) offers.clear();
    if (shared >= nearest) offers.insert(offers.end(), source.offers.begin(), source.offers.end());
    nearest = std::max(nearest, shared);
  }
  return offers;
}

bool Offers::go_together(const std::string& a, const std::string& b) const {
  return std::ranges::any_of(
      sources_, [&](const Source& source) { return source.is_host && source.builds(a) && source.builds(b); });
}

}  // namespace cldrift::driver
