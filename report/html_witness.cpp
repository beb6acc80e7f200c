#include "report/html_witness.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/summary.h"
#include "report/values.h"

namespace cldrift::report {
namespace {

constexpr std::size_t max_values = 12;
constexpr std::size_t max_differences = 4;
constexpr std::size_t max_choices = 6;

Markup pair_row(const std::string& title, const Markup& first, const Markup& second) {
  return html("<tr><th>{}</th><td{}>{}</td><td{}>{}</td></tr>", title,
              Markup{first.html != second.html ? R"( class="first")" : ""}, first,
              Markup{first.html != second.html ? R"( class="second")" : ""}, second);
}

Markup platform_of(const Run& run) {
  if (run.choices.empty()) return escaped("as written, correctly rounded");
  Markup lines;
  for (std::size_t i = 0; i < std::min(run.choices.size(), max_choices); ++i)
    lines += html("<div>{}</div>", run.choices[i]);
  if (run.choices.size() > max_choices)
    lines += html("<div>and {} more</div>", run.choices.size() - max_choices);
  return lines;
}

Markup launch_of(const Run& run) {
  const auto& [global, local, offset] = run.range;
  return escaped(fmt::format("{} in groups of {}{}", fmt::join(global, "×"), fmt::join(local, "×"),
                             offset.empty() ? "" : fmt::format(", from ({})", fmt::join(offset, ", "))));
}

// The numbers that the two runs leave different.
Markup output_rows(const Witness& witness) {
  Markup rows;
  for (const auto& output : witness.runs[0].outputs) {
    const std::string& name = output.first;
    const auto& others = witness.runs[1].outputs;
    const auto other = std::ranges::find(others, name, [](const auto& entry) { return entry.first; });
    const auto argument = std::ranges::find(witness.args, name, &Argument::name);
    if (other == others.end()) continue;
    const Argument variable{name};
    const Argument& typed = argument != witness.args.end() ? *argument : variable;
    const std::vector<std::string> first = values_of(output.second, typed.scalar);
    const std::vector<std::string> second = values_of(other->second, typed.scalar);
    std::size_t differences = 0;
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i)
      if (first[i] != second[i] && ++differences <= max_differences)
        rows += pair_row(name_of_value(typed, i), escaped(first[i]), escaped(second[i]));
    if (differences > max_differences)
      rows += html(R"(<tr><th>{}</th><td colspan="2">and {}</td></tr>)", name,
                   counted(differences - max_differences, "more difference"));
  }
  return rows;
}

std::string contents_of(const Argument& argument) {
  if (argument.role == ir::Role::local_buffer) return counted(argument.size, "byte") + " of local memory";
  std::vector<std::string> values = values_of(argument.bytes, argument.scalar);
  const std::size_t count = values.size();
  values.resize(std::min(count, max_values));
  std::string text = fmt::format("{}", fmt::join(values, ", "));
  if (count > max_values) return fmt::format("{}, and {} more", text, count - max_values);
  if (argument.size > argument.bytes.size()) text += count == 0 ? "all zero" : ", then zeros";
  return text;
}

// The shortest text that tells it from its neighbours, in float if it is one.
std::string number(double value) {
  const auto narrow = static_cast<float>(value);
  return narrow == value ? fmt::format("{}", narrow) : fmt::format("{}", value);
}

// Maps a range of finite values to one of pixels.
struct Axis {
  double from;
  double to;
  double low = INFINITY;
  double high = -INFINITY;

  void cover(const std::vector<double>& values) {
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  double operator()(double value) const {
    const auto share = static_cast<double>((ir::Real{value} - low) / (ir::Real{high} - low));
    return from + (to - from) * (high > low ? share : 0.5);
  }
};

class Plot {
 public:
  explicit Plot(const Sweep& sweep)
      : sweep_(sweep), count_(std::min({sweep.at.size(), sweep.values[0].size(), sweep.values[1].size()})) {
    x_.cover(sweep.at);
    const auto is_off_scale = [](double value) { return !std::isfinite(value); };
    for (const std::vector<double>& values : sweep.values) {
      y_.cover(values);
      has_strip_ |= std::ranges::any_of(values, is_off_scale);
    }
    if (has_strip_) y_.to = strip + 26;
  }

  Markup draw() const {
    if (count_ < 2 || x_.high <= x_.low) return {};
    Markup svg = bands();
    svg += axes();
    svg += series(1);
    svg += series(0);
    return html(
        R"(<figure><svg viewBox="0 0 {0} {1}" role="img" aria-label="Both runs as {2} moves">{3}</svg>)"
        R"(<figcaption>The value at the site as <code>{2}</code> moves: <span class="first">● first run</span>, )"
        R"(<span class="second">○ second run</span>. Shaded where they differ.</figcaption></figure>)",
        width, height, sweep_.input, svg);
  }

