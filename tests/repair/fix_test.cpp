// `cldrift fix`, and the fixes that `check` attaches.
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "driver/fix/write_back.h"
#include "driver/fix_all.h"
#include "report/json.h"
#include "tests/support/support.h"

namespace cldrift::tests {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using report::Repair;

const std::string pragma = "#pragma OPENCL FP_CONTRACT OFF";
const std::string leg =
    "kernel void leg(global float *x)\n{\n    float h = x[0], l = x[1];\n"
    "    x[2] = fabs(h) >= fabs(l) ? sqrt(h * h - l * l) : 0.0f;\n}\n";

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
  return text;
}

// A folder with the file k.cl.
struct Project : Scratch {
  explicit Project(const std::string& source) : file(write("k.cl", source)) {}

  Finished run(const std::string& arguments) const {
    Words command{"env", "-C", path, CLDRIFT_PROGRAM};
    std::ranges::copy(split_words(arguments + " --no-cache"), std::back_inserter(command));
    return run_program(command);
  }
  std::string apply(const std::string& arguments = "") const {
    const Finished finished = run("fix --apply k.cl " + arguments);
    INFO(finished.out << finished.err);
    REQUIRE(finished.status == 0);
    return read_file(file);
  }
  report::Kernel checked(const std::string& arguments = "") const {
    return report::from_json(run("check --format json k.cl " + arguments).out).files.at(0).kernels.at(0);
  }
  std::string file;
};

std::vector<report::Finding> warnings_of(report::Kernel kernel) {
  std::erase_if(kernel.findings,
                [](const report::Finding& each) { return each.severity == report::Severity::low; });
  return kernel.findings;
}

// The statement as `--until identical` leaves it.
std::string pinned(const std::string& statement, const std::string& before = "") {
  const std::string head =
      "kernel void k(global float *x, global float3 *v, global int *n, float a, float b, float c, int i) {\n";
  const std::string text =
      replaced(Project(before + head + statement + "\n}\n").apply("--until identical --include-math"),
               "#include \"cldrift_math.h\"\n\n", "");
  return replaced(replaced(replaced(text, head, ""), pragma + "\n", ""), "\n}\n", "");
}

}  // namespace

TEST_CASE("applying fixes removes each field finding that contraction, mad or division alone causes") {
  unsigned mended = 0;
  for (const auto& entry : fs::directory_iterator(CLDRIFT_SOURCE_DIR "/tests/cases/field")) {
    const std::string source = read_file(entry.path());
    if (entry.path().string().ends_with(".fixed.cl") || !directive(source, "options").empty()) continue;
    const Project project(source);
    const auto is_in_scope = [](const report::Finding& finding) {
      return std::ranges::all_of(finding.causes, [](const report::Cause& cause) {
        return cause.freedom == "contraction" || cause.freedom == "division" ||
               cause.subject == "call of mad" || cause.subject == "call of cross";
      });
    };
    if (std::ranges::none_of(warnings_of(project.checked("--no-fixes")), is_in_scope)) continue;
    INFO(entry.path());
    CHECK(project.run("fix --apply k.cl").status == 0);
    CHECK(warnings_of(project.checked()).empty());
    CHECK_THAT(project.run("fix k.cl").out, Contains("0 warnings; nothing to change"));
    ++mended;
  }
  CHECK(mended >= 5);
}

TEST_CASE("low findings are fixed only on request") {
  for (const char* name : {"blend_bytes.cl", "pair_term.cl"}) {
    const std::string source = read_file(fs::path(CLDRIFT_SOURCE_DIR "/tests/cases/field") / name);
    const Project project(source);
    CHECK(project.apply("--severity high") == source);
    CHECK_THAT(project.apply("--all"), Contains(pragma));
    CHECK(project.checked().results == report::Results::identical);
  }
}

TEST_CASE("the diff is a patch that does what --apply does") {
  const Project project(leg.substr(0, leg.size() - 1));
  project.write("a b/ratio.cl",
                "kernel void r(global int *n, ushort a, ushort b) { *n = (float)a / (b + 1); }\n");
  const Finished shown = project.run("fix k.cl 'a b/ratio.cl'");
  CHECK_THAT(shown.out,
             Contains("(proved) [nonfinite-flip]") && Contains("+#define CLDRIFT_HAS_DIVIDE_FLOAT"));
  CHECK(read_file(project.file).find(pragma) == std::string::npos);

  REQUIRE(run_program({"patch", "-p0", "-d", project.path, "-i", project.write("diff", shown.out)}).status ==
          0);
  CHECK(read_file(project.file) == Project(leg.substr(0, leg.size() - 1)).apply());
  CHECK_THAT(project.run("check k.cl 'a b/ratio.cl'").out, Contains("0 warnings"));
}

