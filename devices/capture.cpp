#include "devices/capture.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "checker/conditions.h"
#include "devices/seen_facts.h"
#include "devices/system.h"
#include "driver/inputs/pipelines.h"
#include "driver/project/config.h"
#include "frontend/includes.h"
#include "ir/flow.h"
#include "ir/texel.h"
#include "support/files.h"
#include "support/json.h"
#include "tools/device/hex.h"

namespace cldrift::devices {
namespace {

namespace fs = std::filesystem;
using driver::to_toml;
using driver::Words;
using support::Json;
using ArgumentKey = Records::ArgumentKey;
using KernelKey = Records::KernelKey;

// Every witness is a whole launch, so a larger size is left open. A proof then covers it with all others.
constexpr std::uint64_t max_stated_items = 4096;
constexpr std::size_t max_fields_apart = 64;

constexpr std::string_view heading =
    R"(# Written by `cldrift capture`. The ranges and facts are those that one run was seen to have, and no promise of any other.
version = 1
skip = true  # but for the kernels that were launched
)";

struct Launched {
  std::string file;
  ir::Kernel kernel;
  ir::Flow flow{kernel};
};

// All the values that a field was seen to have lie between two of these.
std::set<ir::Bits> values_of(const Records::Argument& argument, const ir::Layout& layout,
                             const ir::Field& field) {
  if (argument.is_varied) {
    const auto found = argument.extremes.find(
        {field.scalar.type, field.scalar.is_signed && !ir::is_float(field.scalar.type)});
    const unsigned size = ir::size_of(field.scalar.type);
    return found != argument.extremes.end() && field.offset % size == 0 && layout.size % size == 0
               ? found->second
               : std::set<ir::Bits>{};
  }
  std::set<ir::Bits> values;
  for (const report::Bytes& bytes : argument.contents) {
    const ir::Argument held{bytes};
    for (std::uint64_t at = field.offset; at + ir::size_of(field.scalar.type) <= bytes.size();
         at += layout.size)
      values.insert(held.read(at, field.scalar.type));
  }
  return values;
}

// As a value of cldrift.toml. Nothing, if some value is not finite.
std::optional<std::string> range_of(const std::set<ir::Bits>& values, ir::Scalar scalar) {
  const auto value = [&](ir::Bits bits) { return scalar.value(bits); };
  if (values.empty() ||
      !std::ranges::all_of(values, [&](ir::Bits bits) { return std::isfinite(value(bits)); }))
    return std::nullopt;
  const auto [low, high] = std::ranges::minmax(values, {}, value);
  // TOML's numbers have neither the range of a ulong nor the spelling of every float.
  const auto spelled = [&](ir::Bits bits) {
    return std::fabs(value(bits)) < 1e15L ? scalar.show(bits) : to_toml(scalar.show(bits));
  };
  return value(low) == value(high) ? spelled(low) : fmt::format("[{}, {}]", spelled(low), spelled(high));
}

class Writer {
 public:
  Writer(const Records& records, fs::path folder) : records_(records), folder_(std::move(folder)) {}

  Captured run() {
    remove_earlier_capture();
    for (const KernelKey& key : records_.kernels)
      if (!files_.contains(key.program) && records_.programs.contains(key.program)) add_program(key);
    Json kernels = Json::array();
    for (const KernelKey& key : records_.kernels)
      if (files_.contains(key.program)) kernels.push_back(add_kernel(key));
    if (records_.kept && launched_.contains(records_.kept->kernel)) write_kept(*records_.kept);
    write(driver::config_name, config_);
    write(capture_mark,
          support::indented(Json{{"capture", 1}, {"files", written_}, {"kernels", std::move(kernels)}}));
    if (!records_.from_binaries.empty())
      warn("no source was seen for {}; if the program keeps a cache of binaries, empty it",
           fmt::join(records_.from_binaries, ", "));
    if (records_.damaged_lines > 0)
      warn("{} records were cut short, so some ranges may be too narrow; is the disk full?",
           records_.damaged_lines);
    return std::move(captured_);
  }