 private:
  static constexpr double width = 480;
  static constexpr double height = 190;
  static constexpr double left = 112;
  static constexpr double bottom = 156;
  static constexpr double strip = 16;  // the row for what is no finite number

  double y_of(double value) const { return std::isfinite(value) ? y_(value) : strip; }
  bool is_drawn(std::size_t i) const { return std::isfinite(sweep_.at[i]); }

  Markup bands() const {
    Markup marks;
    const double step = (x_.to - x_.from) / static_cast<double>(count_ - 1);
    for (std::size_t i = 0; i < count_; ++i) {
      const double a = sweep_.values[0][i];
      const double b = sweep_.values[1][i];
      if (is_drawn(i) && a != b && !(std::isnan(a) && std::isnan(b)))
        marks += html(R"(<rect class="band" x="{:.1f}" y="6" width="{:.1f}" height="{}"/>)",
                      x_(sweep_.at[i]) - std::min(step, 20.0) / 2, std::min(step, 20.0), bottom - 6);
    }
    return marks;
  }

  static Markup level(double y, const std::string& label) {
    return html(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5}</text>)",
        left, y, width - 4, left - 6, y + 4, label);
  }

  Markup axes() const {
    Markup marks = html(R"(<path class="axis" d="M{} 6V{}H{}"/>)", left, bottom, width - 4);
    if (has_strip_) marks += level(strip, "NaN, Inf or none");
    // A double's digits would not fit the margin, and the marks carry them.
    const auto label = [](double value) {
      return number(value).size() <= 15 ? number(value) : fmt::format("{:.9g}", value);
    };
    if (y_.low <= y_.high) marks += level(y_(y_.low), label(y_.low));
    if (y_.low < y_.high) marks += level(y_(y_.high), label(y_.high));
    if (y_.low < 0 && y_.high > 0 && y_(0) < y_.from - 14 && y_(0) > y_.to + 14) marks += level(y_(0), "0");
    marks += html(R"(<text x="{}" y="{}">{}</text>)", left, bottom + 15, number(x_.low));
    marks +=
        html(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)", width - 4, bottom + 15, number(x_.high));
    marks += html(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (left + width) / 2, bottom + 29,
                  sweep_.input);
    return marks;
  }

  Markup series(std::size_t run) const {
    const std::vector<double>& values = sweep_.values.at(run);
    std::string line;
    Markup dots;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!is_drawn(i)) continue;
      const bool continues = !line.empty() && std::isfinite(values[i - 1]);
      if (std::isfinite(values[i]))
        line += fmt::format("{}{:.1f} {:.1f}", continues ? 'L' : 'M', x_(sweep_.at[i]), y_(values[i]));
      dots +=
          html(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{} at {}</title></circle>)", x_(sweep_.at[i]),
               y_of(values[i]), run == 0 ? 2.2 : 4.0, number(values[i]), number(sweep_.at[i]));
    }
    return html(R"(<g class="{}"><path d="{}"/>{}</g>)", run == 0 ? "first" : "second", line, dots);
  }

  const Sweep& sweep_;
  std::size_t count_;
  Axis x_{left + 12, width - 16};
  Axis y_{bottom - 12, strip};
  bool has_strip_ = false;
};

}  // namespace

Markup runs_table(const Witness& witness) {
  if (witness.runs.size() != 2) return {};
  const Run& first = witness.runs[0];
  const Run& second = witness.runs[1];
  Markup rows = pair_row("platform", platform_of(first), platform_of(second));
  rows += pair_row("at the site", escaped(first.observed), escaped(second.observed));
  rows += output_rows(witness);
  rows += pair_row("work-items", launch_of(first), launch_of(second));
  rows += pair_row("ends", escaped(first.ends), escaped(second.ends));
  return html(R"(<table class="runs"><tr><th></th><th class="first">first run</th>)"
              R"(<th class="second">second run</th></tr>{}</table>)",
              rows);
}

Markup inputs_table(const Witness& witness) {
  Markup rows;
  for (const Argument& argument : witness.args)
    rows += html("<tr><th>{}</th><td>{}</td><td>{}</td></tr>", argument.name, argument.scalar,
                 contents_of(argument));
  return html(R"(<table class="inputs">{}</table>)", rows);
}

Markup plot(const Sweep& sweep) { return Plot(sweep).draw(); }

}  // namespace cldrift::report