TEST_CASE("a pragma goes into the innermost block, and leaves the rest fast") {
  const std::string source =
      "kernel void k(global float *x)\n{\n\tx[3] = x[4] * x[5] + x[6];\n"
      "\tif (fabs(x[0]) >= fabs(x[1])) { // a leg\n\t\tx[2] = sqrt(x[0] * x[0] - x[1] * x[1]);\n\t}\n}\n";
  const Project project(source);
  CHECK(project.apply() == replaced(source, "leg\n", "leg\n\t\t" + pragma + "\n"));
  CHECK(!fs::exists(project.path / "cldrift.toml"));
}

TEST_CASE("a pragma covers the product, since some devices fuse it into a sum that has one") {
  const std::string helper = "float square(float a)\n{\n    return a * a;\n}\n";
  const std::string kernel = replaced(leg, "h * h - l * l", "square(h) - square(l)");
  CHECK(Project(helper + kernel).apply() == replaced(helper, "{\n", "{\n    " + pragma + "\n") + kernel);
}

TEST_CASE("a fix holds against FP_CONTRACT ON in a header") {
  const Project project(pragma + "\n#include \"on.h\"\n" + leg);
  project.write("on.h", "#pragma OPENCL FP_CONTRACT ON\n");
  REQUIRE(warnings_of(project.checked()).size() == 1);
  CHECK_THAT(project.apply(), Contains("{\n    " + pragma));
  CHECK(warnings_of(project.checked()).empty());

  const Project inside(replaced(leg, "{\n", "{\n#include \"on.h\"\n"));
  inside.write("on.h", "#pragma OPENCL FP_CONTRACT ON\n");
  CHECK_THAT(inside.apply(), Contains("\"on.h\"\n    " + pragma));

  const Project helper("#include \"h.h\"\n" + replaced(leg, "h * h - l * l", "squares(h, l)"));
  const std::string header =
      "float squares(float a, float b) {\n#pragma OPENCL FP_CONTRACT ON\n  return a * a - b * b;\n}\n";
  helper.write("h.h", header);
  helper.apply();
  CHECK(read_file(helper.path / "h.h") == replaced(header, "T ON", "T OFF"));
}

TEST_CASE("a file keeps its line ends, byte-order mark, encoding, wrapper, permissions and links") {
  const std::string fixed = replaced(leg, "{\n", "{\n    " + pragma + "\n");
  const auto on_windows = [](const std::string& text) {
    return "\xef\xbb\xbf// caf\xe9\r\n" + replaced(text, "\n", "\r\n");
  };
  CHECK(Project(on_windows(leg)).apply() == on_windows(fixed));
  CHECK(Project("R\"(\n" + leg + ")\"\n").apply() == "R\"(\n" + fixed + ")\"\n");

  const Project project(leg);
  fs::rename(project.file, project.path / "real.txt");
  fs::create_symlink("real.txt", project.file);
  fs::permissions(project.file, fs::perms::owner_all);
  CHECK(project.apply() == fixed);
  CHECK(fs::is_symlink(project.file));
  CHECK(fs::status(project.file).permissions() == fs::perms::owner_all);
}

TEST_CASE("files are written all or none") {
  const Project project(leg);
  const driver::Change first{project.file, leg, "edited"};
  CHECK_THROWS_WITH(driver::write_changes({first, {project.path / "no/folder", "", "new", true}}),
                    Contains("cannot write to"));
  CHECK_THROWS_WITH(driver::write_changes({first, {project.write("b.cl", "saved since"), "read", "edited"}}),
                    Contains("changed while it was being checked"));
  CHECK(read_file(project.file) == leg);
  CHECK(std::distance(fs::directory_iterator(project.path), {}) == 2);
}

TEST_CASE("a broken file does not stop the others, and a silenced finding is left alone") {
  const Project project(leg);
  project.write("broken.cl", "kernel void b() { syntax error }\n");
  const std::string silenced = replaced(leg, "0.0f;", "0.0f; // NOLINT(nonfinite-flip)");
  project.write("silenced.cl", silenced);
  CHECK(project.run("fix --apply broken.cl silenced.cl k.cl").status == 2);
  CHECK_THAT(read_file(project.file), Contains(pragma));
  CHECK(read_file(project.path / "silenced.cl") == silenced);
  CHECK_THAT(project.run("fix -").err, Contains("cannot read standard input"));
}

TEST_CASE("a build option goes into cldrift.toml, after what is there") {
  const Project project("kernel void k(global float *x) { if (isnan(x[0])) x[1] = 1; }\n");
  const std::string config = "version = 1 # ours\noptions = [\"-cl-fast-relaxed-math\"]";
  project.write("cldrift.toml", config);
  project.write("sub/k.cl", read_file(project.file));
  project.apply();
  CHECK_THAT(read_file(project.path / "cldrift.toml"),
             Catch::StartsWith(config) && Contains("options = [\"-cl-unsafe-math-optimizations\"]"));
  CHECK(warnings_of(project.checked()).empty());
  CHECK_THAT(project.run("check sub/k.cl").out, Contains("1 warning"));
}

