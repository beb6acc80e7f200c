// Runs cldrift_math.h on every platform, with and without flushing, and holds it against functions.tsv.
// The first run is compared with the true values, and the others with the first. The digests compare
// machines.
#include <algorithm>
#include <bit>
#include <cmath>
#include <future>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>
#include <thread>

#include "tests/math/inputs.h"
#include "tests/math/opencl.h"
#include "tests/math/truth.h"

namespace cldrift::math {
namespace {

constexpr std::string_view usage = R"(usage: math-check [OPTION...] [FUNCTION...]
  --platform NAME  only the platforms whose names hold NAME
  --samples N      try N inputs for each function and type, and not 100000
  --every-float    try all 2^32 inputs, of the float functions that have one argument
  --bits-only      do not compute the true values
)";

struct Options {
  std::string platform;
  std::uint64_t samples = 100'000;
  bool every_float = false;
  bool bits_only = false;
  std::vector<std::string> names;
};

struct Outcome {
  double error = 0;
  std::string worst;
  std::uint64_t digest = 0;
  std::string difference;  // the first between two runs

  void add(const Outcome& other) {
    if (other.error > error) std::tie(error, worst) = std::tie(other.error, other.worst);
    digest += other.digest;
    if (difference.empty()) difference = other.difference;
  }
};

// One device with one set of options.
struct Run {
  Device device;
  std::string options;
  Program program;
  Memory in;
  Memory out;

