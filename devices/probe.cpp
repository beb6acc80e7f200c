#include "devices/probe.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "checker/concrete/launch_runner.h"
#include "checker/generate/random.h"
#include "devices/prescribed.h"
#include "frontend/frontend.h"

namespace cldrift::devices {
namespace {

using fp_models::ChoiceId;
using fp_models::Freedom;
using ir::Real;

constexpr unsigned inputs_of_form = 10;
constexpr std::uint64_t picture_size = 12;

// Each form's expression has a line to itself, by which its choice is found.
std::string source_of(const Suite& suite, std::vector<unsigned>& lines) {
  std::string text = fmt::format(
      "{0}\ntypedef {1} T; typedef {1}2 T2; typedef {1}3 T3; typedef {1}4 T4;\n"
      "kernel void probe(global const T *in, global const T *special, global T *out, global T *spare, int "
      "one{2}) {{\n",
      suite.preamble, suite.type,
      suite.forms[0].freedom == Freedom::sampling ? ", read_only image2d_t picture" : "");
  for (const Form& form : suite.forms) {
    text += fmt::format("{{ int at = (int)get_global_id(0) + {}, from = (int)get_global_id(0) + {};\n",
                        lines.size() * suite.samples, lines.size() * inputs_of_form);
    for (char input = 0; input < 8; ++input)
      text += fmt::format("T {:c} = in[from + {}]; ", 'a' + input, int{input});
    text +=
        "\nT tiny = special[4 * from], huge = special[4 * from + 1], nan = special[4 * from + 2], zero = "
        "special[4 * from + 3];\n";
    text += form.before + "\n";
    lines.push_back(static_cast<unsigned>(std::ranges::count(text, '\n')) + 1);
    text += fmt::format("out[at] = {};\n{} }}\n", form.expression, form.after);
  }
  return text + "}\n";
}

report::Argument argument_for(const ir::Object& object, const Suite& suite) {
  const ir::Scalar scalar = object.layout.fields.at(0).scalar;
  const std::uint64_t inputs = suite.samples + (suite.forms.size() + 1) * inputs_of_form;
  const std::uint64_t outputs = suite.samples * suite.forms.size();
  checker::Random random{11};
  std::vector<Real> values;
  report::Argument argument{object.name, object.role};
  if (object.name == "one") values = {1};
  if (object.name == "in" || object.role == ir::Role::image)
    std::generate_n(std::back_inserter(values),
                    object.name == "in" ? inputs : 4 * picture_size * picture_size,
                    [&] { return 20 * random.unit() - 10; });
  for (std::uint64_t i = 0; i < inputs && object.name == "special"; ++i)
    values.insert(values.end(), {std::ldexp(1.0L, ir::format_of(scalar.type).min_exponent - 5),
                                 random.sign() * scalar.highest() / 2, std::nanl(""), 0});
  if (object.role == ir::Role::image)
    argument.image = {"image2d", {picture_size, picture_size}, "CL_RGBA", "CL_FLOAT"};
  for (const Real value : values)
    for (unsigned byte = 0; byte < ir::size_of(scalar.type); ++byte)
      argument.bytes.push_back(static_cast<std::uint8_t>(scalar.bits(value) >> (8 * byte)));
  argument.size = values.empty() ? (object.name == "spare" ? 2 : 1) * outputs * object.layout.size
                                 : argument.bytes.size();
  return argument;
}

std::optional<ChoiceId> choice_of(const fp_models::Model& model, const Form& form, unsigned line) {
  std::optional<ChoiceId> found;
  for (const ChoiceId id : model.choices.ids())
    if (const fp_models::Choice& choice = model.choices[id];
        choice.freedom == form.freedom && choice.alternatives.size() > 1 &&
        std::ranges::any_of(choice.ops,
                            [&](ir::ValueId op) { return model.kernel.span_of(op).line == line; }) &&
        // Of the two choices of a minimum, the later is about zeros.
        (!found || form.freedom != Freedom::unspecified))
      found = id;
  return found;
}

std::string title_of(const Suite& suite) {
  return fmt::format("{} in {}{}{}",
                     suite.forms[0].freedom == Freedom::half ? "arithmetic" : name_of(suite.forms[0].freedom),
                     suite.type, suite.options.empty() ? "" : " with ", fmt::join(suite.options, " "));
}

}  // namespace

struct Probe::Tally {
  std::vector<std::pair<std::string, unsigned>> hits;  // of each way, in the order of the alternatives
  unsigned samples = 0;
  std::uint64_t ulps = 0;