 private:
  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    captured_.warnings.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  void write(const std::string& name, const std::string& text) {
    support::write_file(folder_ / name, text);
    written_.push_back(name);
  }

  void remove_earlier_capture() {
    claim_folder(folder_, capture_mark);
    const std::string mark = folder_ / capture_mark;
    if (!fs::exists(mark)) return;
    Words files;
    support::read_stored(support::read_file(mark), mark, "capture",
                         [&](const Json& json) { files = support::member<Words>(json, "files"); });
    for (const std::string& file : files) fs::remove(folder_ / fs::path(file).filename());
  }

  // Keeps the options that cldrift knows, and takes the folders of headers out of them.
  Words options_of(const Records::Program& program, frontend::Headers& headers, const std::string& file) {
    const Words words = support::rebase_options(support::split_words(program.options), program.folder);
    Words kept;
    for (auto at = words.begin(); at != words.end(); ++at) {
      Words option{*at};
      if ((*at == "-D" || *at == "-U" || *at == "-I" || *at == "-include") && at + 1 != words.end())
        option.push_back(*++at);
      try {
        const Words for_clang = frontend::parse_build_options(option).for_clang;
        if (option[0].starts_with("-I"))
          headers.folders.push_back(for_clang.at(1));
        else
          kept.insert(kept.end(), option.begin(), option.end());
      } catch (const ir::InputError&) {
        warn("{} was built with '{}', which is no standard option and is left out", file, option[0]);
      }
    }
    return kept;
  }

  void add_program(const KernelKey& first) {
    const Records::Program& program = records_.programs.at(first.program);
    std::string file = fmt::format("{:02}-{}.cl", ++captured_.programs, first.name.substr(0, 100));
    std::replace_if(
        file.begin() + 3, file.end() - 3, [](char letter) { return !llvm::isAlnum(letter) && letter != '-'; },
        '_');
    files_[first.program] = file;
    frontend::Headers headers{{program.folder}, program.headers};
    Words options = options_of(program, headers, file);
    const frontend::Inlined source =
        frontend::inline_includes({fs::path(program.folder) / file, program.text}, headers);
    for (const std::string& folder : source.is_whole ? Words{} : headers.folders)
      options.push_back("-I" + folder);
    write(file, source.text);
    if (!options.empty())
      config_ +=
          fmt::format("\n[[override]]\nfiles = {}\noptions = {}\n", to_toml(Words{file}), to_toml(options));
    frontend::Translation translation({folder_ / file, source.text}, frontend::parse_build_options(options));
    for (std::size_t i = 0; i < translation.kernels.size(); ++i) {
      const KernelKey key{first.program, translation.kernels[i].name};
      if (!records_.launches.contains(key)) continue;
      auto lowered = translation.lower(i);
      if (auto* kernel = std::get_if<ir::Kernel>(&lowered))
        launched_.emplace(key, Launched{file, std::move(*kernel)});
    }
  }

  const Records::Argument& argument(const KernelKey& key, ir::ObjectId id) const {
    static const Records::Argument unseen;
    const auto found = records_.arguments.find({key, ir::index_of(id)});
    return found != records_.arguments.end() ? found->second : unseen;
  }

