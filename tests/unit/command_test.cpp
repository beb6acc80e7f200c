// The command as a user meets it: its text, its exit status, and what it says of a wrong call.
#include <regex>

#include <catch2/catch.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "encoder/solver.h"
#include "tests/support/support.h"

namespace cldrift::tests {
namespace {

using Catch::Contains;
using Json = nlohmann::json;

const std::string examples = CLDRIFT_SOURCE_DIR "/examples/";
const std::string multiply_add =
    "kernel void k(global float *x, float lo, float hi, uint n, local float *tile) { *x = *x * lo + hi; }\n";

Finished check_text(const std::string& source, const std::string& arguments = "") {
  const Scratch scratch;
  Words command{"check", scratch.write("k.cl", source)};
  std::ranges::copy(split_words(arguments), std::back_inserter(command));
  return run_cldrift(command);
}

Json kernel_of(const std::string& source, const std::string& arguments = "") {
  return Json::parse(check_text(source, "--format json " + arguments).out)["files"][0]["kernels"].at(0);
}

void check_refused(const Finished& finished, const std::string& cause) {
  CHECK(finished.status == 2);
  CHECK_THAT(finished.out + finished.err, Contains(cause));
}

}  // namespace

TEST_CASE("the examples show what their comments say") {
  const auto text = [](const std::string& name) { return run_cldrift({"check", examples + name}).out; };
  CHECK_THAT(text("ray_sphere.cl"),
             Contains("ray_sphere.cl:10:30: warning: this condition is true on some platforms") &&
                 Contains("      |         ~~~~~~~~~~~~~~~~~~~~~^~~~~~~\n") && Contains("[contraction]") &&
                 !Contains("\x1b["));
  CHECK_THAT(text("pythagoras.cl"), Contains("NaN on some platforms, 0 on others (high) [nonfinite-flip]"));
  CHECK_THAT(text("mandelbrot.cl"), Contains("[loop-count]"));
  CHECK_THAT(text("saxpy.cl"), Contains("differ (contraction)") && Contains("within-tolerance") &&
                                   Contains("identical") && Contains("0 warnings"));
  CHECK_THAT(text("kahan_sum.cl"),
             Contains("identical as built; -cl-fast-relaxed-math would let the sum on line 9"));
  CHECK_THAT(run_cldrift({"check", "-cl-fast-relaxed-math", examples + "kahan_sum.cl"}).out,
             Contains("(high) [lost-compensation]"));
}

TEST_CASE("a note names the inputs that were read, and not what was only written") {
  const std::string text =
      check_text("kernel void k(global float *x) { x[0] = sqrt(x[1] * x[1] - x[2] * x[2]); }").out;
  CHECK_THAT(text, Contains("with x[1] = ") && Contains(" and x[2] = ") && !Contains("x[0] = 0"));
}

TEST_CASE("a terminal gets colour") {
  const std::string command = "env -u NO_COLOR '" CLDRIFT_PROGRAM "' check '" + examples + "ray_sphere.cl'";
  CHECK_THAT(run_program({"script", "-qec", command, "/dev/null"}).out, Contains("\x1b["));
}

TEST_CASE("a report is the same on every run, and ids survive reformatting") {
  const std::string source = read_file(examples + "pythagoras.cl");
  const Words command{"check", "--format", "json", "-j", "2", "--no-cache", examples + "pythagoras.cl"};
  CHECK(run_cldrift(command).out == run_cldrift(command).out);
  const Json clean = kernel_of(source)["findings"].at(0);
  const std::string saved =
      "\xef\xbb\xbf// caf\xe9\r\n" +
      std::regex_replace(std::regex_replace(source, std::regex("\n"), "\r\n"), std::regex(" \\* "), "*\t");
  const Json moved = kernel_of(saved)["findings"].at(0);
  CHECK(moved["line"] == clean["line"].get<int>() + 1);
  CHECK(moved["id"] == clean["id"]);
  CHECK(moved["witness"]["args"] == clean["witness"]["args"]);
  CHECK(kernel_of("\xef\xbb\xbf" + multiply_add)["column"] == kernel_of(multiply_add)["column"]);
}

TEST_CASE("a wrong call names its cause") {
  const std::vector<std::pair<std::string, std::string>> calls{
      {"--range y=1", "no kernel has an argument 'y'"},
      {"--range x", "'x' is not a range"},
      {"--range x=[2,1]", "is empty"},
      {"--range x=[0,one]", "'one' in 'x=[0,one]' is not a number"},
      {"--range n=-1", "no value of 'n'"},
      {"--range tile=1", "local memory"},
      {"--tolerance 1e-6", "is not a tolerance"},
      {"--tolerance lo=abs:1", "'lo' holds no results"},
      {"--kernel other", "no kernel is named 'other'"},
      {"--allow fusing", "'fusing' is not a freedom"},
      {"--allow division --forbid division", "both allowed and forbidden"},
      {"--local-size 3 --global-size 8", "no multiple"},
      {"--local-size 0", "between 1 and"},
      {"--effort more", "--effort"},
      {"-- -cl-fast", "'-cl-fast' is not an option of clBuildProgram"},
      {"-cl-std=CL9", "CL9 is not supported"},
      {"-o /dev/full", "cannot write to /dev/full"},
  };
  for (const auto& [arguments, cause] : calls) {
    INFO(arguments);
    check_refused(check_text(multiply_add, arguments), cause);
  }
  check_refused(run_cldrift({"check", "/no/such.cl"}), "/no/such.cl: error: cannot read this file");
}

TEST_CASE("a wrong annotation is an error at its line, and never a proof") {
  const std::vector<std::pair<std::string, std::string>> annotations{
      {"range y [0, 1]", "has no argument 'y'"},
      {"rnage x [0, 1]", "is not an annotation"},
      {"range x.w 1", "'x' has no part '.w'"},
      {"range lo [0, 1]\n// cldrift: range lo [2, 3]", "no value of 'lo'"},
      {"range x [0, 1]\n// cldrift: range x[3] 2", "no value of 'x[3]'"},
      {"assume lo < lo", "contradict"},
      {"assume lo < hi\n// cldrift: assume hi <= lo", "contradict"},
      {"range lo [2, 3]\n// cldrift: range hi [0, 2]\n// cldrift: assume lo < hi", "contradict"},
      {"assume n < 0", "no value of 'n'"},
      {"assume x % 2 == 0", "more than one number"},
      {"assume lo + hi", "is not a relation"},
      {"unit x", "cannot be unit"},
      {"increasing lo", "cannot be increasing"},
      {"scratch lo", "holds no results"},
  };
  for (const auto& [annotation, cause] : annotations) {
    INFO(annotation);
    const Finished finished = check_text(fmt::format("\n// cldrift: {}\n{}", annotation, multiply_add));
    check_refused(finished, cause);
    CHECK_THAT(finished.out,
               Contains("k.cl:" + std::to_string(2 + std::ranges::count(annotation, '\n')) + ":1: error") &&
                   !Contains("stable"));
  }
  check_refused(check_text(multiply_add + "// cldrift: range x 1\n"), "belongs to no kernel");
}

TEST_CASE("the command line wins over an annotation") {
  const std::string source =
      "/* cldrift: range x [1, 2]\r\n * cldrift: range lo 2 */\r\n// cldrift: range hi 1\r\n" + multiply_add;
  CHECK(kernel_of(source)["results"] == "identical");
  CHECK(kernel_of(source, "--range lo=0.3")["results"] == "differ");
  const Json bounded = kernel_of(source, "--range lo=0.3 --tolerance x=ulp:2");
  CHECK(bounded["results"] == "within-tolerance");
  CHECK(bounded["outputs"][0]["witnessed_gap"] == 0x1p-23);
  CHECK(bounded["outputs"][0]["proved_gap"] < 0x1p-22);
}

TEST_CASE("compile errors look like Clang's, and the other files are still checked") {
  const Scratch scratch;
  const std::string broken =
      scratch.write("broken.cl", "kernel void k(global float *x) {\n  *x = SCALE;\n}\n");
  const Finished finished = run_cldrift({"check", broken, examples + "mandelbrot.cl"});
  check_refused(finished,
                "broken.cl:2:8: error: use of undeclared identifier 'SCALE'\n    2 |   *x = SCALE;\n      |  "
                "      ^");
  CHECK_THAT(finished.out, Contains("[loop-count]"));
  CHECK(run_cldrift({"check", broken, "-D", "SCALE=2"}).status == 0);
  CHECK(run_cldrift({"check", broken, "--", "-include", scratch.write("scale.h", "#define SCALE 2\n")})
            .status == 0);
  check_refused(run_cldrift({"check", broken, "-o", broken}), "would overwrite");
  check_refused(
      check_text("int f(int n) { return n ? f(n - 1) : 0; } kernel void k(global int *x) { *x = f(*x); }"),
      "calls 'f' recursively");
  for (const char* version : {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"})
    CHECK(kernel_of(multiply_add, std::string("-cl-std=") + version)["results"] == "differ");
}

TEST_CASE("a finding in a header names the header and the call") {
  const Scratch scratch;
  scratch.write("inc/leg.h", "inline float leg(float h, float l) {\n  return sqrt(h * h - l * l);\n}\n");
  const std::string path = scratch.write(
      "k.cl", "#include \"leg.h\"\nkernel void k(global float *x, float h, float l) { *x = leg(h, l); }\n");
  CHECK_THAT(
      run_cldrift({"check", path, "-I", scratch.path / "inc"}).out,
      Contains("inc/leg.h:2:10: warning: NaN") && Contains("k.cl:2:57: note: in the call of 'leg' here"));
}

TEST_CASE("the dumps are readable, and both solvers take the queries") {
  const Scratch scratch;
  const std::string path = scratch.write("k.cl", multiply_add);
  CHECK_THAT(run_cldrift({"dump", "ir", path}).out,
             Contains("@x: global buffer of f32") && Contains("f32 = fadd") && Contains("[contraction]"));
  const std::string queries = scratch.write("k.smt2", run_cldrift({"dump", "smt", path}).out);
  CHECK(run_program({"z3", queries}).out == "sat\n");
  CHECK(run_program({"cvc5", queries}).out == "sat\n");
}

TEST_CASE("a solver that is missing or babbles proves nothing") {
  const Scratch scratch;
  const Finished finished =
      run_program({"env", "PATH=" + scratch.path.string(), CLDRIFT_PROGRAM, "check", "--engine", "smt",
                   "--solver", "z3", scratch.write("k.cl", multiply_add)});
  CHECK(finished.status == 2);
  CHECK_THAT(finished.out, Contains("z3 is needed, but is not on PATH"));
  for (const char* reply :
       {"", "unknown\n", "unsatisfied\n", "(error \"no\")\nunsat\n", "sat\n((x #xZZ))", "sat\n((x))"})
    CHECK(encoder::read_reply(reply).status == encoder::Answer::Status::unknown);
  CHECK(encoder::read_reply("sat\n((x #x1f)\n (y #b101))\n").values ==
        std::map<std::string, std::uint64_t>{{"x", 31}, {"y", 5}});
}

}  // namespace cldrift::tests
