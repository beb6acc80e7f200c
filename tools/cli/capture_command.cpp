// `cldrift capture`.
#include <iostream>

#include <fmt/core.h>

#include "devices/capture.h"
#include "devices/recorded_run.h"
#include "devices/system.h"
#include "support/files.h"
#include "tools/cli/command.h"

namespace cldrift::cli {
namespace {

// The program owns standard output.
void say(const std::string& message) { std::cerr << "cldrift: " << message << '\n'; }

struct Capture {
  std::string folder = "cldrift-capture";
  std::string kernel;
  std::string records;
  Words program;

  void tell(const devices::Captured& captured) const {
    for (const std::string& warning : captured.warnings) say("warning: " + warning);
    say(
        fmt::format("wrote {} (programs: {}, kernels: {}, buffers passed between kernels: {}); check it "
                    "with\n  cldrift check {}",
                    folder, captured.programs, captured.kernels, captured.feeds, folder));
    const std::string launch = std::filesystem::path(folder) / devices::kept_launch_name;
    if (!captured.kept_source.empty())
      say(
          fmt::format("kept one launch; explain its results with\n  cldrift check {} --kernel {} --input {} "
                      "--observed {}",
                      captured.kept_source, kernel, launch, launch));
  }

  int run() {
    if (program.empty() == records.empty())
      throw ir::InputError(
          "name a program, as in `cldrift capture -- ./program ARGUMENTS`, or else --records");
    devices::claim_folder(folder, devices::capture_mark);
    const support::TemporaryFolder scratch;
    const std::string path = records.empty() ? std::string(scratch.path / "records") : records;
    const int status =
        program.empty()
            ? exit_ran
            : devices::run_recorded({program, {{"CLDRIFT_RECORDS", path}, {"CLDRIFT_KEEP", kernel}}}).status;
    const int failed = status != exit_ran ? status : exit_wrong_call;
    if (records.empty() && !std::filesystem::exists(path)) {
      say("error: the program made no OpenCL call, or its ICD loader takes no layers; ocl-icd does from "
          "version 2.3");
      return failed;
    }
    const devices::Records recorded = devices::read_records(path);
    if (recorded.kernels.empty()) {
      say(recorded.from_binaries.empty()
              ? "error: the program launched no kernel"
              : "error: every kernel came from a binary; if the program keeps a cache of them, empty it");
      return failed;
    }
    const devices::Captured captured = devices::write_capture(recorded, folder);
    const bool was_kept =
        kernel.empty() || (!captured.kept_source.empty() && recorded.kept->kernel.name == kernel);
    if (recorded.kept) kernel = was_kept ? recorded.kept->kernel.name : kernel;
    tell(captured);
    if (!was_kept)
      say(fmt::format("error: no launch of '{}' was kept; {}/{} lists the kernels", kernel, folder,
                      devices::capture_mark));
    return was_kept ? status : failed;
  }
};

}  // namespace

Command capture_command() {
  const auto capture = std::make_shared<Capture>();
  Command command{"capture",
                  "Record the kernels, options, launches and ranges that a program really uses",
                  {{"-o", &capture->folder, "DIR", "The folder to write; the default is cldrift-capture"},
                   {"--launch", &capture->kernel, "KERNEL",
                    "Also keep the bytes of this kernel's first launch, for --input and --observed"},
                   {"--records", &capture->records, "FILE",
                    "Run nothing, and take what the layer recorded on another machine"}},
                  [capture] { return capture->run(); },
                  &capture->program};
  command.footer =
      "The program and its arguments follow '--'. The exit status is the program's, or 2 if it succeeds and "
      "nothing was captured.";
  return command;
}

}  // namespace cldrift::cli
