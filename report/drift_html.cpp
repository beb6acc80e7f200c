// A comparison as one page, with the gaps plotted by launch on a logarithmic scale.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/drift.h"
#include "report/html_page.h"

namespace cldrift::report {
namespace {

using Measure = double Gap::*;
using Points = std::map<std::uint64_t, Gap>;

constexpr double width = 900;
constexpr double height = 360;
constexpr double left = 60;
constexpr double top = 30;  // infinite gaps lie above it
constexpr double bottom = height - 40;
constexpr int max_grid_lines = 12;

// The golden angle keeps neighbours apart.
Markup colour_of(std::size_t index) { return html("color: hsl({} 65% 48%)", (215 + index * 137) % 360); }

class Plot {
 public:
  Plot(const Drift& drift, Measure measure) : drift_(drift), measure_(measure) {
    double least = std::numeric_limits<double>::max();
    double most = 0;
    for (const Curve& curve : drift.curves)
      for (const Points* points : {&curve.points, &curve.noise})
        for (const auto& [launch, gap] : *points)
          if (const double value = gap.*measure; value > 0 && std::isfinite(value)) {
            least = std::min(least, value);
            most = std::max(most, value);
          }
    if (most == 0) return;
    low_ = static_cast<int>(std::floor(std::log10(least)));
    high_ = static_cast<int>(std::floor(std::log10(most))) + 1;
  }

  Markup draw(std::string_view name) const {
    Markup shapes = axes();
    for (const auto& [label, moment] :
         {std::pair("first beyond the tolerance", &drift_.first_beyond_tolerance),
          std::pair("the launches part", &drift_.parting)})
      if (*moment)
        shapes += html(R"(<path class="moment" d="M{0:.1f} {1}V{2}"><title>{3}</title></path>)",
                       x((*moment)->launch), top / 2, bottom, label);
    for (std::size_t i = 0; i < drift_.curves.size(); ++i)
      shapes += html(R"(<g data-curve="{}" style="{}"><title>{}</title>{}{}</g>)", i, colour_of(i),
                     drift_.curves[i].buffer, line(drift_.curves[i].points, "gap"),
                     line(drift_.curves[i].noise, "noise"));
    return html(
        R"(<figure id="{0}"><svg role="img" aria-label="The {0} gap by launch" viewBox="0 0 {1} {2}">{3}</svg><figcaption>The {0} gap by )"
        R"(launch. A gap of 0 is not drawn, and a dotted line is the gap between two runs on one platform.{4}</figcaption></figure>)",
        name, width, height, shapes,
        drift_.unmeasured > 0 ? " Where the run was sampled, a line only joins the samples." : "");
  }

 private:
  double x(std::uint64_t launch) const {
    return left + (width - left - 30) * static_cast<double>(launch) /
                      static_cast<double>(std::max<std::uint64_t>(drift_.launches, 1));
  }
  double y(double exponent) const {
    return std::isinf(exponent) ? top / 2 : bottom - (bottom - top) * (exponent - low_) / (high_ - low_);
  }

  Markup axes() const {
    Markup all = html(
        R"(<path class="axis" d="M{0} {1}V{2}H{3}"/><text x="{4}" y="{5}" text-anchor="middle">launch</text>)"
        R"(<text x="{6}" y="{7}" text-anchor="end">inf</text>)",
        left, top / 2, bottom, width - 30, width / 2, height - 4, left - 6, top / 2 + 2);
    for (int exponent = low_; exponent <= high_; exponent += (high_ - low_) / max_grid_lines + 1)
      all += html(
          R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="decade" x="{3}" y="{1:.1f}" dy="4" text-anchor="end">1e{4}</text>)",
          left, y(exponent), width - 30, left - 6, exponent);
    const auto decade = static_cast<std::uint64_t>(
        std::pow(10, std::floor(std::log10(std::max(drift_.launches / 2.0, 1.0)))));
    const std::uint64_t tick = drift_.launches / decade > 10 ? 2 * decade : decade;
    for (std::uint64_t launch = 0; launch <= drift_.launches; launch += tick)
      all +=
          html(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(launch), bottom + 16, launch);
    return all;
  }

