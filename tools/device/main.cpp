// The `cldrift-device` command: reads a bundle, runs it on each OpenCL device, and writes the results.
#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

#include <getopt.h>
#include <nlohmann/json.hpp>

#include "hex.h"
#include "workers.h"

namespace {

using namespace cldrift::device;
using Json = nlohmann::json;
using Path = std::filesystem::path;

constexpr int bundle_version = 2;
constexpr int results_version = 1;
constexpr const char* usage =
    R"(Runs a bundle from `cldrift replay --export` or `cldrift probe --export` on the OpenCL devices here.
Usage: cldrift-device [OPTIONS] BUNDLE

  --list           Name the devices, and run nothing
  --device TEXT    Only the devices with this text in their name or their platform's
  --results DIR    Where to write, one file for each device (default: BUNDLE/results)
  --risky          Also run the launches that may hang or overrun
  --time-limit S   Seconds for one launch (default: 20)
  -j N             Processes for each device (default: 1)
  --quiet          Print only errors
  --help, --version
)";

struct Options {
  Path bundle;
  Path results;
  std::string device;
  Limits limits;
  bool list = false;
  bool quiet = false;
};

std::string read_file(const Path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Argument argument_of(const Json& json) {
  using Kind = Argument::Kind;
  Argument argument;
  argument.name = json.at("name");
  argument.bytes = cldrift::from_hex(json.value("hex", ""));
  argument.size = json.value("size", json.value("local_size", std::size_t{}));
  if (json.contains("size")) argument.kind = Kind::buffer;
  if (json.contains("local_size")) argument.kind = Kind::local_buffer;
  if (json.contains("sampler")) argument.kind = Kind::sampler;
  if (const auto image = json.find("image"); image != json.end()) {
    argument.kind = Kind::image;
    argument.image = {image->at("type"), image->at("shape"), image->at("channel_order"),
                      image->at("channel_type")};
  }
  if (const auto from = json.find("from"); from != json.end())
    argument.from.emplace(from->at("stage"), from->at("output"));
  return argument;
}

Launch launch_of(const Json& json) {
  Launch launch{json.at("id"), json.at("title"), json.at("risky"), {}, {}};
  for (const Json& given : json.at("stages")) {
    Stage& stage =
        launch.stages.emplace_back(Stage{given.at("program"),
                                         given.at("kernel"),
                                         {},
                                         given.at("global_size"),
                                         given.at("local_size"),
                                         given.value("global_offset", Sizes(given.at("global_size").size())),
                                         given.at("outputs")});
    for (const Json& argument : given.at("args")) stage.args.push_back(argument_of(argument));
  }
  if (launch.stages.empty()) throw std::runtime_error("the launch " + launch.id + " has no stage");
  for (const Json& prediction : json.at("predictions")) {
    Outputs& outputs = launch.predictions.emplace_back(prediction.at("name"), Outputs{}).second;
    for (const auto& output : prediction.at("outputs").items())
      outputs[output.key()] = cldrift::from_hex(output.value());
  }
  return launch;
}

Bundle read_bundle(const Path& folder) {
  const Path path = folder / "bundle.json";
  try {
    const Json json = Json::parse(read_file(path));
    if (json.at("bundle").get<int>() > bundle_version)
      throw std::runtime_error(path.string() + " is of version " + json["bundle"].dump() +
                               ", which needs a newer cldrift-device");
    Bundle bundle;
    for (const Json& program : json.at("programs"))
      bundle.programs.push_back(
          {read_file(folder / program.at("source").get<std::string>()), program.at("options")});
    for (const Json& launch : json.at("launches")) bundle.launches.push_back(launch_of(launch));
    return bundle;
  } catch (const Json::exception& error) {
    throw std::runtime_error(path.string() + " is no bundle: " + error.what());
  }
}

// Devices of one name are numbered.
std::string file_name(const Identity& device, std::set<std::string>& taken) {
  std::string stem;
  for (const unsigned char letter : device.name + " " + device.driver)
    if (std::isalnum(letter) != 0 || !stem.ends_with('-'))
      stem += std::isalnum(letter) != 0 ? static_cast<char>(std::tolower(letter)) : '-';
  std::string name = stem;
  for (int count = 2; !taken.insert(name).second; ++count) name = stem + "-" + std::to_string(count);
  return name + ".json";
}

void write_results(const Path& path, const Identity& device, const Bundle& bundle,
                   const std::vector<Result>& results) {
  Json launches = Json::object();
  for (std::size_t i = 0; i < results.size(); ++i) {
    Json& entry = launches[bundle.launches[i].id];
    entry = {{"ends", results[i].ends},
             {"message", results[i].message},
             {"outputs", Json::object()},
             {"nanoseconds", results[i].nanoseconds}};
    for (const auto& [name, bytes] : results[i].outputs) entry["outputs"][name] = cldrift::hex(bytes);
  }
  const Json json{
      {"results", results_version},
      {"device", {{"name", device.name}, {"platform", device.platform}, {"driver", device.driver}}},
      {"launches", launches}};
  if (!(std::ofstream(path) << json.dump(1, ' ', false, Json::error_handler_t::replace) << '\n'
                            << std::flush))
    throw std::runtime_error("cannot write to " + path.string());
}

std::string summary_of(const Launch& launch, const Result& result) {
  if (result.ends != "cleanly") return result.ends + ": " + result.message;
  for (const auto& [name, outputs] : launch.predictions)
    if (std::ranges::includes(result.outputs, outputs)) return "has the bytes of " + name;
  return launch.predictions.empty() ? "ran" : "has other bytes than were predicted";
}

std::vector<std::pair<std::size_t, Identity>> chosen_devices(const Options& options) {
  const std::vector<Identity> devices = list_devices(options.limits);
  if (devices.empty())
    throw std::runtime_error(
        "no OpenCL device is installed; PoCL runs on any CPU: `sudo apt install pocl-opencl-icd` on Debian "
        "and "
        "Ubuntu, or `sudo dnf install pocl` on Fedora");
  const auto alike = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  std::vector<std::pair<std::size_t, Identity>> chosen;
  std::string names;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const std::string name = devices[i].name + " (" + devices[i].platform + ")";
    if (options.device.empty() || !std::ranges::search(name, options.device, alike).empty())
      chosen.emplace_back(i, devices[i]);
    names.append("\n  ").append(name);
  }
  if (chosen.empty())
    throw std::runtime_error("no device is named '" + options.device + "'; there are:" + names);
  return chosen;
}

