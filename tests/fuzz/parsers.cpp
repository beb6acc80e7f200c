// A libFuzzer target for the parsers of this project. The first byte picks one, and the rest is its text.
// Each has to give a value that keeps its promises, or throw ir::InputError.
#include <cmath>
#include <cstdlib>

#include "encoder/solver.h"
#include "frontend/frontend.h"
#include "ir/element_system.h"
#include "report/gitlab.h"
#include "report/html.h"
#include "report/json.h"
#include "report/sarif.h"
#include "report/text.h"

namespace cldrift::fuzz {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

const ir::Kernel& subject() {
  static const ir::Kernel kernel =
      frontend::compile(
          {"subject.cl",
           "typedef struct { float dt; char c; int m[2]; } S;\n"
           "kernel void k(global float *x, global float4 *v, global S *p, S s, float lo, double hi,\n"
           "              int n, ulong u, local float *t) { x[get_global_id(0)] = lo; }"},
          frontend::parse_build_options({}))
          .kernels.at(0);
  return kernel;
}

// Numbers are rounded, and names looked up, only when a request is bound to a kernel.
void bind(const ir::Request& request) {
  const ir::Question question(subject(), request);
  for (const ir::ObjectId id : subject().objects.ids()) {
    for (const ir::Field& field : subject().objects[id].layout.fields)
      if (const std::optional<ir::Range> range = question.range(id, field))
        require(range->low <= range->high);
    for (const ir::Tolerance& tolerance : question.tolerances(id))
      require(std::isfinite(tolerance.amount) && tolerance.amount >= 0);
  }
  for (const ir::Constraint& constraint : question.constraints)
    require(constraint.holds(question.example.at(constraint.places[0]),
                             question.example.at(constraint.places[1])));
  for (const auto& system : question.element_systems) require(system->holds(system->example));
}

void read_annotations(std::string_view text) {
  ir::Request request;
  for (unsigned line = 1; !text.empty(); ++line) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    ir::parse_annotation(text.substr(0, end), line, request);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  bind(request);
}

// Only a reply that starts with that very line may count as a proof.
void read_reply(std::string_view text) {
  const bool says_unsat = text == "unsat" || text.starts_with("unsat\n");
  require((encoder::read_reply(text).status == encoder::Answer::Status::unsat) == says_unsat);
}

// `merge` prints what it has read, in any format.
void read_report(std::string_view text) {
  const report::Report report = report::from_json(text);
  const std::string written = report::to_json(report);
  require(report::to_json(report::from_json(written)) == written);
  report::to_text(report, {{report::Severity::low, true}});
  report::to_sarif(report, {report::Severity::low, true}, "0");
  report::to_gitlab(report, {report::Severity::low, true});
  report::to_html(report, {{report::Severity::low, true}, [](const std::string&) { return std::nullopt; }});
}

void read(char parser, std::string_view text) {
  switch (parser) {
    case 'a': return read_annotations(text);
    case 'r': return bind({.ranges = {ir::parse_range(text)}});
    case 't': return bind({.tolerances = {ir::parse_tolerance(text)}});
    case 's': return bind({.local_size = ir::parse_size(text)});
    case 'z': return read_reply(text);
    case 'j': return read_report(text);
    default: return;
  }
}

}  // namespace
}  // namespace cldrift::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    if (size > 0) cldrift::fuzz::read(data[0], {data + 1, size - 1});
  } catch (const cldrift::ir::InputError& error) {
    cldrift::fuzz::require(*error.what() != '\0');
  }
  return 0;
}