  unsigned& hits_of(const std::string& way) {
    const auto found = std::ranges::find(hits, way, &decltype(hits)::value_type::first);
    return (found != hits.end() ? *found : hits.emplace_back(way, 0)).second;
  }
};

Probe::Probe() {
  for (Suite& suite : probe_suites()) {
    Part part{std::move(suite)};
    const Program program{"probe", source_of(part.suite, part.lines), part.suite.options};
    frontend::Program compiled =
        frontend::compile({"probe.cl", program.text}, frontend::parse_build_options(program.options));
    if (!compiled.errors.empty()) throw std::logic_error(compiled.errors[0].rendered);
    part.kernel = std::move(compiled.kernels.at(0));
    part.stage = {bundle_.add(program), "probe", {}, {{part.suite.samples}, {16}}, {"out"}};
    for (const ir::Object& object : part.kernel.objects)
      if (object.is_argument()) part.stage.args.push_back(argument_for(object, part.suite));
    part.launch = bundle_.add(Launch{title_of(part.suite), false, {part.stage}});
    parts_.push_back(std::move(part));
  }
  for (const std::string_view type : prescribed_types) {
    Launch launch{fmt::format("prescribed values in {}", type), false, {prescribed_stage(type, bundle_)}};
    Words& ids = prescribed_[std::string(type)];
    ids.push_back(bundle_.add(launch));
    // A driver for CPUs may call other code where it cannot run several work-items at once.
    launch.stages[0].range.local_size = {1};
    ids.push_back(bundle_.add(launch));
  }
}

// In run n, every form takes its alternative n.
void Probe::count(const Part& part, const Result& result, const fp_models::Profile& known,
                  std::map<std::string, Tally>& tallies) {
  const fp_models::Model model = fp_models::mark(part.kernel, {});
  const ir::Launch launch = checker::launch_of(model.kernel, part.stage.args, part.stage.range);
  const auto [out, bytes] = *checker::contents_of(model.kernel, result.outputs).begin();
  const ir::Argument device{bytes};
  const ir::Type type = model.kernel.objects[out].layout.fields[0].scalar.type;
  std::map<std::size_t, ChoiceId> choices;
  for (std::size_t form = 0; form < part.lines.size(); ++form)
    if (const std::optional<ChoiceId> id = choice_of(model, part.suite.forms[form], part.lines[form]))
      choices[form] = *id;
  checker::LaunchRunner runner(model, launch);
  for (std::uint8_t n = 0; !choices.empty(); ++n) {
    fp_models::Platform platform = likeliest_platform(model, known);
    for (const auto& [form, id] : choices) platform[id] = n;
    runner.run(platform);
    const ir::Argument ours{runner.contents().at(out)};
    for (const auto& [form, id] : choices) {
      const fp_models::Choice& choice = model.choices[id];
      Tally& tally = tallies[situation_of(model, choice)];
      const std::string way = way_of(model, choice, n);
      // Of several alternatives with one name, the first stands for it.
      if (n > 1 && way == way_of(model, choice, n - 1U)) continue;
      for (std::uint64_t i = form * part.suite.samples; i < (form + 1) * part.suite.samples; ++i) {
        const std::array bits{ours.read(i * ir::size_of(type), type),
                              device.read(i * ir::size_of(type), type)};
        tally.hits_of(way) += checker::are_alike(type, bits[0], bits[1]) ? 1 : 0;
        tally.samples += n == 0 ? 1 : 0;
        if (n == 0 && choice.envelope.is_inexact() && !model.definitions[choice.ops[0]] &&
            ir::is_finite(type, bits[0]) && ir::is_finite(type, bits[1]))
          tally.ulps = std::max(
              tally.ulps, static_cast<std::uint64_t>(std::fabs(static_cast<Real>(ir::rank_of(type, bits[0])) -
                                                               ir::rank_of(type, bits[1]))));
      }
    }
    std::erase_if(choices, [&](const auto& entry) {
      const std::vector<fp_models::Alternative>& alternatives = model.choices[entry.second].alternatives;
      return n + 1U == alternatives.size() || !alternatives[n + 1].sane;
    });
  }
}

void Probe::find_departures(const Results& results, Measured& measured) const {
  for (const auto& [type, ids] : prescribed_) {
    const std::uint64_t size = prescribed_values(type).size() * ir::size_of(prescribed_scalar(type).type);
    driver::Departures departures;
    std::string failure;
    for (const std::string& id : ids) {
      const auto found = results.launches.find(id);
      const Result result = found != results.launches.end() ? found->second : Result{"missing"};
      if (result.ends == "cleanly" && result.outputs.size() == 1 && result.outputs[0].second.size() >= size)
        departures.merge(departures_in(type, result.outputs[0].second));
      else
        failure = result.ends == "cleanly" ? "damaged" : result.ends;
    }
    if (failure.empty())
      measured.file.departures[type] = std::move(departures);
    else
      measured.left_out.push_back(fmt::format("prescribed values in {}: {}", type, failure));
  }
}

Probe::Measured Probe::measure(const Results& results) const {
  Measured measured{{{.device = results.device}}};
  std::map<std::string, Tally> tallies;
  for (const Part& part : parts_) {
    const auto result = results.launches.find(part.launch);
    if (result == results.launches.end())
      throw ir::InputError(
          "these results are from the probe of another version of cldrift; export and run it again");
    if (result->second.ends == "cleanly" &&
        !checker::contents_of(part.kernel, result->second.outputs).empty())
      count(part, result->second, measured.file.profile, tallies);
    else
      measured.left_out.push_back(fmt::format("{}: {}", title_of(part.suite), result->second.ends));
    for (const auto& [situation, tally] : tallies) {
      const auto& [way, hits] =
          *std::ranges::max_element(tally.hits, {}, &decltype(tally.hits)::value_type::second);
      measured.file.profile.habits[situation] = {way, std::floor(1000.0 * hits / tally.samples) / 1000,
                                                 tally.ulps};
    }
  }
  if (tallies.empty())
    throw ir::InputError(fmt::format("no part of the probe ran on {}: {}", results.device.name,
                                     results.launches.begin()->second.message));
  find_departures(results, measured);
  return measured;
}

std::string summary_of(const driver::ProfileFile& file) {
  const fp_models::Profile& profile = file.profile;
  std::string text = fmt::format("{:<15}{:<12}{}\n", "freedom", "taken in", "for example");
  for (std::size_t i = 0; i < fp_models::freedom_count; ++i) {
    const std::string_view name = name_of(static_cast<Freedom>(i));
    unsigned measured = 0;
    unsigned taken = 0;
    std::pair<std::string, fp_models::Habit> example;
    for (const auto& [situation, habit] : profile.habits) {
      if (!situation.starts_with(fmt::format("{}: ", name))) continue;
      ++measured;
      if (habit.way == "as written" && habit.share == 1) continue;
      if (taken++ == 0 || situation.size() < example.first.size()) example = {situation, habit};
    }
    if (measured == 0) continue;
    const auto& [situation, habit] = example;
    text += fmt::format("{:<15}{:<12}", name, fmt::format("{} of {}", taken, measured));
    if (taken > 0)
      text += fmt::format("{}: {} on {:.0f}% of inputs", situation.substr(name.size() + 2), habit.way,
                          std::floor(100 * habit.share));
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  for (const auto& [type, departures] : file.departures) {
    const std::vector<PrescribedValue> values = prescribed_values(type);
    text += fmt::format("\n{} of the {} values that OpenCL prescribes for {} are wrong\n", departures.size(),
                        values.size(), type);
    std::string_view shown;  // one call of each function
    for (const PrescribedValue& value : values)
      if (const auto wrong = departures.find(value.call(type));
          wrong != departures.end() && std::exchange(shown, value.function) != value.function)
        text += fmt::format("  {} gives {}, not {}\n", wrong->first, wrong->second.gives,
                            wrong->second.prescribed);
  }
  return text;
}

}  // namespace cldrift::devices
