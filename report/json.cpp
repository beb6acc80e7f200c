// Each type lists its fields once, and that list is both written and read.
#include "report/json.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/device/hex.h"

namespace cldrift::report {
namespace {

using Json = nlohmann::ordered_json;

// The members of one JSON object. A member that is absent keeps its default, unless it is needed.
class Fields {
 public:
  explicit Fields(Json& target) : target_(&target) {}
  explicit Fields(const Json& source) : source_(&source) {}

  bool reads() const { return source_ != nullptr; }
  bool has(const std::string& key) const { return reads() && source_->contains(key); }

  template <class T>
  void operator()(const std::string& key, T& value);
  template <class T>
  void operator()(const std::string& key, std::optional<T>& value) {
    if (has(key)) value = T{};
    if (value) (*this)(key, *value);
  }
  void operator()(const std::string& key, std::string& text);

  template <class T>
  void needed(const std::string& key, T& value) {
    if (reads() && !has(key)) throw ir::InputError(fmt::format("the field '{}' is missing", key));
    (*this)(key, value);
  }
  // For readers' convenience: it follows from other fields.
  template <class T>
  void derived(const std::string& key, T value) {
    if (!reads()) (*this)(key, value);
  }
  // An infinite gap is null.
  void gap(const std::string& key, double& value) {
    if (!reads()) (*target_)[key] = value;
    if (has(key)) value = source_->at(key).is_null() ? INFINITY : source_->at(key).get<double>();
  }
  template <class List>
  void object(const std::string& key, List list) {
    if (reads() && !has(key)) return;
    Fields inner = reads() ? Fields(source_->at(key)) : Fields((*target_)[key] = Json::object());
    list(inner);
  }