TEST_CASE("each rewrite keeps the meaning of its expression") {
  const std::vector<std::pair<std::string, std::string>> rewrites{
      {"*x = mad(a + b, c, -a);", "*x = (a + b) * c + (-a);"},
      {"*x = 2 * mad(mad(a, b, c), a, b);", "*x = 2 * ((a * b + c) * a + b);"},
      {"*x = dot(v[i++], *v);", "*x = cldrift_dot(v[i++], *v);"},
      {"v[0] = cross(v[1], v[2]);", "v[0] = cldrift_cross(v[1], v[2]);"},
      {"*x = (a + b) / c / (i - 1) + 1.0f / 3;",
       "*x = cldrift_divide(cldrift_divide(a + b, c), i - 1) + 1.0f / 3;"},
      {"x[i] /= a; x[i++] /= b; *n = i / 3;", "x[i] = cldrift_divide(x[i], a); x[i++] /= b; *n = i / 3;"},
      {"*x = exp(0.1 * a) / 3.0;", "*x = cldrift_divide(cldrift_exp(0.1f * a), 3.0f);"},
      {"*x = clamp(a, 0.0f, 1.0f);", "*x = clamp(a, 0.0f, 1.0f);"},
      {"*x = mix(a, b, c);", "*x = cldrift_mix(a, b, c);"},
      {"*x = native_divide(i, b * c);", "*x = cldrift_divide((float)(i), b * c);"},
      {"*x = -native_recip(a) + native_sqrt(b);", "*x = -cldrift_divide(1.0f, a) + cldrift_sqrt(b);"},
      {"*x = pow(a - b, 2.0f) + pow(2.0f, (float)i);", "*x = ((a - b) * (a - b)) + ldexp(1.0f, i);"},
      {"*x = a * 0.1 + M_PI;", "*x = a * 0.1f + M_PI_F;"},
      {"n[0] = (int)(a * b); n[1] = a; n[2] = convert_int_rte(b); n[3] = (short)mad(a, b, c);",
       "n[0] = convert_int_sat(a * b); n[1] = convert_int_sat(a); n[2] = convert_int_sat_rte(b); "
       "n[3] = convert_short_sat((a * b + c));"},
      {"*x = clamp(a,\n  b, c) + max(a, b); *n = max(i, 1);",
       "*x = fmin(fmax(a,\n  b), c) + fmax(a, b); *n = max(i, 1);"},
  };
  for (const auto& [before, after] : rewrites) CHECK(pinned(before) == after);
}

TEST_CASE("macros are edited where they are spelled, if every use allows it") {
  CHECK(pinned("*x = MAD(a + b, c, a);", "#define MAD(p, q, r) mad(p, q, r)\n") ==
        "#define MAD(p, q, r) mad(p, q, r)\n*x = MAD(a + b, c, a);");  // another use may pass integers
  CHECK(pinned("*x = INVERSE(a + b);", "#define INVERSE(p) native_recip(p)\n") ==
        "#define INVERSE(p) CLDRIFT_DIVIDE(1.0f, p)\n*x = INVERSE(a + b);");
  CHECK(pinned("*x = TWICE(mad(a, b, c));", "#define TWICE(p) (p + p)\n") ==
        "#define TWICE(p) (p + p)\n*x = TWICE((a * b + c));");
  CHECK(pinned("*x = mad(SUM, b, c);", "#define SUM a + b\n") == "#define SUM a + b\n*x = (SUM) * b + c;");
  CHECK(pinned("*x = ROOT(a) * K;", "#define ROOT native_sqrt\n#define K 0.1\n") ==
        "#define ROOT cldrift_sqrt\n#define K 0.1\n*x = ROOT(a) * K;");
  const std::string shared = "#define DOT(p) dot(p, p)\n#define MAX(p, q) max(p, q)\n";
  const std::string uses = "*x = DOT(v[0]) + DOT(v[1].xy) + MAX(a, b); *n = MAX(i, 1);";
  CHECK(pinned(uses, shared) ==
        replaced(replaced(shared, "dot", "cldrift_dot"), "max", "cldrift_max") + uses);
  CHECK_THAT(Project("#define K(name) kernel void name(global float *x) { *x = x[1] * x[2] + x[3]; }\nK(k)\n")
                 .apply("--until identical"),
             Contains("{ _Pragma(\"OPENCL FP_CONTRACT OFF\") *x"));
}

