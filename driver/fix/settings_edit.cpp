#include "driver/fix/settings_edit.h"

#include <algorithm>

#include <fmt/format.h>

#include "driver/project/config.h"
#include "support/files.h"

namespace cldrift::driver {
namespace {

const char* line_end_of(const std::string& text) {
  return text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
}

Words keys_for(const KernelTask& task, const report::Fix& fix, const std::string& config) {
  Words keys{"files = " + to_toml(Words{glob_for(task.file(), config)})};
  if (!task.variant.empty()) keys.push_back("variants = " + to_toml(Words{task.variant}));
  if (!fix.add_options.empty()) keys.push_back("options = " + to_toml(fix.add_options));
  if (!fix.drop_options.empty()) keys.push_back("drop-options = " + to_toml(fix.drop_options));
  return keys;
}

// A link without settings above it takes those of its real folder, which a new file would hide.
void refuse_to_shadow(const support::Path& config) {
  namespace fs = std::filesystem;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           support::full_path(config).parent_path(), fs::directory_options::skip_permission_denied))
    for (support::Path folder = entry.is_symlink() ? support::real_path(entry) : "";
         folder.has_relative_path(); folder = folder.parent_path())
      if (std::error_code ignored; exists(folder.parent_path() / config_name, ignored))
        throw ir::InputError(
            fmt::format("a new {} would take the link {} away from its own settings; make that file first",
                        config.string(), entry.path().string()));
}

// TOML lets no [[override]] follow `override = [...]`, so that list gets one more table.
void add_section(const Toml& root, const Words& keys, std::string& text) {
  const Toml* overrides = root.find("override");
  if (overrides != nullptr && overrides->is_inline) {
    const bool is_first = overrides->items.empty();
    text.insert(is_first ? overrides->end_in(text) - 1 : overrides->items.back().end_in(text),
                fmt::format("{}{{ {} }}", is_first ? "" : ", ", fmt::join(keys, ", ")));
    return;
  }
  text += fmt::format("{1}{0}# The host has to build this file in the same way.{0}[[override]]{0}",
                      line_end_of(text), text.ends_with('\n') ? "" : line_end_of(text));
  for (const std::string& key : keys) text += key + line_end_of(text);
}

}  // namespace

std::string glob_for(const std::string& path, const std::string& config) {
  std::string glob = "./";
  for (const char c : path_from_config(config, path).string())
    glob +=
        std::string_view("*?[{\\").find(c) != std::string_view::npos ? std::string{'\\', c} : std::string{c};
  return glob;
}

void add_option_change(const KernelTask& task, const report::Fix& fix, std::vector<Change>& changes) {
  const bool is_new = task.config.empty();
  const std::string config =
      is_new ? support::Path(task.file()).replace_filename(config_name).string() : task.config;
  auto change = std::ranges::find(changes, path_in_patch(config), &Change::path);
  if (change == changes.end()) {
    if (is_new) refuse_to_shadow(config);
    const std::string before = is_new ? "" : support::read_file(config);
    change =
        changes.insert(change, {path_in_patch(config), before, is_new ? "version = 1\n" : before, is_new});
  }
  try {
    add_section(parse_toml({config, change->after}), keys_for(task, fix, config), change->after);
    std::ignore = Config({config, change->after});
  } catch (const ir::InputError& error) {
    throw ir::InputError(fmt::format("cannot add the options for {} to {}, since it would not open then ({})",
                                     task.file(), config, error.what()));
  }
}

}  // namespace cldrift::driver
