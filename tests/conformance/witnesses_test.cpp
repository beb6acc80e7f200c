// Where a witness of tests/cases says what `ieee` leaves, PoCL leaves the same.
#include <algorithm>
#include <regex>

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/conformance/pocl.h"
#include "tests/support/probes.h"

namespace cldrift::tests {
namespace {

using fp_models::Envelope;
using fp_models::Freedom;
using Json = nlohmann::json;

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (std::size_t at = 0; at < text.size(); at += 2)
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(at, 2), nullptr, 16)));
  return bytes;
}

ir::Extent extent_of(const Json& sizes) {
  ir::Extent extent{1, 1, 1};
  for (std::size_t d = 0; d < sizes.size(); ++d) extent.at(d) = sizes[d];
  return extent;
}

ir::Launch first_launch(const Json& witness) {
  const Json& run = witness["runs"][0];
  ir::Launch launch{{static_cast<unsigned>(run["global_size"].size()), extent_of(run["global_size"]),
                     extent_of(run["local_size"])}};
  for (const Json& given : witness["args"]) {
    ir::Argument argument{from_hex(given.value("hex", ""))};
    argument.size = given.value("size", given.value("local_size", argument.bytes.size()));
    if (given.contains("image")) argument.extent = extent_of(given["image"]["shape"]);
    launch.arguments.add(std::move(argument));
  }
  return launch;
}

// Without the options that loosen arithmetic, but with the same preprocessed text.
Words strict(const Words& options, const std::filesystem::path& folder) {
  const std::regex loosens("-cl-(mad-enable|no-signed-zeros|unsafe-.*|finite-.*|fast-.*|denorms-.*|fp32-.*)");
  Words kept{"-I" + folder.string()};
  for (const std::string& option : options) {
    if (option == "-cl-fast-relaxed-math") kept.emplace_back("-D__FAST_RELAXED_MATH__=1");
    if (!std::regex_match(option, loosens)) kept.push_back(option);
  }
  return kept;
}

// PoCL 3.1 has no half arithmetic, no sub-groups, no collectives and no atomic arithmetic on floats.
bool is_beyond_pocl(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.placed(), [&](ir::ValueId id) {
    const ir::Op& op = kernel[id];
    const bool half = op.type == Type::f16 || (!op.args.empty() && kernel[op.args[0]].type == Type::f16);
    return (half && !op.internal && op.code != ir::Opcode::load) || op.code == ir::Opcode::collective ||
           (op.code == ir::Opcode::query &&
            op.mask >= static_cast<std::uint8_t>(ir::Query::sub_group_size)) ||
           (op.code == ir::Opcode::atomic && ir::is_float(op.type) && op.combine >= ir::Combine::add);
  });
}

// Whether one of the operations that ran has a result that the strict build still leaves open.
bool meets_latitude(const fp_models::Model& model, const ir::Launch& launch) {
  const auto remains = [](const fp_models::Choice& choice) {
    return choice.freedom != Freedom::contraction && choice.freedom != Freedom::subnormals &&
           choice.freedom != Freedom::fp64;
  };
  Conditions conditions;
  for (const fp_models::Choice& choice : model.choices)
    if (remains(choice)) conditions.watched.push_back(choice.ops.at(0));
  const Execution execution(model, launch, conditions);
  return std::ranges::any_of(
             execution.outcome().events,
             [&](const executor::Event& event) {
               const ir::Op& op = model.kernel[event.op];
               const Type operand = op.args.empty() ? Type::none : model.kernel[op.args[0]].type;
               const std::array args{event.left, event.right};
               return std::ranges::any_of(model.choices_at[event.op], [&](fp_models::ChoiceId id) {
                 const fp_models::Choice& choice = model.choices[id];
                 switch (choice.envelope) {
                   case Envelope::zero_sign:
                     return ir::is_zero(op.type, event.left) && ir::is_zero(op.type, event.right);
                   case Envelope::nan_bits: return ir::is_nan(operand, args.at(op.args.size() - 1));
                   case Envelope::crossed:
                     return ir::float_value(op.type, event.value) < ir::float_value(op.type, event.right);
                   case Envelope::in_range:
                   case Envelope::nonfinite:
                     return holds(model, choice,
                                  {std::span(args).first(op.args.size()), event.value, event.value ^ 1});
                   default: return remains(choice);
                 }
               });
             }) ||
         std::ranges::any_of(conditions.watched, [&](ir::ValueId id) {
           return model.kernel[id].code == ir::Opcode::image_read;  // a blended read makes no event
         });
}

struct Counts {
  std::size_t compared = 0;
  std::size_t left_out = 0;
};

// The report's bytes are those of the executor, whose run knows the types that make NaNs alike.
void compare_witness(const fp_models::Model& model, const PoclProgram& program, const Json& witness) {
  const ir::Launch launch = first_launch(witness);
  Execution execution(model, launch);
  CHECK(execution.ending() == "cleanly");
  Outputs reported(launch.arguments.size());
  for (const ir::ObjectId id : reported.ids())
    reported[id] = from_hex(witness["runs"][0]["outputs"].value(model.kernel.objects[id].name, ""));
  CHECK_THAT(compare(model.kernel, execution, reported).differences, Catch::Equals(Words{}));
  CHECK_THAT(compare(model.kernel, execution, program.run(model.kernel, launch)).differences,
             Catch::Equals(Words{}));
}

void replay_case(const std::filesystem::path& path, Counts& counts) {
  const ir::SourceFile source{path, read_file(path)};
  const Words options = split_words(directive(source.text, "options"));
  Words command = split_words("check --format json " + directive(source.text, "flags"));
  if (std::ranges::count(command, "--effort") == 0) command.insert(command.end(), {"--effort", "quick"});
  command.insert(command.end(), {source.path, "--"});
  command.insert(command.end(), options.begin(), options.end());
  const Finished finished = run_cldrift(command);
  if (finished.status != 0) throw std::runtime_error(finished.err);
  const Json report = Json::parse(finished.out);

  Words for_model = strict(options, path.parent_path());
  for_model.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
  const fp_models::Model model = std::move(models_of(source, for_model).at(0));
  std::optional<PoclProgram> program;
  for (const Json& finding : report["files"][0]["kernels"][0]["findings"]) {
    const Json& witness = finding["witness"];
    if (!witness["runs"][0]["choices"].empty() || witness["runs"][0]["ends"] != "cleanly") continue;
    if (is_beyond_pocl(model.kernel) || meets_latitude(model, first_launch(witness))) {
      ++counts.left_out;
      continue;
    }
    INFO("the finding on line " << finding["line"]);
    if (!program) program.emplace(source.text, strict(options, path.parent_path()));
    compare_witness(model, *program, witness);
    ++counts.compared;
  }
}

TEST_CASE("witnesses replay on PoCL") {
  Counts counts;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(CLDRIFT_SOURCE_DIR "/tests/cases")) {
    if (entry.path().extension() != ".cl") continue;
    INFO(entry.path().string());
    CHECK_NOTHROW(replay_case(entry.path(), counts));
  }
  CHECK(counts.compared >= 25);
  CHECK(counts.compared * 2 >= counts.left_out);
}

}  // namespace
}  // namespace cldrift::tests
