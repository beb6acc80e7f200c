#include "devices/compare/runner.h"

#include <cstring>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "devices/system.h"
#include "report/summary.h"
#include "support/process.h"
#include "tools/device/trace_format.h"

namespace cldrift::devices {
namespace {

namespace fs = std::filesystem;

// Six traces lie side by side at most, and the list of launches in each may be as large as its data.
constexpr std::uint64_t shares_of_free_space = 16;
constexpr std::streamoff shown_output = 1500;

std::string end_of(const fs::path& path) {
  std::ifstream file(path, std::ios::ate);
  const std::streamoff start = std::max<std::streamoff>(file.tellg() - shown_output, 0);
  file.seekg(start);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  const llvm::StringRef lines =
      start > 0 && text.find('\n') != std::string::npos ? llvm::StringRef(text).split('\n').second : text;
  return lines.rtrim().str();
}

}  // namespace

std::string device_named(const std::string& text) {
  const support::Finished listed =
      support::run({{companion("cldrift-device"), "--list", "--device=" + text}}).value();
  llvm::StringRef error = llvm::StringRef(listed.err).rtrim();
  error.consume_front("cldrift-device: error: ");
  if (listed.status != 0)
    throw ir::InputError(error.empty() ? "cldrift-device failed: " + listed.failure : error.str());
  const llvm::StringRef names = llvm::StringRef(listed.out).rtrim();
  if (text.empty() || names.contains('\n'))
    throw ir::InputError(fmt::format("'{}' does not pick one device; it fits\n{}", text, names.str()));
  return names.str();
}

Runner::Runner(Words command, unsigned mebibytes, std::function<void(const std::string&)> announce)
    : command_(std::move(command)), mebibytes_(mebibytes), announce_(std::move(announce)) {
  if (mebibytes_ == 0)
    mebibytes_ = std::clamp<std::uint64_t>((fs::space(scratch()).available >> 20) / shares_of_free_space, 1,
                                           trace_format::default_mebibytes);
}

int Runner::interruption() { return interruption_ != 0 ? interruption_ : interruption_ = signals_.take(); }

Outcome Runner::run(const Setup& setup, const Rewrites::Plan& plan) {
  const fs::path folder = scratch() / fmt::format("run-{}", ++count_);
  announce_(fmt::format("run {}: {}", count_, setup.name));
  RecordedRun recorded{command_,
                       {{"CLDRIFT_TRACE", folder},
                        {"CLDRIFT_TRACE_MIB", fmt::to_string(mebibytes_)},
                        {"CLDRIFT_TRACE_ALL", takes_const_results ? "1" : ""},
                        {"CLDRIFT_STAND_INS", plan.path}},
                       fs::is_regular_file("/dev/stdin") ? "/dev/stdin" : "/dev/null",
                       scratch() / "output"};
  if (!setup.device.empty()) recorded.settings["CLDRIFT_DEVICE"] = setup.device;
  const Ended ended = run_recorded(recorded, signals_);
  if (interruption_ == 0) interruption_ = ended.interruption;
  const auto remove = [folder](const Trace* trace) {
    delete trace;
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  };
  const Run run{setup.name, {new Trace(folder), remove}, plan.replaced};
  return {run, failure_of(run, ended)};
}

std::string Runner::failure_of(const Run& run, const Ended& ended) const {
  const Trace& trace = *run.trace;
  const std::string after =
      fmt::format("in run '{}', after {}", run.name, report::counted(trace.launches, "launch"));
  if (interruption_ != 0) return "interrupted " + after;
  if (!trace.flaws.empty())
    return fmt::format("the record of run '{}' is not whole: {}", run.name, trace.flaws[0]);
  if (ended.status == 0 && trace.launches > 0 && trace.has_ended && trace.status == 0) return "";
  std::string failure = fmt::format("the program ended with status {} {}", ended.status, after);
  if (ended.signal != 0)
    failure = fmt::format("the program was ended by signal {} ({}) {}", ended.signal, strsignal(ended.signal),
                          after);
  if (ended.status == 0 && (!trace.has_ended || trace.status != 0))
    failure = trace.has_ended
                  ? fmt::format("a process of the program ended with status {} {}", trace.status, after)
                  : "a process of the program did not run to its end " + after;
  else if (ended.status == 0)
    failure = fs::exists(scratch() / fmt::format("run-{}", count_))
                  ? fmt::format("the program launched no kernel in run '{}'", run.name)
                  : "the program made no OpenCL call, or its ICD loader takes no layers; ocl-icd does from "
                    "version 2.3";
  const std::string output = end_of(scratch() / "output");
  return output.empty() ? failure : fmt::format("{}; its output ends with\n{}", failure, output);
}

}  // namespace cldrift::devices
