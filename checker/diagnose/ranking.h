// The named rules that give a finding its severity.
#pragma once

#include "checker/diagnose/records.h"

namespace cldrift::checker {

struct Rank {
  std::string_view rule;
  Severity severity = Severity::low;
  std::string_view reason;  // of a low one; it completes "this is low, since ..."
};

inline constexpr std::string_view jump_rule = "jump";
inline constexpr std::string_view unlikely_platform_rule = "unlikely-platform";
inline constexpr std::string_view list_order_rule = "list-order";
inline constexpr std::string_view run_to_run_rule = "run-to-run";

// By the first rule that applies to one pair of runs.
Rank rank_of(const Evidence& evidence);
// By the rules that need the finding's causes, and how often it was seen. Nothing if none applies.
std::optional<Rank> final_rank_of(const Problem& problem, const Record& record,
                                  const report::Finding& finding);
// One warning is enough for a broken tolerance, and that with the likelier input.
void rank_among_others(const Problem& problem, std::vector<report::Finding>& findings);

// Sets the severity. A low finding gets a note that names the rule, in place of any such note that it had.
void rank(report::Finding& finding, const Rank& rank);
bool names_a_rule(const report::Note& note);

}  // namespace cldrift::checker
