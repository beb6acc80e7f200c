#include "tools/cli/log.h"

#include <iostream>

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/escape.h"

namespace cldrift::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto first_line_after = 15s;
constexpr auto between_lines = 30s;
constexpr auto between_redraws = 50ms;

}  // namespace

// Workers are copies of this process, and write to the same stream, a whole line at a time.
Log::Log(bool is_verbose)
    : logger_(
          std::make_shared<spdlog::logger>("cldrift", std::make_shared<spdlog::sinks::stderr_sink_st>())) {
  logger_->set_pattern("%n: %l: %v");
  logger_->set_level(is_verbose ? spdlog::level::debug : spdlog::level::info);
  const char* terminal = std::getenv("TERM");
  if (winsize size{}; !is_verbose && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 &&
                      (terminal == nullptr || std::string_view(terminal) != "dumb"))
    width_ = size.ws_col != 0 ? size.ws_col : 80;
  if (width_ == 0) next_ = Clock::now() + first_line_after;
}

void Log::show(const driver::Progress& progress) {
  if (progress.files_done == progress.files) return clear_line();
  if (Clock::now() < next_) return;
  next_ = Clock::now() + (width_ == 0 ? between_lines : between_redraws);
  const std::string text =
      fmt::format("[{}/{} files, {} kernels, {} from the cache] {}", progress.files_done, progress.files,
                  progress.kernels_done, progress.kernels_cached, report::escaped(progress.current));
  if (width_ == 0) return logger_->info("{}", text);
  is_shown_ = true;
  std::cerr << fmt::format("\r{:.{}}\x1b[K", text, width_ - 1);
}

void Log::warn(const std::string& message) {
  clear_line();
  logger_->warn("{}", report::escaped(message));
}

void Log::note(const std::string& kernel, const checker::EngineRun& run) {
  logger_->debug("{}: {} ({}): {} proved, {} witnessed, {:.3f} s", report::escaped(kernel), run.engine,
                 run.task, run.proved, run.witnessed, run.seconds);
}

void Log::clear_line() {
  if (std::exchange(is_shown_, false)) std::cerr << "\r\x1b[K";
}

std::string statistics(const driver::Progress& progress) {
  std::string text = fmt::format("cldrift: files: {}, kernels: {}, from the cache: {}\n", progress.files,
                                 progress.kernels_done, progress.kernels_cached);
  for (const auto& [engine, total] : progress.by_engine)
    text += fmt::format("cldrift: {}: {} proved, {} witnessed, {:.2f} s\n", engine, total.proved,
                        total.witnessed, total.seconds);
  return text;
}

}  // namespace cldrift::cli
