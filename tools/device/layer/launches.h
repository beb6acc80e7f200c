// Puts reads around each launch, and shows what they bring to an observer, in the order of the launches.
//
// A launch waits for the reads before it, and the event that the host gets completes after the reads behind
// it. The host itself is held up only while too many bytes are on their way, and never while a launch may be
// waiting for one of its user events.
#pragma once

#include "reads.h"

namespace cldrift::layer {

class Launch {
 public:
  virtual ~Launch() = default;

  // The functions are called later, and only if the launch takes place.
  virtual void read(const Memory& memory, std::function<void(const Snapshot&)> take) = 0;
  virtual void then(std::function<void()> act) = 0;

  cl_command_queue queue = nullptr;
  Kernel kernel;
  std::vector<std::shared_ptr<Memory>> memories;  // by argument
  std::string sizes;                              // global, local and offset
  cl_kernel stand_in = nullptr;  // an observer may name one; it is null again if it did not run
};

// Its functions are called by one thread at a time.
class Observer {
 public:
  virtual ~Observer() = default;

  // Gives what to do once the launch is enqueued.
  virtual std::function<void()> prepare(Launch& launch) = 0;
  // Some launches took place that the layer could not see.
  virtual void miss(const std::string& what) = 0;
  // Nothing that has arrived may stay in memory alone.
  virtual void flush() {}
  // The process ends, and all has arrived.
  virtual void close(int status) = 0;
};

// With `in_turn`, launches run one after another, even where the host lets them overlap.
void watch_launches(std::unique_ptr<Observer> observer, bool in_turn);
void report_missed(const std::string& what);

}  // namespace cldrift::layer
