#include "encoder/solver.h"

#include <csignal>
#include <cstring>
#include <stdexcept>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "support/process.h"

namespace cldrift::encoder {
namespace {

constexpr unsigned memory_megabytes = 900;
constexpr double z3_resources_per_effort = 3e6;
constexpr double cvc5_resources_per_effort = 2e5;
// Only for a solver that stops counting its resources.
constexpr double seconds_per_effort = 20;

std::vector<std::string> command_for(Solver solver, const Query& query, double effort) {
  if (solver == Solver::z3)
    return {"z3", "-smt2", "-in", fmt::format("rlimit={:.0f}", effort * z3_resources_per_effort)};
  std::vector<std::string> words{"cvc5", "--lang=smt2",
                                 fmt::format("--rlimit-per={:.0f}", effort * cvc5_resources_per_effort)};
  if (query.is_real) words.emplace_back("--nl-ext-tplanes");
  // Its fast SAT solver counts no resources, so only the time limit would stop it. That is left to long runs.
  if (effort < 4) words.emplace_back("--bv-solver=bitblast-internal");
  if (query.uses_half) words.emplace_back("--fp-exp");
  return words;
}

Answer trouble(std::string message) { return {.trouble = std::move(message)}; }

std::string reply_to(const std::vector<std::string>& command, const Query& query, double effort) {
  std::string script = fmt::format("(set-option :produce-models true)\n(set-logic {})\n{}(check-sat)\n",
                                   query.is_real ? "QF_NRA" : "QF_BVFP", query.text);
  if (!query.asked.empty()) script += fmt::format("(get-value ({}))\n", fmt::join(query.asked, " "));
  const std::optional<support::Finished> finished =
      support::run({.words = command,
                    .input = script,
                    .seconds = static_cast<unsigned>(10 + effort * seconds_per_effort),
                    .megabytes = memory_megabytes});
  if (!finished)
    throw std::runtime_error(fmt::format(
        "the solver {} is needed, but is not on PATH; install it, or name the other one with --solver",
        command[0]));
  for (const int signal : {SIGKILL, SIGTERM, SIGINT, SIGHUP})
    if (finished->failure == strsignal(signal))
      throw std::runtime_error(command[0] + " was killed before it answered");
  return finished->out;
}

}  // namespace

Answer read_reply(std::string_view reply) {
  const auto [verdict, rest] = llvm::StringRef(reply).split('\n');
  if (verdict == "unsat") return {Answer::Status::unsat};
  if (verdict.starts_with("(error") && !verdict.contains("memory") && !verdict.contains("bad_alloc"))
    return trouble("answered " + verdict.str());
  if (verdict != "sat") return {};
  // The values are pairs such as (name #x3f800000) or (name #b0101).
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(rest, words, "() \t\r\n");
  Answer answer{Answer::Status::sat};
  for (std::size_t i = 0; i < words.size(); i += 2) {
    llvm::StringRef number = i + 1 < words.size() ? words[i + 1] : "";
    const unsigned base = number.consume_front("#x") ? 16 : (number.consume_front("#b") ? 2 : 0);
    if (base == 0 || number.getAsInteger(base, answer.values[words[i].str()]))
      return trouble("gave a model that cannot be read");
  }
  return answer;
}

Answer ask(Solver solver, const Query& query, double effort) {
  if (query.is_false) return {Answer::Status::unsat};
  const std::vector<std::string> command = command_for(solver, query, effort);
  const std::string reply = reply_to(command, query, effort);
  Answer answer = read_reply(reply);
  // One that gives no answer may have spent its memory or its time. If so, it can still answer nothing at
  // all.
  if (answer.status == Answer::Status::unknown && !reply.starts_with("unknown") &&
      !reply_to(command_for(solver, {}, 1), {}, 1).starts_with("sat"))
    throw std::runtime_error(
        fmt::format("the solver {} is needed, but does not run; repair it, or name the "
                    "other one with --solver",
                    command[0]));
  if (!answer.trouble.empty()) answer.trouble = command[0] + " " + answer.trouble;
  // Z3's `fp.fma` drops a sticky bit, so a proof counts only if it holds without that operation too.
  if (solver == Solver::z3 && answer.status == Answer::Status::unsat && !query.without_fma.empty())
    return ask(solver, {.text = query.without_fma, .asked = query.asked}, effort);
  // cvc5 calls its own support for half unreliable. A model is replayed, but nothing would check a proof.
  if (solver == Solver::cvc5 && query.uses_half && answer.status == Answer::Status::unsat) return {};
  return answer;
}

}  // namespace cldrift::encoder