 private:
  Json* target_ = nullptr;
  const Json* source_ = nullptr;
};

void fields(Fields& field, Place& place) {
  field("file", place.file);
  field("line", place.line);
  field("column", place.column);
  field("source_line", place.source_line);
  field("first_column", place.first_column);
  field("end_column", place.end_column);
}

void fields(Fields& field, Note& note) {
  field("message", note.message);
  fields(field, note.place);
}

void fields(Fields& field, Cause& cause) {
  field("freedom", cause.freedom);
  field.derived("message", cause.message());
  field("subject", cause.subject);
  field("effect", cause.effect);
  field("expression", cause.expression);
  fields(field, cause.place);
  field("calls", cause.calls);
}

void fields(Fields& field, Image& image) {
  field("type", image.type);
  field("shape", image.shape);
  field("channel_order", image.channel_order);
  field("channel_type", image.channel_type);
}

void fields(Fields& field, Feed& feed) {
  field("stage", feed.stage);
  field("output", feed.output);
}

// The role shows in which fields are there.
void fields(Fields& field, Argument& argument) {
  using ir::Role;
  if (field.has("size")) argument.role = field.has("image") ? Role::image : Role::buffer;
  if (field.has("local_size")) argument.role = Role::local_buffer;
  if (field.has("sampler")) argument.role = Role::sampler;
  field("name", argument.name);
  if (argument.role == Role::local_buffer) return field("local_size", argument.size);
  if (argument.role == Role::buffer || argument.role == Role::image) field("size", argument.size);
  field("hex", argument.bytes);
  if (argument.role == Role::sampler) field.derived("sampler", true);
  if (field.reads() && !field.has("size")) argument.size = argument.bytes.size();
  field("image", argument.image);
  field("scalar", argument.scalar);
  field("lanes", argument.lanes);
  field("from", argument.from);
}

void fields(Fields& field, NdRange& range) {
  field("global_size", range.global_size);
  field("local_size", range.local_size);
  if (field.reads() || !range.global_offset.empty()) field("global_offset", range.global_offset);
}

void fields(Fields& field, Run& run) {
  fields(field, run.range);
  field("choices", run.choices);
  field("observed", run.observed);
  field("ends", run.ends);
  field("outputs", run.outputs);
  field("lock_step", run.lock_step);
}

void fields(Fields& field, Stage& stage) {
  field("path", stage.path);
  field("build_options", stage.build_options);
  field("kernel", stage.kernel);
  field("args", stage.args);
  fields(field, stage.range);
}

void fields(Fields& field, Witness& witness) {
  if (field.reads() || !witness.stages.empty()) field("stages", witness.stages);
  field("args", witness.args);
  field("work_item", witness.work_item);
  field("runs", witness.runs);
}

void fields(Fields& field, Frequency& frequency) {
  field("hits", frequency.hits);
  field("tries", frequency.tries);
}

void fields(Fields& field, Sweep& sweep) {
  field("input", sweep.input);
  field("at", sweep.at);
  field("first", sweep.values[0]);
  field("second", sweep.values[1]);
}

void fields(Fields& field, Edit& edit) {
  field("file", edit.file);
  field("line", edit.line);
  field("column", edit.column);
  field("end_line", edit.end_line);
  field("end_column", edit.end_column);
  field("text", edit.text);
  field("character", edit.character);
  field("end_character", edit.end_character);
}

void fields(Fields& field, Fix& fix) {
  field("message", fix.message);
  field("result", fix.result);
  fields(field, fix.place);
  field("edits", fix.edits);
  field("add_options", fix.add_options);
  field("drop_options", fix.drop_options);
}

void fields(Fields& field, Route& route) { field("places", route.places); }

void fields(Fields& field, Occurrence& occurrence) {
  field.needed("id", occurrence.id);
  field.needed("check", occurrence.check);
  field.needed("severity", occurrence.severity);
  fields(field, occurrence.place);
  field("fingerprint", occurrence.traits.fingerprint);
  field("shape", occurrence.traits.shape);
  field("freedoms", occurrence.traits.freedoms);
  field("usual_gap", occurrence.traits.usual_gap);
  field("gaps_seen", occurrence.traits.gaps_seen);
  field("ending", occurrence.traits.ending);
  field("copies", occurrence.traits.copies);
  field("own_places", occurrence.own_places);
  field("routes", occurrence.routes);
}

void fields(Fields& field, Finding& finding) {
  fields(field, static_cast<Occurrence&>(finding));
  field("message", finding.message);
  field("silenced", finding.silenced);
  field("fails_gate", finding.fails_gate);
  field("notes", finding.notes);
  field("causes", finding.causes);
  field("engine", finding.engine);
  field("ordinary", finding.is_ordinary);
  field.object("frequency", [&](Fields& inner) {
    inner("random", finding.on_random);
    inner("plain", finding.on_plain);
  });
  field("witness", finding.witness);
  field("sweep", finding.sweep);
  field("repeats", finding.repeats);
  field("fixes", finding.fixes);
}

void fields(Fields& field, Undecided& site) {
  field("reason", site.reason);
  field("message", site.message);
  fields(field, site.place);
}

void fields(Fields& field, SiteCounts& sites) {
  field.derived("exposed", sites.proved + sites.witnessed + sites.undecided);
  field("proved", sites.proved);
  field("witnessed", sites.witnessed);
  field("undecided", sites.undecided);
  field.object("by_engine", [&](Fields& inner) {
    for (const std::string_view name : names_of(Engine{}))
      if (const Engine engine = *named<Engine>(name);
          inner.has(std::string(name)) || sites.by_engine.contains(engine))
        inner(std::string(name), sites.by_engine[engine]);
  });
}

void fields(Fields& field, Output::Relative& relative) {
  field.gap("proved_gap", relative.proved_gap);
  field.gap("witnessed_gap", relative.witnessed_gap);
}

void fields(Fields& field, Output& output) {
  field("name", output.name);
  field.gap("proved_gap", output.proved_gap);
  field.gap("witnessed_gap", output.witnessed_gap);
  field("relative", output.relative);
  field("asked", output.was_asked);
  field("freedoms", output.freedoms);
}

void fields(Fields& field, WhatIf& what_if) {
  field("option", what_if.option);
  field("control", what_if.control);
  field("results", what_if.results);
  field("warnings", what_if.warnings);
  field("guards", what_if.guards);
  field("as_built", what_if.as_built);
  field("widened", what_if.widened);
  field("inputs", what_if.inputs);
  field("permits_more", what_if.permits_more);
}

void fields(Fields& field, Observation& observation) {
  field("verdict", observation.verdict);
  field("element", observation.element);
  field("message", observation.message);
  fields(field, observation.place);
  field("notes", observation.notes);
  field("causes", observation.causes);
}

void fields(Fields& field, Conditional& conditional) {
  field.needed("control", conditional.control);
  field.needed("results", conditional.results);
  field("conditions", conditional.conditions);
}

void fields(Fields& field, Kernel& kernel) {
  field.needed("name", kernel.name);
  fields(field, kernel.place);
  field.needed("control", kernel.control);
  field.needed("results", kernel.results);
  field("conditional", kernel.conditional);
  field("assumes", kernel.assumes);
  field("ranges", kernel.ranges);
  field("fingerprint", kernel.fingerprint);
  field("signature", kernel.signature);
  field("open_races", kernel.open_races);
  field("hints", kernel.hints);
  if (field.reads() || !kernel.what_if.empty()) field("what_if", kernel.what_if);
  field("observation", kernel.observation);
  field("failures", kernel.failures);
  field("sites", kernel.sites);
  field("outputs", kernel.outputs);
  field("undecided", kernel.undecided);
  field.needed("findings", kernel.findings);
}

void fields(Fields& field, Error& error) {
  field("message", error.message);
  field("file", error.file);
  field("line", error.line);
  field("column", error.column);
  field("rendered", error.rendered);
  field("missing", error.missing);
  if (error.missing) field("missing_name", error.missing_name);
  field("found_in", error.found_in);
}

void fields(Fields& field, Suppression& suppression) {
  field("check", suppression.check);
  field("used", suppression.is_used);
  fields(field, suppression.place);
}

void fields(Fields& field, File& file) {
  field.needed("path", file.path);
  field("variant", file.variant);
  field("build_options", file.build_options);
  field.needed("errors", file.errors);
  field("notices", file.notices);
  field("suppressions", file.suppressions);
  field("skipped", file.skipped);
  field.needed("kernels", file.kernels);
}

void fields(Fields& field, Shard& shard) {
  field.needed("index", shard.index);
  field.needed("count", shard.count);
  field("run", shard.run);
  field("unmatched", shard.unmatched);
}

void fields(Fields& field, Report& report) {
  int schema = json_schema;
  field.needed("schema", schema);
  if (schema != json_schema)
    throw ir::InputError(
        fmt::format("it has schema {}, and this cldrift reads schema {}", schema, json_schema));
  field("build_options", report.build_options);
  field("shard", report.shard);
  field("notices", report.notices);
  field("skipped", report.skipped);
  field.needed("files", report.files);
}

template <class T>
concept Listed = requires(Fields field, T value) { fields(field, value); };
using Buffers = decltype(Run::outputs);

template <class T>
Json written(T& value) {
  if constexpr (Listed<T>) {
    Json json = Json::object();
    Fields field(json);
    fields(field, value);
    return json;
  } else if constexpr (Named<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::isfinite(value) ? Json(value) : Json(std::isnan(value) ? "nan" : fmt::to_string(value));
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return hex(value);
  } else if constexpr (std::is_same_v<T, Buffers>) {
    Json json = Json::object();
    for (auto& [name, bytes] : value) json[name] = written(bytes);
    return json;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else {
    Json json = Json::array();
    for (auto& item : value) json.push_back(written(item));
    return json;
  }
}

template <class T>
void read(const Json& json, T& value) {
  if constexpr (Listed<T>) {
    Fields field(json);
    fields(field, value);
  } else if constexpr (Named<T>) {
    const std::optional<T> known = named<T>(json.get<std::string>());
    if (!known)
      throw ir::InputError(fmt::format("{} is not one of {}", json.dump(), fmt::join(names_of(value), ", ")));
    value = *known;
  } else if constexpr (std::is_same_v<T, double>) {
    value = json.is_string() ? std::strtod(json.get<std::string>().c_str(), nullptr) : json.get<double>();
  } else if constexpr (std::is_same_v<T, Bytes>) {
    value = from_hex(json.get_ref<const std::string&>());
  } else if constexpr (std::is_same_v<T, Buffers>) {
    for (const auto& [name, bytes] : json.items()) read(bytes, value.emplace_back(name, Bytes()).second);
  } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
    json.get_to(value);
  } else if constexpr (std::is_integral_v<T>) {
    if (!json.is_number_integer() || Json(json.get_to(value)).dump() != json.dump())
      throw ir::InputError(fmt::format("{} is no whole number, or is out of range", json.dump()));
  } else {
    for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, value.emplace_back());
  }
}

template <class T>
void Fields::operator()(const std::string& key, T& value) {
  if (!reads()) (*target_)[key] = written(value);
  if (has(key)) read(source_->at(key), value);
}

bool is_utf8(const std::string& text) {
  const auto dumped = [&](Json::error_handler_t handler) { return Json(text).dump(-1, ' ', false, handler); };
  return std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; }) ||
         dumped(Json::error_handler_t::replace) == dumped(Json::error_handler_t::ignore);
}