TEST_CASE("fma is used where either rounding will do, and never where it would make the fault universal") {
  const std::string index =
      "kernel void k(global const int *t, global int *out, float a, float b, float c) "
      "{ *out = t[convert_uchar_sat(SUM)]; }\n";
  const std::string ranges = "--all --range 'a=[1.1,1.9]' --range 'b=[3.1,3.9]' --range 'c=[0.1,0.9]' ";
  CHECK_THAT(Project(replaced(index, "SUM", "mad(a, b, c)")).apply(ranges), Contains("fma(a, b, c)"));
  CHECK_THAT(Project(replaced(index, "SUM", "a * b - c")).apply(ranges + "-cl-mad-enable"),
             Contains("fma(a, b, -c)"));
  CHECK_THAT(Project(replaced(leg, "h * h - l * l", "mad(h, h, -l * l)")).apply(),
             !Contains("fma") && Contains(pragma));
}

TEST_CASE("a clamp is used where pinning the cause would take the math library") {
  CHECK_THAT(Project("kernel void k(global const float3 *v, global float *x) "
                     "{ *x = acos(dot(normalize(v[0]), normalize(v[1]))); }\n")
                 .apply(),
             Contains("acos(clamp(dot(normalize(v[0]), normalize(v[1])), -1.0f, 1.0f))"));
}

TEST_CASE("fix --until identical proves it, or lists what still blocks") {
  const Project project(
      "kernel void k(global float *x) { x[0] = length((float2)(x[1], x[2])) / 3.0f + x[3]; }\n"
      "kernel void e(global float *x) { x[0] = tgamma(x[1] * x[2] + x[3]); }\n");
  CHECK_THAT(project.run("fix --until identical --apply k.cl").out,
             Contains("'k' is now proved identical") && Contains("'e' is not proved identical") &&
                 Contains("k.cl:2:41: still blocks: OpenCL does not require 'tgamma'"));
  CHECK(project.checked().results == report::Results::identical);
}

TEST_CASE("check attaches a fix that an editor can apply, or advice") {
  const report::Fix fix = warnings_of(Project(leg).checked("--effort quick")).at(0).fixes.at(0);
  CHECK(fix.result == Repair::proved);
  REQUIRE(fix.edits.size() == 1);
  const report::Edit& edit = fix.edits[0];
  CHECK(fmt::format("{}:{}:{}-{}:{}{}", edit.file, edit.line, edit.column, edit.end_line, edit.end_column,
                    edit.text) == "k.cl:3:1-3:1    " + pragma + "\n");

  // The pragma would end one witness, but tgamma flips the same condition.
  const Project project(
      "kernel void k(global float *x, global int *n) { *n = tgamma(x[0]) * x[1] + x[2] > x[3]; }\n");
  const report::Fix advice = warnings_of(project.checked()).at(0).fixes.at(0);
  CHECK(advice.result == Repair::advice);
  CHECK(advice.edits.empty());
  CHECK_THAT(advice.message, Contains("'tgamma'"));
  CHECK(warnings_of(Project(leg).checked("--no-fixes")).at(0).fixes.empty());
}

TEST_CASE("check --what-if says what each option would add, remove and widen") {
  const Project guard("kernel void k(global float *x) { x[1] = isnan(x[0]) ? 0.0f : x[0]; }\n");
  const std::vector<report::WhatIf> all = guard.checked("--what-if").what_if;
  REQUIRE(all.size() == 5);
  for (const report::WhatIf& entry : all) {
    const bool is_finite = entry.option == "-cl-finite-math-only" || entry.option == "-cl-fast-relaxed-math";
    INFO(entry.option);
    CHECK(entry.guards.size() == (is_finite ? 1 : 0));
    CHECK(entry.warnings.empty() == !is_finite);
  }
  CHECK(guard.checked("--what-if -cl-unsafe-math-optimizations").what_if.size() == 2);
  CHECK(guard.checked().what_if.empty());

  const Project sum(pragma + "\nkernel void k(global float *x) { x[0] = x[1] * x[2] + x[3]; }\n");
  CHECK_THAT(sum.run("check --what-if k.cl").out,
             Contains("widens the gap in 'x', results: identical -> differ") &&
                 Contains("in [0.5, 2], the widest gap seen in 'x' goes from 0 to ") &&
                 Contains("permits nothing new"));

  const Project macro(
      "kernel void k(global float *x) {\n#ifdef __FAST_RELAXED_MATH__\n*x = native_exp(x[1]);\n#else\n"
      "*x = x[1];\n#endif\n}\n");
  const std::vector<report::WhatIf> entries = macro.checked("--what-if").what_if;
  CHECK(entries.at(3).results == report::Results::identical);
  CHECK(entries.at(4).results == report::Results::differ);
}

}  // namespace cldrift::tests
