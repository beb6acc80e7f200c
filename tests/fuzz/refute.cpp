// Tries to refute all that is proved of a kernel. fuzz.py sends one JSON request on each line, and gets one
// reply.
#include <iostream>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "frontend/frontend.h"
#include "tests/fuzz/trials.h"

namespace cldrift::fuzz {
namespace {

using llvm::json::Array;
using llvm::json::Object;

Object to_json(const ir::Kernel& kernel, const Example& example) {
  Array args;
  for (const ir::ObjectId id : example.launch.arguments.ids()) {
    const ir::Argument& argument = example.launch.arguments[id];
    Object json{{"name", kernel.objects[id].name}, {"hex", llvm::toHex(argument.bytes)}};
    if (kernel.objects[id].role == ir::Role::buffer) json["size"] = argument.size;
    args.push_back(std::move(json));
  }
  Object results;
  for (const auto& [name, bytes] : example.results) results[name] = llvm::toHex(bytes);
  return Object{{"args", std::move(args)},
                {"global_size", example.launch.geometry.global[0]},
                {"local_size", example.launch.geometry.local[0]},
                {"results", std::move(results)}};
}

void describe(const Claims& claims, Object& reply) {
  Object gaps;
  for (const report::Output& output : claims.report.outputs)
    if (output.proved_gap < ir::infinity) gaps[output.name] = output.proved_gap;
  reply["gaps"] = std::move(gaps);
  reply["control"] = std::string(name_of(claims.report.control));
  reply["results"] = std::string(name_of(claims.report.results));
  reply["proved_sites"] = claims.report.sites.proved;
  reply["race_free"] = claims.inquiry.race_free.has_value();
  reply["answered_by_both"] = claims.answered_by_both;
}

// Throws Fault, and ir::InputError if the kernel is no good.
void examine(const Object& request, Object& reply) {
  const auto asks = [&](const char* key) { return request.getBoolean(key).value_or(false); };
  std::vector<std::string> options;
  for (const llvm::json::Value& option : *request.getArray("options"))
    options.emplace_back(option.getAsString().value());
  frontend::Program program = frontend::compile({"fuzz.cl", request.getString("source").value().str()},
                                                frontend::parse_build_options(options));
  if (!program.errors.empty()) throw ir::InputError(program.errors[0].message);
  const fp_models::Model model =
      fp_models::mark(std::move(program.kernels.at(0)), {.subnormals = asks("subnormals")});
  const ir::Question question(model.kernel, {});
  checker::Settings settings{.effort = checker::Effort::quick, .symmetry = !asks("expanded")};
  if (!asks("solvers")) settings.solvers.clear();
  Claims claims(model, question, settings);
  describe(claims, reply);
  // A planted fault, for the test that the refuter refutes.
  if (const std::optional<double> share = request.getNumber("scale_gaps"))
    for (bounds::Bound& bound : claims.before_flips) bound.gap *= *share;
  const Trials trials = refute_by_trials(claims, request.getInteger("seed").value());
  reply["pairs"] = trials.pairs;
  if (!trials.differences.empty()) {
    const auto& [site, difference] =
        *std::next(trials.differences.begin(), trials.pairs % trials.differences.size());
    reply["pinned_sat"] = refute_encoding(claims, site, difference);
    reply["pinned_queries"] = 1;
  }
  if (asks("search")) refute_by_search(claims);
  Array examples;
  for (const Example& example : trials.examples)
    if (asks("examples")) examples.push_back(to_json(model.kernel, example));
  reply["examples"] = std::move(examples);
}

Object answer(const std::string& line) {
  Object reply;
  try {
    examine(*llvm::cantFail(llvm::json::parse(line)).getAsObject(), reply);
  } catch (const Fault& fault) {
    reply["fault"] = fault.kind;
    reply["message"] = fault.message;
  } catch (const std::exception& error) {
    reply["fault"] = dynamic_cast<const ir::InputError*>(&error) != nullptr ? "refused" : "exception";
    reply["message"] = std::string(error.what());
  }
  return reply;
}

}  // namespace
}  // namespace cldrift::fuzz

int main() {
  for (std::string line; std::getline(std::cin, line);)
    (llvm::outs() << llvm::json::Value(cldrift::fuzz::answer(line)) << '\n').flush();
}
