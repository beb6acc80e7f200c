#include "devices/bundle.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include "devices/system.h"
#include "driver/inputs/profiles.h"
#include "frontend/includes.h"
#include "frontend/options.h"
#include "support/files.h"
#include "support/json.h"
#include "support/process.h"
#include "tools/device/hex.h"

namespace cldrift::devices {

namespace fs = std::filesystem;
using support::Json;

namespace {

constexpr std::string_view readme = R"(# A bundle of OpenCL launches

`bundle.json` lists launches of the kernels in `programs/`, with their arguments as little-endian bytes.

    cldrift-device .

runs them on each OpenCL device of this machine, and writes a file for each device to `results/`. Take that folder
back to the command that exported this one, as `--results results`. If there is a `report.json` here, it holds the
findings, and `cldrift replay report.json --results results` needs nothing from outside this folder.
)";

Result result_from(const Json& json) {
  Result result;
  result.ends = support::member<std::string>(json, "ends");
  result.message = support::member<std::string>(json, "message");
  for (const auto& [name, bytes] : json.at("outputs").items())
    result.outputs.emplace_back(name, from_hex(bytes));
  return result;
}

Json to_json(const report::Argument& argument) {
  Json object{{"name", argument.name}};
  if (argument.role == ir::Role::local_buffer)
    object["local_size"] = argument.size;
  else
    object["hex"] = hex(argument.bytes);
  if (argument.role == ir::Role::buffer || argument.role == ir::Role::image) object["size"] = argument.size;
  if (argument.role == ir::Role::sampler) object["sampler"] = true;
  if (const std::optional<report::Image>& image = argument.image)
    object["image"] = Json{{"type", image->type},
                           {"shape", image->shape},
                           {"channel_order", image->channel_order},
                           {"channel_type", image->channel_type}};
  if (argument.from)
    object["from"] = Json{{"stage", argument.from->stage}, {"output", argument.from->output}};
  return object;
}

Json to_json(const Stage& stage) {
  Json args = Json::array();
  for (const report::Argument& argument : stage.args) args.push_back(to_json(argument));
  const auto& [global, local, offset] = stage.range;
  Json object{{"program", stage.program}, {"kernel", stage.kernel}, {"args", std::move(args)},
              {"global_size", global},    {"local_size", local},    {"outputs", stage.outputs}};
  if (!offset.empty()) object["global_offset"] = offset;
  return object;
}

Json to_json(const std::string& id, const Launch& launch) {
  Json stages = Json::array();
  for (const Stage& stage : launch.stages) stages.push_back(to_json(stage));
  Json predictions = Json::array();
  for (const auto& [name, outputs] : launch.predictions) {
    Json bytes = Json::object();
    for (const auto& [output, contents] : outputs) bytes[output] = hex(contents);
    predictions.push_back(Json{{"name", name}, {"outputs", std::move(bytes)}});
  }
  return Json{{"id", id},
              {"title", launch.title},
              {"risky", launch.risky},
              {"stages", std::move(stages)},
              {"predictions", std::move(predictions)}};
}

// Drivers split their options in different ways, so a macro is safer as a line of the source.
std::string definition_of(const std::string& flag, llvm::StringRef macro) {
  macro = macro.take_until([](char letter) { return letter == '\n' || letter == '\r'; });
  if (flag == "-U") return fmt::format("#undef {}\n", macro.str());
  const auto [name, value] = macro.split('=');
  return fmt::format("#define {} {}\n", name.str(), macro.contains('=') ? value.str() : "1");
}

}  // namespace

Program self_contained(const ir::SourceFile& source, const Words& build_options) {
  Program program{fs::path(source.path).stem()};
  frontend::Headers headers;
  Words prepended;
  const Words for_clang = frontend::parse_build_options(build_options).for_clang;
  for (auto word = for_clang.begin(); for_clang.end() - word > 1; ++word) {
    if (*word == "-D" || *word == "-U") program.text += definition_of(*word, word[1]);
    if (*word == "-I") headers.folders.push_back(word[1]);
    if (*word == "-include") prepended.push_back(word[1]);
    if (!word->starts_with("-cl-")) ++word;
  }
  bool is_whole = true;
  const auto append = [&](const ir::SourceFile& part) {
    const frontend::Inlined inlined = frontend::inline_includes(part, headers);
    program.text += inlined.text;
    is_whole &= inlined.is_whole;
  };
  for (const std::string& path : prepended) append({"", fmt::format("#include \"{}\"\n", path)});
  append(source);
  std::ranges::copy_if(build_options, std::back_inserter(program.options), [](const std::string& word) {
    return word.starts_with("-cl-") && !word.starts_with("-cl-nv-") && !word.starts_with("-cl-intel-") &&
           !word.starts_with("-cl-arm-");
  });
  if (is_whole) return program;
  headers.folders.push_back(fs::absolute(source.path).parent_path());
  for (const std::string& folder : headers.folders) {
    const std::string option = "-I" + fs::weakly_canonical(folder).string();
    if (std::ranges::count(program.options, option) == 0 &&
        option.find_first_of(" \t\"") == std::string::npos)
      program.options.push_back(option);
  }
  return program;
}