  std::string name() const { return device.name() + ' ' + options; }
};

constexpr std::size_t sample_batch = 1 << 18;
constexpr std::size_t sweep_batch = 1 << 24;
constexpr std::size_t digest_items = 1 << 14;

// With no inputs in memory, a work-item's input is the number whose bits are `first` plus its id.
std::string source_for(const std::vector<Function>& functions) {
  std::ostringstream text;
  text << "typedef " << functions[0].type << R"( real;
kernel void digest(global const uint *results, uint each, global ulong *sums) {
  ulong sum = 0;
  for (uint i = get_global_id(0) * each; i < (get_global_id(0) + 1) * each; i++) {
    ulong bits = ((ulong)i << 32 | results[i]) * 0x9e3779b97f4a7c15UL;
    sum += (bits ^ bits >> 29) * 0x9e3779b97f4a7c15UL;
  }
  sums[get_global_id(0)] = sum;
}
kernel void evaluate(uint which, uint inputs, uint outputs, uint first, global const real *from, global real *to) {
  uint id = get_global_id(0);
  real in[8], out[4] = {0, 0, 0, 0};
  in[0] = inputs ? from[id * inputs] : as_float(first + id);
)";
  for (int i = 1; i < 8; ++i)
    text << "  in[" << i << "] = inputs > " << i << " ? from[id * inputs + " << i << "] : 0;\n";
  for (int which = 0; const Function& function : functions)
    text << "  if (which == " << which++ << ") " << function.statements("cldrift_" + function.name) << '\n';
  for (int i = 0; i < 4; ++i)
    text << "  if (outputs > " << i << ") to[id * outputs + " << i << "] = out[" << i << "];\n";
  return text.str() + "}\n";
}

template <class Real>
std::string shown(std::span<const Real> values) {
  std::ostringstream text;
  for (const Real value : values) text << ' ' << std::hexfloat << value;
  return text.str();
}

// Calls `work` with each index below `count`, on all cores, and with an outcome to add to.
template <class Work>
Outcome in_parallel(std::size_t count, const Work& work) {
  const std::size_t threads = std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::future<Outcome>> parts;
  parts.reserve(threads);
  for (std::size_t part = 0; part < threads; ++part)
    parts.push_back(std::async(std::launch::async, [&, part] {
      Outcome outcome;
      for (std::size_t i = count * part / threads; i < count * (part + 1) / threads; ++i) work(i, outcome);
      return outcome;
    }));
  Outcome all;
  for (auto& part : parts) all.add(part.get());
  return all;
}

template <class Real>
void record(double error, std::span<const Real> in, std::span<const Real> out, Outcome& outcome) {
  if (error > outcome.error) outcome.add({error, shown(in) + " ->" + shown(out)});
}

// Unless a function flushes subnormals itself, a subnormal argument or result is up to the device.
template <class Real>
bool may_differ(const Function& function, std::span<const Real> in, Real first, Real second) {
  const auto is_subnormal = [](Real x) { return std::fpclassify(x) == FP_SUBNORMAL; };
  const Real least = std::numeric_limits<Real>::min();
  return !function.flushes &&
         (std::ranges::any_of(function.parameters.ends_with('n') ? in.first(1) : in, is_subnormal) ||
          (std::abs(first) <= least && std::abs(second) <= least));
}

template <class Real>
Outcome sample(const Function& function, cl_uint which, const std::vector<Run>& runs,
               const Options& options) {
  const Judge<Real> judge = judge_of<Real>(function);
  const cl_uint inputs = function.inputs();
  const cl_uint outputs = function.outputs();
  Outcome all;
  for (std::uint64_t done = 0; done < options.samples; done += sample_batch) {
    const std::size_t count = (std::min<std::uint64_t>(sample_batch, options.samples - done) + 63) / 64 * 64;
    std::vector<Real> in(count * inputs);
    in_parallel(count, [&](std::size_t i, Outcome&) {
      choose_inputs(function, done + i, std::span(in).subspan(i * inputs, inputs));
    });
    std::vector<std::vector<Real>> outs;
    for (const Run& run : runs) {
      run.device.write(run.in, std::as_bytes(std::span(in)));
      run.device.launch(run.program, "evaluate", count, {which, inputs, outputs, 0U, run.in, run.out});
      run.device.read(run.out, std::as_writable_bytes(std::span(outs.emplace_back(count * outputs))));
    }
    all.add(in_parallel(count, [&](std::size_t i, Outcome& outcome) {
      const std::span<const Real> x(&in[i * inputs], inputs);
      const std::span<const Real> y(&outs[0][i * outputs], outputs);
      if (!options.bits_only) record(judge(x, y), x, y, outcome);
      for (cl_uint lane = 0; lane < outputs; ++lane) {
        const auto bits = std::bit_cast<Word<Real>>(y[lane]);
        outcome.digest += scramble(scramble((done + i) * outputs + lane) ^ bits);
        for (std::size_t run = 1; run < runs.size() && outcome.difference.empty(); ++run) {
          const std::span<const Real> other(&outs[run][i * outputs], outputs);
          if (std::bit_cast<Word<Real>>(other[lane]) != bits &&
              !may_differ(function, x, y[lane], other[lane]))
            outcome.difference =
                runs[run].name() + ':' + shown(x) + " ->" + shown(other) + " and not" + shown(y);
        }
      }
    }));
  }
  return all;
}

// Only the first run's results leave their device. The runs are compared by their digests.
Outcome sweep(const Function& function, cl_uint which, const std::vector<Run>& runs, const Options& options) {
  const Judge<float> judge = judge_of<float>(function);
  const cl_uint outputs = function.outputs();
  const cl_uint each = sweep_batch * outputs / digest_items;
  std::vector<float> out(sweep_batch * outputs);
  Outcome all;
  for (std::uint64_t done = 0; done >> 32 == 0; done += sweep_batch) {
    const cl_uint first = done;
    std::vector<std::uint64_t> digests;
    for (const Run& run : runs) {
      std::vector<std::uint64_t> sums(digest_items);
      run.device.launch(run.program, "evaluate", sweep_batch, {which, 0U, outputs, first, run.in, run.out});
      run.device.launch(run.program, "digest", digest_items, {run.out, each, run.in});
      run.device.read(run.in, std::as_writable_bytes(std::span(sums)));
      digests.push_back(std::reduce(sums.begin(), sums.end()));
      if (digests.back() != digests[0] && all.difference.empty())
        all.difference =
            run.name() + ": among the inputs from" + shown<float>({{std::bit_cast<float>(first)}});
    }
    all.digest += scramble(digests[0] + done);
    if (options.bits_only) continue;
    runs[0].device.read(runs[0].out, std::as_writable_bytes(std::span(out)));
    all.add(in_parallel(sweep_batch, [&](std::size_t i, Outcome& outcome) {
      const float x = std::bit_cast<float>(static_cast<cl_uint>(first + i));
      const std::span<const float> y(&out[i * outputs], outputs);
      record<float>(judge({&x, 1}, y), {&x, 1}, y, outcome);
    }));
  }
  return all;
}

bool report(const Function& function, const Outcome& outcome) {
  std::cout << std::left << std::setw(20) << function.label() << std::right << std::hex << std::setw(16)
            << outcome.digest;
  if (!outcome.worst.empty())
    std::cout << "  " << std::fixed << std::setprecision(4) << outcome.error << " at" << outcome.worst;
  const bool is_accurate = outcome.error <= function.largest_error;
  if (!is_accurate) std::cout << "\n  FAILED: the table says " << function.largest_error;
  if (!outcome.difference.empty()) std::cout << "\n  FAILED: other bits from " << outcome.difference;
  std::cout << '\n' << std::flush;
  return is_accurate && outcome.difference.empty();
}

template <class Real>
bool check(const std::string& type, const std::vector<Device>& devices, const Options& options) {
  std::vector<Function> chosen = functions(options.names);
  std::erase_if(chosen, [&](const Function& function) {
    return function.type != type || (options.every_float && function.inputs() != 1);
  });
  if (chosen.empty()) return true;
  std::vector<Run> runs;
  for (const Device& device : devices)
    for (const char* flags : {"", "-cl-denorms-are-zero"})
      runs.push_back(
          {device, flags, device.build(source_for(chosen), flags),
           device.buffer(8 * sample_batch * sizeof(Real)),
           device.buffer((options.every_float ? 2 * sweep_batch : 4 * sample_batch) * sizeof(Real))});
  bool passed = true;
  for (cl_uint which = 0; which < chosen.size(); ++which)
    passed &= report(chosen[which],
                     (options.every_float ? sweep : sample<Real>)(chosen[which], which, runs, options));
  return passed;
}

Options parse(const std::vector<std::string>& words) {
  Options options;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool has_value = i + 1 < words.size();
    if (words[i] == "--platform" && has_value)
      options.platform = words[++i];
    else if (words[i] == "--samples" && has_value)
      options.samples = std::stoull(words[++i]);
    else if (words[i] == "--every-float")
      options.every_float = true;
    else if (words[i] == "--bits-only")
      options.bits_only = true;
    else if (words[i].starts_with('-'))
      throw std::runtime_error(std::string(usage));
    else
      options.names.push_back(words[i]);
  }
  return options;
}

}  // namespace
}  // namespace cldrift::math

int main(int count, char** words) try {
  using namespace cldrift::math;
  const Options options = parse({words + 1, words + count});
  const std::vector<Device> devices = Device::matching(options.platform);
  for (const Device& device : devices) std::cout << "# " << device.name() << '\n';
  const bool floats_pass = check<float>("float", devices, options);
  const bool doubles_pass = options.every_float || check<double>("double", devices, options);
  return floats_pass && doubles_pass ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
