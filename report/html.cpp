#include "report/html.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "report/conditional.h"
#include "report/html_listing.h"
#include "report/html_page.h"
#include "report/html_witness.h"
#include "report/missing.h"
#include "report/pages.h"
#include "report/summary.h"
#include "report/what_if.h"

namespace cldrift::report {
namespace {

constexpr std::array severities{Severity::high, Severity::medium, Severity::low};

std::size_t count_of(const Kernel& kernel, Severity severity) {
  return std::ranges::count_if(kernel.findings, [&](const Finding& finding) {
    return finding.severity == severity && !finding.silenced;
  });
}

bool is_undecided(const Kernel& kernel) {
  return kernel.control == Control::undecided || kernel.results == Results::undecided;
}

Markup verdict(std::string_view name) { return html(R"(<span class="verdict {0}">{0}</span>)", name); }

Markup results_of(const Kernel& kernel) {
  Markup cell = verdict(name_of(kernel.results));
  if (const std::optional<Conditional>& waiting = kernel.conditional)
    cell += html(" <small>{} if {}</small>",
                 waiting->results != kernel.results ? name_of(waiting->results) : name_of(waiting->control),
                 in_words(waiting->conditions));
  return cell;
}

Markup folded(const std::string& summary, const Markup& body) {
  return body.empty() ? body : html("<details><summary>{}</summary>{}</details>", summary, body);
}

Markup list(const Markup& items) { return items.empty() ? items : html("<ul>{}</ul>", items); }

class Page {
 public:
  Page(const Report& report, const HtmlStyle& style)
      : report_(report), style_(style), listings_(report, style) {}

  std::string write() {
    for (const Lack& lack : lacks_of(report_.files))
      problems_ += html(R"(<p class="fails">The {} <code>{}</code> is missing in {}: {}</p>)",
                        name_of(lack.kind), lack.name, counted(lack.files.size(), "file"), lack.remedy());
    for (const File& file : report_.files) add_file(file);
    for (const Note& notice : report_.all_notices())
      problems_ += html("<p>{} {}</p>", listings_.link(notice.place), notice.message);
    if (rows_.empty()) rows_ = html(R"(<tr><td colspan="7">No kernel was checked.</td></tr>)");
    return page_of("cldrift report",
                   html(R"({}{}<main>{}
<div class="scroll"><table id="overview"><thead><tr><th>file</th><th>kernel</th><th>control flow</th><th>results</th>
<th>high</th><th>medium</th><th>low</th></tr></thead><tbody>{}</tbody></table></div>
{}{}{}</main>)",
                        header(), filters(), problems_, rows_, kernels_,
                        section("Sources", listings_.whole()), section("Checks", pages())),
                   "page.js");
  }

 private:
  static Markup section(const char* title, const Markup& body) {
    return body.empty() ? body : html("<h2>{}</h2>{}", title, body);
  }

  Markup header() const {
    std::string facts =
        fmt::format("{} in {}", counted(kernel_count_, "kernel"), counted(report_.files.size(), "file"));
    facts += fmt::format(" · {} proved identical · {} undecided", identical_, undecided_);
    if (report_.fails_gate()) facts += " · the gate fails";
    if (report_.shard) facts += fmt::format(" · shard {} of {}", report_.shard->index, report_.shard->count);
    return html("<header><h1>cldrift report</h1><p>{}</p></header>", facts);
  }

  Markup filters() {
    Markup boxes;
    for (const Severity severity : severities)
      boxes +=
          html(R"(<label><input type="checkbox" name="{0}"{1}><span class="tag {0}">{2} {0}</span></label>)",
               name_of(severity), severity >= style_.least ? " checked" : "", totals_[severity]);
    if (silenced_ > 0)
      boxes += html(R"(<label><input type="checkbox" name="silenced"{}>{} silenced</label>)",
                    style_.all ? " checked" : "", silenced_);
    Markup checks;
    for (const Check check : checks_) checks += html("<option>{}</option>", name_of(check));
    return html(R"(<form id="filters" autocomplete="off">{}
<select name="check" aria-label="Check"><option value="">every check</option>{}</select>
<select name="file" aria-label="File"><option value="">every file</option>{}</select>
<input type="search" name="words" placeholder="kernel or text" aria-label="Search">
<label><input type="checkbox" name="quiet"{}>all kernels</label><output id="shown"></output></form>)",
                boxes, checks, file_options_, kernel_count_ <= max_kernels_listed ? " checked" : "");
  }

  Markup pages() const {
    Markup all;
    for (const Check check : checks_)
      all += html(R"(<details><summary><b>{0}</b> {1}</summary><pre id="{0}">{2}</pre></details>)",
                  name_of(check), summary_of(check), explanation_of(check));
    return all;
  }

  void add_file(const File& file) {
    ++file_count_;
    if (!file.kernels.empty())
      file_options_ += html(R"(<option value="{}">{}</option>)", file_count_, label_of(file));
    std::string errors;
    for (const Error& error : file.errors)
      errors += error.rendered.empty() ? error.message + "\n" : error.rendered;
    if (!errors.empty())
      problems_ += html(
          R"(<details class="error"><summary>{} could not be checked in full: {}</summary><pre>{}</pre></details>)",
          label_of(file), file.errors[0].message, errors);
    for (const Kernel& kernel : file.kernels) add_kernel(file, kernel);
  }