Program without_contraction(Program program) {
  const llvm::Regex turns_on("FP_CONTRACT[ \t]+(ON|DEFAULT)");
  while (program.text.find("FP_CONTRACT") != std::string::npos && turns_on.match(program.text))
    program.text = turns_on.sub("FP_CONTRACT OFF", program.text);
  return {program.name + "-unfused", "#pragma OPENCL FP_CONTRACT OFF\n" + program.text,
          std::move(program.options)};
}

bool is_named(const fp_models::Device& device, std::string_view part) {
  return llvm::StringRef(fmt::format("{} ({})", device.name, device.platform)).contains_insensitive(part);
}

std::size_t Bundle::add(const Program& program) {
  const auto index = static_cast<std::size_t>(std::ranges::find(programs_, program) - programs_.begin());
  if (index == programs_.size()) programs_.push_back(program);
  return index;
}

std::string Bundle::add(Launch launch) {
  std::string key;
  for (const Stage& stage : launch.stages) {
    const Program& program = programs_.at(stage.program);
    Json described = to_json(stage);
    described["program"] = llvm::xxh3_64bits(program.text);
    key += support::one_line(described);
    for (const std::string& option : program.options)
      if (!option.starts_with("-I")) key += option;
  }
  std::string id = fmt::format("{:016x}", llvm::xxh3_64bits(key));
  const auto known = std::ranges::find(launches_, id, &decltype(launches_)::value_type::first);
  if (known == launches_.end())
    launches_.emplace_back(id, std::move(launch));
  else
    known->second.risky |= launch.risky;
  return id;
}

std::string Bundle::path_of(std::size_t program) const {
  std::string name = programs_.at(program).name;
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter) && letter != '_'; }, '-');
  return fmt::format("programs/{}-{}.cl", program, name);
}

void Bundle::write(const fs::path& folder) const {
  claim_folder(folder, "bundle.json");
  Json programs = Json::array();
  for (std::size_t i = 0; i < programs_.size(); ++i)
    programs.push_back(Json{{"source", path_of(i)}, {"options", llvm::join(programs_[i].options, " ")}});
  Json launches = Json::array();
  for (const auto& [id, launch] : launches_) launches.push_back(to_json(id, launch));
  // A cldrift-device that knows no offsets has to refuse them.
  const bool has_offset = std::ranges::any_of(launches_, [](const auto& entry) {
    return std::ranges::any_of(entry.second.stages,
                               [](const Stage& stage) { return !stage.range.global_offset.empty(); });
  });
  const Json whole = Json{
      {"bundle", has_offset ? 2 : 1}, {"programs", std::move(programs)}, {"launches", std::move(launches)}};
  support::write_file(folder / "bundle.json", support::indented(whole));
  support::write_file(folder / "README.md", readme);
  fs::create_directory(folder / "programs");
  for (std::size_t i = 0; i < programs_.size(); ++i)
    support::write_file(folder / path_of(i), programs_[i].text);
}

std::vector<Results> Bundle::run(const RunOptions& options) const {
  const support::TemporaryFolder folder;
  write(folder.path);
  Words words{companion("cldrift-device"),       "--quiet",
              "--device=" + options.device,      fmt::format("--time-limit={}", options.time_limit),
              fmt::format("-j{}", options.jobs), folder.path};
  if (options.risky) words.emplace_back("--risky");
  if (const support::Finished finished = support::run({words}).value(); finished.status != 0) {
    llvm::StringRef message = llvm::StringRef(finished.err).rtrim();
    message.consume_front("cldrift-device: error: ");
    throw ir::InputError(message.empty() ? "cldrift-device failed: " + finished.failure : message.str());
  }
  return read_results(folder.path);
}

std::vector<Results> Bundle::read_results(const fs::path& path) const {
  if (fs::exists(path / "bundle.json")) return read_results(path / "results");
  Words files{path};
  if (fs::is_directory(path)) {
    files.clear();
    for (const fs::directory_entry& entry : fs::directory_iterator(path))
      if (entry.path().extension() == ".json") files.push_back(entry.path());
    std::ranges::sort(files);
  }
  if (files.empty() || !fs::exists(path))
    throw ir::InputError(
        fmt::format("{} holds no results; `cldrift-device BUNDLE` writes them", path.string()));
  std::vector<Results> all;
  for (const std::string& file : files) {
    Results& results = all.emplace_back();
    support::read_stored(support::read_file(file), file, "results", [&](const Json& json) {
      results.device = driver::device_from(json.at("device"));
      for (const auto& [id, result] : json.at("launches").items()) results.launches[id] = result_from(result);
    });
    if (std::ranges::none_of(launches_,
                             [&](const auto& launch) { return results.launches.contains(launch.first); }))
      throw ir::InputError(
          fmt::format("{} is from a bundle of other sources or launches; export and run it again", file));
  }
  return all;
}

}  // namespace cldrift::devices