// JSON cannot hold text that is not UTF-8, so its true bytes stand beside it.
void Fields::operator()(const std::string& key, std::string& text) {
  operator()<std::string>(key, text);
  if (reads() ? !has(key + "_hex") : is_utf8(text)) return;
  Bytes bytes(text.begin(), text.end());
  (*this)(key + "_hex", bytes);
  if (reads()) text.assign(bytes.begin(), bytes.end());
}

void rewrite(Json& json, const Rewriter& rewriter) {
  if (json.is_string()) json = rewriter.message(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (const auto& [key, value] : json.items()) {
    const bool is_source = key == "file" || key == "source_line" || key == "text" || key.ends_with("hex");
    if (key == "line" || key == "end_line")
      value = value == 0 ? 0 : rewriter.line(json.value("file", ""), value);
    else if (!is_source)
      rewrite(value, rewriter);
  }
}

}  // namespace

std::string to_json(const Report& report) {
  // One list of fields serves both directions, and so is not const. Writing changes nothing.
  return written(const_cast<Report&>(report)).dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report from_json(std::string_view text, const Rewriter& rewriter) {
  try {
    Json json = Json::parse(text);
    if (rewriter.line) rewrite(json, rewriter);
    Report report;
    read(json, report);
    return report;
  } catch (const std::invalid_argument& error) {
    throw ir::InputError(error.what());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw ir::InputError(std::string(message.substr(message.find(' ') + 1)));
  }
}

}  // namespace cldrift::report