void run(const Options& options) {
  const Bundle bundle = options.list ? Bundle{} : read_bundle(options.bundle);
  const Path folder = options.results.empty() ? options.bundle / "results" : options.results;
  std::set<std::string> names;
  for (const auto& [index, device] : chosen_devices(options)) {
    if (!options.quiet) std::cout << device.name << " (" << device.platform << " " << device.driver << ")\n";
    if (options.list) continue;
    std::filesystem::create_directories(folder);
    const std::vector<Result> results = run_bundle(bundle, index, options.limits);
    const Path path = folder / file_name(device, names);
    write_results(path, device, bundle, results);
    if (options.quiet) continue;
    for (std::size_t i = 0; i < results.size(); ++i)
      std::cout << "  " << bundle.launches[i].title << ": " << summary_of(bundle.launches[i], results[i])
                << '\n';
    std::cout << "wrote " << path.string() << '\n';
  }
}

unsigned count_in(std::string_view text, const std::string& option, unsigned most) {
  unsigned count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count == 0 || count > most)
    throw std::runtime_error(option + " takes a number from 1 to " + std::to_string(most));
  return count;
}

int run(int argc, char** argv) {
  constexpr option known[]{
      {"list", 0, nullptr, 'l'},  {"device", 1, nullptr, 'd'},     {"results", 1, nullptr, 'o'},
      {"risky", 0, nullptr, 'r'}, {"time-limit", 1, nullptr, 't'}, {"quiet", 0, nullptr, 'q'},
      {"help", 0, nullptr, 'h'},  {"version", 0, nullptr, 'v'},    {}};
  Options options;
  for (int letter = 0; (letter = getopt_long(argc, argv, "hj:", known, nullptr)) != -1;) {
    switch (letter) {
      case 'l': options.list = true; break;
      case 'd': options.device = optarg; break;
      case 'o': options.results = optarg; break;
      case 'r': options.limits.risky = true; break;
      case 't': options.limits.time = std::chrono::seconds(count_in(optarg, "--time-limit", 86400)); break;
      case 'j': options.limits.workers = count_in(optarg, "-j", 256); break;
      case 'q': options.quiet = true; break;
      case 'h': std::cout << usage; return 0;
      case 'v': std::cout << "cldrift-device " CLDRIFT_VERSION "\n"; return 0;
      default: return 2;
    }
  }
  if (argc - optind != (options.list ? 0 : 1))
    throw std::runtime_error("give one bundle, or --list; --help says more");
  if (!options.list) options.bundle = argv[optind];
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);  // or each group size costs a compilation
  run(options);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cldrift-device: error: " << error.what() << '\n';
    return 2;
  }
}