  Json add_kernel(const KernelKey& key) {
    const std::string& file = files_.at(key.program);
    ++captured_.kernels;
    config_ += fmt::format("\n[[override]]\nfiles = {}\nkernels = {}\nskip = false\n", to_toml(Words{file}),
                           to_toml(Words{key.name}));
    Json launches = Json::array();
    for (const auto& [global, local, offset] : records_.launches.at(key))
      launches.push_back(Json{{"global_size", numbers_in(global)},
                              {"local_size", numbers_in(local)},
                              {"offset", numbers_in(offset)}});
    Json sizes = Json::object();
    if (const auto found = launched_.find(key); found != launched_.end()) {
      stated_ = {};
      add_sizes(records_.launches.at(key));
      for (const ir::ObjectId id : found->second.kernel.objects.ids()) {
        const ir::Object& object = found->second.kernel.objects[id];
        if (!object.is_argument()) break;
        const Records::Argument& seen = argument(key, id);
        if (!seen.sizes.empty()) sizes[object.name] = Words(seen.sizes.begin(), seen.sizes.end());
        add_format(object, seen);
        if (!object.is_input() || found->second.flow.readers[id].empty()) continue;
        add_ranges(object, seen);
        add_feed(object, seen);
      }
      add_conditions(key, found->second.kernel);
    } else {
      warn("cldrift cannot compile '{}' of {}, so it has no ranges; `cldrift check` says why", key.name,
           file);
    }
    return Json{
        {"file", file}, {"kernel", key.name}, {"launches", std::move(launches)}, {"sizes", std::move(sizes)}};
  }

  void add_sizes(const std::set<Records::Sizes>& launches) {
    const Records::Sizes& first = *launches.begin();
    const auto always = [&](std::string Records::Sizes::* part, const std::string& value) {
      return std::ranges::count(launches, value, part) == std::ssize(launches);
    };
    const std::vector<std::uint64_t> global = numbers_in(first.global);
    std::vector<std::uint64_t> local = numbers_in(first.local);
    local.resize(global.size(), 1);
    ir::Real items = 1;
    bool is_uniform = true;
    for (std::size_t d = 0; d < global.size(); ++d) {
      items *= static_cast<ir::Real>(global[d]);
      is_uniform &= local[d] != 0 && global[d] % local[d] == 0;
    }
    if (!first.local.empty() && always(&Records::Sizes::local, first.local)) {
      config_ += fmt::format("local-size = \"{}\"\n", first.local);
      stated_.push_back("local-size " + first.local);
    }
    const bool fixed = always(&Records::Sizes::global, first.global) && always(&Records::Sizes::offset, "");
    if (fixed && is_uniform && items >= 1 && items <= max_stated_items) {
      config_ += fmt::format("global-size = \"{}\"\n", first.global);
      stated_.push_back("global-size " + first.global);
    } else {
      config_ +=
          fmt::format("# The global size is left open; {} lists those that were seen.\n", capture_mark);
    }
  }

  void add_format(const ir::Object& object, const Records::Argument& seen) {
    const std::optional<ir::ImageFormat> format = seen_format(seen);
    if (!format || !ir::exact_format(object)) return;
    config_ += fmt::format("format.{} = \"{}\"\n", object.name, name_of(*format));
    stated_.push_back(fmt::format("format {} {}", object.name, name_of(*format)));
  }

  // Of all that held in every launch, only what some proof asks for is worth a line.
  void add_conditions(const KernelKey& key, const ir::Kernel& kernel) {
    std::map<std::string, Words> by_setting;
    try {
      ir::Request request;
      for (const std::string& annotation : stated_) ir::parse_annotation(annotation, 0, request);
      const fp_models::Model model = fp_models::mark(kernel, {.formats = request.formats});
      for (const std::string& condition : checker::conditions_of(model, {model.kernel, request})) {
        const auto [verb, rest] = llvm::StringRef(condition).split(' ');
        if (always_held(records_, key, kernel, condition)) by_setting[verb.str()].push_back(rest.str());
      }
    } catch (const std::runtime_error& error) {
      warn("the conditions of '{}' were not sought: {}", kernel.name, error.what());
    }
    for (const auto& [setting, words] : by_setting)
      config_ += fmt::format("{} = {}\n", setting, to_toml(words));
  }

