// `cldrift explain` with the examples of its pages, and the HTML report.
#include "report/pages.h"

#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "report/html.h"
#include "tests/support/support.h"

namespace cldrift::tests {
namespace {

using Catch::Contains;

Words examples_of(const std::string& page) {
  Words examples;
  for (std::size_t at = page.find("```c\n"); at != std::string::npos; at = page.find("```c\n", at + 1))
    examples.push_back(page.substr(at + 5, page.find("```", at + 5) - at - 5));
  return examples;
}

report::Report report_with(report::Finding finding) {
  report::Kernel kernel{"k", {"k.cl", 1, 1}};
  kernel.findings.push_back(std::move(finding));
  return {.files = {{.path = "k.cl", .kernels = {kernel}}}};
}

}  // namespace

TEST_CASE("each check has a page, whose example shows it and whose repair removes it") {
  const Scratch scratch;
  const std::string list = run_cldrift({"explain"}).out;
  for (const std::string_view each : names_of(report::Check{})) {
    const std::string name(each);
    INFO(name);
    const std::string page = read_file(CLDRIFT_SOURCE_DIR "/docs/checks/" + name + ".md");
    const std::string summary = report::summary_of(*report::named<report::Check>(name));
    CHECK_THAT(page, Catch::StartsWith(fmt::format("# {}\n\n{}\n\n", name, summary)));
    CHECK_THAT(list, Contains(name) && Contains(summary));
    CHECK_THAT(run_cldrift({"explain", name}).out,
               Contains("\nRepairs\n-------\n") && Contains("\n    kernel "));
    const Words examples = examples_of(page);
    REQUIRE(examples.size() == 2);
    CHECK_THAT(examples[0], Contains("// expect: " + name));
    CHECK_THAT(examples[1], !Contains("// expect: "));
    for (const std::string& example : examples) {
      const Finished finished = run_program({CLDRIFT_RUN_CASE, scratch.write("example.cl", example)});
      INFO(example << finished.err);
      CHECK(finished.status == 0);
    }
  }
}

TEST_CASE("explain knows freedoms, and suggests a check for a slip") {
  CHECK_THAT(run_cldrift({"explain", "contraction"}).out, Contains("FP_CONTRACT OFF"));
  const Finished slip = run_cldrift({"explain", "branch-flips"});
  CHECK(slip.status == 2);
  CHECK_THAT(slip.err, Contains("'branch-flip'"));
}

TEST_CASE("no text of a report becomes markup") {
  const std::string text = "<b a='1' b=\"2\">&{}";
  const report::Place place{text, 1, 2, text, 1, 9};
  report::Finding finding{{.place = place}, text, {{place, text}}};
  finding.causes = {{text, place, text, text, {place}}};
  finding.witness = {{{.name = text, .scalar = text}},
                     {{.choices = {text}, .observed = text, .ends = text}, {}}};
  finding.sweep = {text, {1, 2}, {{{1, 2}, {1, 3}}}};
  finding.fixes = {{text, place, report::Repair::proved, {{text, 1, 1, 1, 1, text}}}};
  report::Report report = report_with(finding);
  report::File& file = report.files[0];
  file.path = file.variant = file.kernels[0].name = text;
  file.build_options = file.kernels[0].hints = file.kernels[0].failures = file.kernels[0].assumes = {text};
  file.errors = {{text, text, 1, 1, text}};
  file.notices = {{place, text}};
  file.kernels[0].undecided = {{place, report::Reason::budget, text}};
  file.kernels[0].what_if = {{.option = text, .warnings = {{place, text}}}};
  const std::string page =
      report::to_html(report, {{}, [&](const std::string&) { return text + "\n" + text; }});
  CHECK_THAT(page, Contains("&lt;b a=&#39;1&#39; b=&quot;2&quot;&gt;&amp;{}") && !Contains("a='1'") &&
                       !Contains("b=\"2\"") && !Contains("http:") && !Contains("https:"));
}

TEST_CASE("a source that has changed since the check is not shown") {
  const report::Report report = report_with({{.place = {"k.cl", 2, 1, "checked", 1, 8}}});
  const auto page = [&](const char* text) {
    return report::to_html(report, {{}, [&](const std::string&) { return text; }});
  };
  CHECK_THAT(page("above\r\nchecked\r\n"),
             Contains("above") && Contains("<mark class=\"site\">checked</mark>"));
  CHECK_THAT(page("above\nedited\n"),
             !Contains(">above<") && Contains(">checked<") && Contains("has changed"));
}

TEST_CASE("the plot takes NaN, Inf and the largest numbers") {
  report::Finding finding;
  finding.sweep = {"x", {-1e308, 0, 1e308}, {{{0, 0, 0}, {NAN, INFINITY, 0}}}};
  const std::string page = report::to_html(report_with(finding), {});
  const std::string svg = page.substr(page.find("<svg"), page.find("</svg>") - page.find("<svg"));
  CHECK_THAT(svg, Contains("NaN, Inf or none") && Contains("class=\"band\"") && !Contains("\"nan") &&
                      !Contains("\"-nan") && !Contains("\"inf"));
}

}  // namespace cldrift::tests
