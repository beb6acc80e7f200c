// The table and the totals that end a text report.
#pragma once

#include "report/text.h"

namespace cldrift::report {

// What the text before the summary showed, and what it left out.
struct Tally {
  std::size_t failures = 0;
  std::size_t warnings = 0;
  std::size_t remarks = 0;
  std::size_t shortened = 0;
  std::size_t medium = 0;
  std::size_t low = 0;
  std::size_t silenced = 0;
  std::size_t sites = 0;
};

std::string summary(const Report& report, const TextStyle& style, const Tally& tally);

// It stands under every table that has a proof.
inline constexpr std::string_view ground_rules =
    "proofs take: finite inputs; buffers that are apart; accesses that are in bounds, aligned and of set\n"
    "  memory; loops that end; no integer overflow, division by zero or crossed limits; and the same "
    "launch,\n"
    "  in whole groups, on 64-bit little-endian devices, some of which give 0 for a result below 1.2e-38";
bool has_proof(const Report& report);

// Whether it is an audit that needs a shorter form.
bool is_large(const Report& report);
// "blur.cl", or "blur.cl (double)" in a variant.
std::string label_of(const File& file);
// "blur", or "blur (double)" in a variant.
std::string label_of(const File& file, const Kernel& kernel);
// "2 warnings".
std::string counted(std::size_t count, std::string_view noun);
// Rounded so that what is said of it stays true.
std::string three_digits(double value, ir::Rounding rounding);

// "reaches 1e-07, and is proved to be at most 2e-07", of one measure of an output's gap.
struct GapRemark {
  std::string_view measure;  // "gap" or "relative gap"
  std::string text;
  bool is_telling = false;  // it was asked for, and has a bound or is in the measure of the tolerance
};
// None for an output that is proved to have no gap. The relative one comes first.
std::vector<GapRemark> remarks_on(const Output& output);

// Empty if it was not counted.
std::string how_often(const Finding& finding);

}  // namespace cldrift::report