  void add_kernel(const File& file, const Kernel& kernel) {
    ++kernel_count_;
    identical_ += kernel.results == Results::identical ? 1 : 0;
    undecided_ += is_undecided(kernel) ? 1 : 0;
    Markup counts;
    for (const Severity severity : severities) {
      const std::size_t count = count_of(kernel, severity);
      totals_[severity] += count;
      counts += count == 0 ? html("<td></td>")
                           : html(R"(<td><span class="tag {}">{}</span></td>)", name_of(severity), count);
    }
    rows_ +=
        html(R"(<tr id="r{0}"><td>{1}</td><td><a href="#k{0}">{2}</a></td><td>{3}</td><td>{4}</td>{5}</tr>)",
             kernel_count_, label_of(file), kernel.name, verdict(name_of(kernel.control)), results_of(kernel),
             counts);
    // The listings number findings in the report's order, and the page shows the gravest first.
    std::map<Severity, Markup> cards;
    for (const Finding& finding : kernel.findings) cards[finding.severity] += card(finding);
    kernels_ += html(
        R"(<section class="kernel" id="k{}" data-file="{}" data-name="{} {}"><h2>{} <small>{} · control flow {} · results {} · {}</small></h2>{}{}{}{}</section>)"
        "\n",
        kernel_count_, file_count_, label_of(file), kernel.name, kernel.name, listings_.link(kernel.place),
        verdict(name_of(kernel.control)), verdict(name_of(kernel.results)),
        file.build_options.empty() ? "no build options"
                                   : fmt::format("{}", fmt::join(file.build_options, " ")),
        cards[Severity::high], cards[Severity::medium], cards[Severity::low], remarks(kernel));
  }

  Markup item(const Place& place, const std::string& text) const {
    return html("<li>{} {}</li>", listings_.link(place), text);
  }

  Markup remarks(const Kernel& kernel) const {
    Markup said;
    for (const std::string& failure : kernel.failures) said += html(R"(<li class="fails">{}</li>)", failure);
    for (const std::string& hint : kernel.hints) said += html("<li>It is {}</li>", hint);
    for (const Output& output : kernel.outputs)
      for (const GapRemark& gap : remarks_on(output))
        if (gap.is_telling)
          said += html("<li>The {} in <code>{}</code> {}</li>", gap.measure, output.name, gap.text);
    for (const WhatIf& entry : kernel.what_if) {
      Markup details;
      for (const Note& note : details_of(entry, kernel)) details += item(note.place, note.message);
      said +=
          html("<li>With <code>{}</code>: {}{}</li>", entry.option, summary_of(entry, kernel), list(details));
    }
    Markup open;
    for (const Undecided& site : kernel.undecided)
      open += item(site.place, fmt::format("{} [{}]", site.message, name_of(site.reason)));
    Markup all = list(said);
    all += folded(counted(kernel.undecided.size(), "undecided site"), list(open));
    if (!kernel.assumes.empty())
      all += html(R"(<p class="aside">What is proved assumes {}.</p>)",
                  fmt::format("{}", fmt::join(kernel.assumes, ", ")));
    return all;
  }

  Markup notes(const Finding& finding) const {
    Markup items;
    for (const Note& note : finding.notes) items += item(note.place, note.message);
    for (const Cause& cause : finding.causes) {
      Markup calls;
      for (const Place& call : cause.calls) calls += html(", called at {}", listings_.link(call));
      items += html(R"(<li>{} {} <mark class="cause">{}</mark>{}</li>)", listings_.link(cause.place),
                    cause.message(), cause.freedom, calls);
    }
    if (const std::string seen = how_often(finding); !seen.empty()) items += html("<li>{}</li>", seen);
    return list(items);
  }

  Markup card(const Finding& finding) {
    checks_.insert(finding.check);
    silenced_ += finding.silenced ? 1 : 0;
    Markup fixes;
    for (const Fix& fix : finding.fixes)
      fixes += html(R"(<div class="fix {}"><p>{}</p>{}</div>)", name_of(fix.result), fix.heading(),
                    listings_.preview(fix));
    std::string status = finding.silenced ? fmt::format("silenced by {}", name_of(*finding.silenced)) : "";
    if (finding.fails_gate) status = "fails the gate";
    return html(
        R"(<article id="{0}" data-severity="{1}" data-check="{2}"{3}><h3><span class="tag {1}">{1}</span> {4} )"
        R"(<small><a href="#{2}">{2}</a> · {5} <b>{6}</b></small></h3><div class="columns"><div>{7}{8}{9}</div>)"
        R"(<div>{10}{11}{12}</div></div></article>)"
        "\n",
        anchor_of(++finding_count_), name_of(finding.severity), name_of(finding.check),
        finding.fails_gate ? " data-fails" : (finding.silenced ? " data-silenced" : ""), finding.message,
        listings_.link(finding.place), status, listings_.excerpt(finding), notes(finding), fixes,
        runs_table(finding.witness), finding.sweep ? plot(*finding.sweep) : Markup{},
        folded("all inputs", inputs_table(finding.witness)));
  }

  // In a larger audit, the kernels that have nothing to show are hidden at first.
  static constexpr std::size_t max_kernels_listed = 30;

  const Report& report_;
  const HtmlStyle& style_;
  Listings listings_;
  Markup problems_;
  Markup rows_;
  Markup kernels_;
  Markup file_options_;
  std::set<Check> checks_;
  std::map<Severity, std::size_t> totals_;
  std::size_t file_count_ = 0;
  std::size_t kernel_count_ = 0;
  std::size_t finding_count_ = 0;
  std::size_t identical_ = 0;
  std::size_t undecided_ = 0;
  std::size_t silenced_ = 0;
};

}  // namespace

std::string to_html(const Report& report, const HtmlStyle& style) { return Page(report, style).write(); }

}  // namespace cldrift::report
