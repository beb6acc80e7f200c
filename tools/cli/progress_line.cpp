#include "tools/cli/progress_line.h"

#include <iostream>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/escape.h"

namespace cldrift::cli {

ProgressLine::ProgressLine() {
  const char* terminal = std::getenv("TERM");
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 &&
                      (terminal == nullptr || std::string_view(terminal) != "dumb"))
    width_ = size.ws_col != 0 ? size.ws_col : 80;
}

void ProgressLine::show(const driver::Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  const bool is_last = progress.files_done == progress.files;
  if (is_last) return clear();
  if (width_ == 0 || now - last_ < std::chrono::milliseconds(50)) return;
  last_ = now;
  is_shown_ = true;
  const std::string text =
      fmt::format("[{}/{} files, {} kernels, {} from the cache] {}", progress.files_done, progress.files,
                  progress.kernels_done, progress.kernels_cached, report::escaped(progress.current));
  std::cerr << fmt::format("\r{:.{}}\x1b[K", text, width_ - 1);
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false)) std::cerr << "\r\x1b[K";
}

}  // namespace cldrift::cli