  // Each stroke starts with a dot, so that one point alone shows too.
  Markup line(const Points& points, std::string_view kind) const {
    std::string path;
    bool is_drawing = false;
    for (const auto& [launch, gap] : points) {
      if (gap.*measure_ > 0)
        path += fmt::format("{}{:.1f} {:.1f}{}", is_drawing ? 'L' : 'M', x(launch),
                            y(std::log10(gap.*measure_)), is_drawing ? "" : "h0");
      if (gap.*measure_ > 0 || gap.measured == Gap::Measured::whole) is_drawing = gap.*measure_ > 0;
    }
    return path.empty() ? Markup{} : html(R"(<path class="{}" d="{}"/>)", kind, path);
  }

  const Drift& drift_;
  Measure measure_;
  int low_ = -1;  // powers of ten
  int high_ = 0;
};

Markup table(const Drift& drift) {
  const std::vector<std::vector<std::string>> rows = table_of(drift);
  Markup head;
  for (const std::string& cell : rows[0]) head += html("<th>{}</th>", cell);
  Markup body;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    Markup cells = html(R"(<th><label style="{}"><input type="checkbox" value="{}" checked>{}</label></th>)",
                        colour_of(i - 1), i - 1, rows[i][0]);
    for (const std::string& cell : std::span(rows[i]).subspan(1)) cells += html("<td>{}</td>", cell);
    body += html("<tr>{}</tr>\n", cells);
  }
  return html(
      R"(<div class="scroll"><table id="results"><caption>{}</caption><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
      caption_of(drift), head, body);
}

Markup plots(const Drift& drift) {
  if (drift.curves.empty()) return {};
  const auto choice = [](std::string_view name, bool is_chosen) {
    return html(R"(<label><input type="radio" name="measure" value="{0}"{1}>{0}</label> )", name,
                is_chosen ? " checked" : "");
  };
  return html(
      R"(<h2>The gaps</h2><p>{}{}<button id="none">hide all</button> <button id="all">show all</button></p>{}{}{})",
      choice("absolute", !drift.leads_with_relative), choice("relative", drift.leads_with_relative),
      Plot(drift, &Gap::absolute).draw("absolute"), Plot(drift, &Gap::relative).draw("relative"),
      table(drift));
}

Markup blame(const Drift& drift) {
  if (drift.blame_meaning.empty()) return {};
  Markup all = html(R"(<h2>Blame</h2><p id="blame">{}</p>)", drift.blame_meaning);
  for (const BlamedLines& lines : drift.lines)
    for (const auto& [place, message] : notes_of(lines))
      all += html(R"(<p><span class="place">{}:{}</span> {}</p><pre>{}</pre>)", place.file, place.line,
                  message, place.source_line);
  for (const std::string& command : drift.commands)
    all += html(R"(<p>To pin them, run</p><pre class="command">{}</pre>)", command);
  return all;
}

}  // namespace

std::string to_html(const Drift& drift) {
  Markup items;
  for (const std::string& error : drift.errors) items += html(R"(<li class="fails">{}</li>)", error);
  for (const std::string& finding : findings_of(drift)) items += html("<li>{}</li>", finding);
  const bool has_failed = drift.verdict == Drift::Verdict::beyond_tolerance;
  return page_of(
      "cldrift compare",
      html(
          R"(<header><h1>cldrift compare</h1><b class="{}">{}</b></header><main class="drift"><ul>{}</ul>{}{}</main>)",
          has_failed ? "fails" : name_of(drift.verdict), verdict_of(drift), items, plots(drift),
          blame(drift)),
      "drift.js");
}

}  // namespace cldrift::report