  void add_ranges(const ir::Object& object, const Records::Argument& seen) {
    const std::vector<ir::Field>& fields = object.layout.fields;
    if (seen.is_unread || fields.empty()) {
      config_ += fmt::format("# The contents of '{}' could not be read.\n", object.name);
      return;
    }
    std::vector<std::pair<std::string, std::set<ir::Bits>>> parts;
    parts.reserve(fields.size());
    for (const ir::Field& field : fields)
      parts.emplace_back(field.suffix, values_of(seen, object.layout, field));
    const bool is_uniform = std::ranges::all_of(fields, [&](const ir::Field& field) {
      return field.scalar.type == fields[0].scalar.type &&
             field.scalar.is_signed == fields[0].scalar.is_signed;
    });
    // In a buffer, a name with an index would stand for one element.
    const bool has_names = object.role == ir::Role::value || !fields[0].suffix.starts_with('[');
    if (is_uniform && (seen.is_varied || !has_names || fields.size() > max_fields_apart)) {
      for (auto& [suffix, values] : std::span(parts).subspan(1)) parts[0].second.merge(values);
      parts = {{"", parts[0].second}};
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::string name = object.name + parts[i].first;
      if (const std::optional<std::string> range = range_of(parts[i].second, fields[i].scalar)) {
        config_ +=
            fmt::format("observed-ranges.{} = {}\n", parts[i].first.empty() ? name : to_toml(name), *range);
        const ir::Scalar scalar = fields[i].scalar;
        const auto [low, high] =
            std::ranges::minmax(parts[i].second, {}, [&](ir::Bits bits) { return scalar.value(bits); });
        stated_.push_back(fmt::format("range {} [{}, {}]", name, scalar.show(low), scalar.show(high)));
      } else if (!parts[i].second.empty()) {
        config_ += fmt::format("# '{}' held NaN or Inf, so it has no range.\n", name);
      }
    }
  }

  // The feeder is the last kernel before this one that can write to the buffer, at the first launch that has
  // one.
  void add_feed(const ir::Object& object, const Records::Argument& seen) {
    for (const std::vector<ArgumentKey>& history : seen.histories) {
      for (const auto& [key, index] : history) {
        const auto earlier = launched_.find(key);
        if (earlier == launched_.end() || index >= earlier->second.kernel.objects.size()) break;
        const ir::ObjectId id{index};
        if (earlier->second.flow.writers[id].empty()) continue;
        const ir::Object& output = earlier->second.kernel.objects[id];
        if (!driver::can_feed(output, object)) break;
        ++captured_.feeds;
        config_ += fmt::format("fed-by.{} = {}\n", object.name,
                               to_toml(fmt::format("{}:{}.{}", earlier->second.file, key.name, output.name)));
        return;
      }
    }
  }

  void write_kept(const Records::Kept& kept) {
    const auto& [file, kernel, flow] = launched_.at(kept.kernel);
    if (!kept.sizes.offset.empty())
      return warn("the launch of '{}' has a global offset, so it was not kept", kernel.name);
    Json args = Json::object();
    for (const auto& [index, argument] : kept.arguments) {
      const ir::ObjectId id{index};
      Json entry{{"hex", hex(argument.before)}, {"shape", numbers_in(argument.shape)}};
      if (kernel.objects[id].role == ir::Role::image) entry["exact_channels"] = argument.exact_channels;
      if (const std::optional<ir::ImageFormat> format = seen_format(this->argument(kept.kernel, id)))
        entry["format"] = name_of(*format);
      if (argument.after && !flow.writers[id].empty()) entry["after"] = hex(*argument.after);
      args[kernel.objects[id].name] = std::move(entry);
    }
    write(kept_launch_name, support::indented(Json{{"launch", 1},
                                                   {"kernel", kernel.name},
                                                   {"global_size", kept.sizes.global},
                                                   {"local_size", kept.sizes.local},
                                                   {"args", std::move(args)}}));
    captured_.kept_source = folder_ / file;
  }

  const Records& records_;
  fs::path folder_;
  std::map<std::string, std::string> files_;  // by program
  std::map<KernelKey, Launched> launched_;
  std::string config_{heading};
  Words stated_;  // of the kernel at hand, as annotations
  Words written_;
  Captured captured_;
};

}  // namespace

Captured write_capture(const Records& records, const fs::path& folder) {
  return Writer(records, folder).run();
}

}  // namespace cldrift::devices
