#include "report/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace cldrift::report {
namespace {

using Json = nlohmann::ordered_json;

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

std::string hex(const Bytes& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

Json at(const Place& place, Json fields) {
  fields.update({{"file", place.file}, {"line", place.line}, {"column", place.column}});
  return fields;
}

Json from_argument(const Argument& argument) {
  Json json{{"name", argument.name}};
  if (argument.role == ir::Role::local_buffer) {
    json["local_size"] = argument.size;
    return json;
  }
  if (argument.role == ir::Role::buffer || argument.role == ir::Role::image) json["size"] = argument.size;
  json["hex"] = hex(argument.bytes);
  if (argument.role == ir::Role::sampler) json["sampler"] = true;
  if (const std::optional<Image>& image = argument.image)
    json["image"] = {{"type", image->type},
                     {"shape", image->shape},
                     {"channel_order", image->channel_order},
                     {"channel_type", image->channel_type}};
  return json;
}

Json from_run(const Run& run) {
  Json outputs = Json::object();
  for (const auto& [name, bytes] : run.outputs) outputs[name] = hex(bytes);
  return {{"global_size", run.global_size},
          {"local_size", run.local_size},
          {"choices", run.choices},
          {"observed", run.observed},
          {"ends", run.ends},
          {"outputs", outputs}};
}

Json from_frequency(Frequency frequency) { return {{"hits", frequency.hits}, {"tries", frequency.tries}}; }

Json from_finding(const Finding& finding) {
  Json json =
      at(finding.place,
         {{"id", finding.id}, {"check", name_of(finding.check)}, {"severity", name_of(finding.severity)}});
  json["message"] = finding.message;
  json["notes"] =
      array_of(finding.notes, [](const Note& note) { return at(note.place, {{"message", note.message}}); });
  json["causes"] = array_of(finding.causes, [](const Cause& cause) {
    return at(cause.place, {{"freedom", cause.freedom},
                            {"message", fmt::format("this {} may be {}", cause.subject, cause.effect)}});
  });
  json["engine"] = name_of(finding.engine);
  json["frequency"] = {{"random", from_frequency(finding.on_random)},
                       {"plain", from_frequency(finding.on_plain)}};
  json["witness"] = {{"args", array_of(finding.witness.args, from_argument)},
                     {"work_item", finding.witness.work_item},
                     {"runs", array_of(finding.witness.runs, from_run)}};
  json["fixes"] = Json::array();
  return json;
}

Json from_sites(const SiteCounts& sites) {
  Json by_engine = Json::object();
  for (const auto& [engine, count] : sites.by_engine) by_engine[std::string(name_of(engine))] = count;
  return {{"exposed", sites.proved + sites.witnessed + sites.undecided},
          {"proved", sites.proved},
          {"witnessed", sites.witnessed},
          {"undecided", sites.undecided},
          {"by_engine", by_engine}};
}

Json from_kernel(const Kernel& kernel) {
  Json json = at(kernel.place, {{"name", kernel.name}});
  json["control"] = name_of(kernel.control);
  json["results"] = name_of(kernel.results);
  json["assumes"] = kernel.assumes;
  json["hints"] = kernel.hints;
  json["sites"] = from_sites(kernel.sites);
  // JSON has no infinity, and the library writes null for it.
  json["outputs"] = array_of(kernel.outputs, [](const Output& output) {
    return Json{
        {"name", output.name}, {"proved_gap", output.proved_gap}, {"witnessed_gap", output.witnessed_gap}};
  });
  json["undecided"] = array_of(kernel.undecided, [](const Undecided& site) {
    return at(site.place, {{"reason", name_of(site.reason)}, {"message", site.message}});
  });
  json["findings"] = array_of(kernel.findings, from_finding);
  return json;
}

Json from_file(const File& file) {
  const auto from_error = [](const Error& error) {
    return at({error.file, error.line, error.column}, {{"message", error.message}});
  };
  return {{"path", file.path},
          {"errors", array_of(file.errors, from_error)},
          {"kernels", array_of(file.kernels, from_kernel)}};
}

}  // namespace

std::string to_json(const Report& report) {
  const Json json{{"schema", json_schema},
                  {"build_options", report.build_options},
                  {"files", array_of(report.files, from_file)}};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace cldrift::report
