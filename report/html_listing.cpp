#include "report/html_listing.h"

#include <algorithm>
#include <set>

namespace cldrift::report {
namespace {

constexpr unsigned context = 2;
constexpr std::size_t max_causes_shown = 8;
constexpr std::size_t max_edits_shown = 12;

// Lines end as Clang ends them.
std::map<unsigned, std::string> lines_of(std::string_view text) {
  std::map<unsigned, std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_hint(lines.end(), lines.size() + 1, text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

// The operator or the name at a column.
std::size_t token_end(const std::string& text, std::size_t at) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  if (at >= text.size() || !is_word(text[at])) return at + 1;
  return std::find_if_not(text.begin() + static_cast<std::ptrdiff_t>(at), text.end(), is_word) - text.begin();
}

Markup row(const char* kind, const std::string& number, const Markup& text) {
  return html(R"(<div class="{}"><span class="no">{}</span><code>{}</code></div>)", kind, number, text);
}

}  // namespace

std::string anchor_of(std::size_t finding) { return fmt::format("f{}", finding); }

void Listings::note(const Place& place) {
  if (place.line != 0 && !place.source_line.empty())
    sources_[place.file].lines.try_emplace(place.line, place.source_line);
}

Listings::Listings(const Report& report, const HtmlStyle& style) {
  std::size_t number = 0;
  for (const File& file : report.files) {
    for (const Kernel& kernel : file.kernels) {
      for (const Finding& finding : kernel.findings) {
        note(finding.place);
        sources_[finding.place.file].marks.insert(
            {finding.place.line, {&finding.place, true, &finding, ++number}});
        for (const Cause& cause : finding.causes) {
          note(cause.place);
          sources_[cause.place.file].marks.insert(
              {cause.place.line, {&cause.place, false, &finding, number}});
        }
        for (const Fix& fix : finding.fixes) note(fix.place);
      }
    }
  }
  number = 0;
  for (auto& [path, source] : sources_) {
    source.number = ++number;
    const std::optional<std::string> text = style.read_source ? style.read_source(path) : std::nullopt;
    std::map<unsigned, std::string> lines = lines_of(text.value_or(""));
    source.is_whole = !source.lines.empty() && std::ranges::includes(lines, source.lines);
    if (source.is_whole) source.lines = std::move(lines);
  }
}

Markup Listings::link(const Place& place) const {
  const Markup text = html("{}:{}:{}", place.file, place.line, place.column);
  const auto source = sources_.find(place.file);
  if (source == sources_.end() || !source->second.lines.contains(place.line))
    return html(R"(<span class="place">{}</span>)", text);
  return html(R"(<a class="place" href="#s{}-{}">{}</a>)", source->second.number, place.line, text);
}

Markup Listings::marked(const std::string& text, const Marks& marks, unsigned line) {
  constexpr std::array<const char*, 4> classes{"", "site", "cause", "site cause"};
  std::vector<std::uint8_t> kinds(text.size());
  for (auto [entry, last] = marks.equal_range(line); entry != last; ++entry) {
    const auto& [place, is_site, finding, number] = entry->second;
    const std::size_t point = std::max(place->column, 1U) - 1;
    const bool is_wide = is_site && place->first_column != 0 && place->end_column > place->first_column;
    const std::size_t end = is_wide ? place->end_column - 1 : token_end(text, point);
    for (std::size_t at = is_wide ? place->first_column - 1 : point; at < std::min(end, text.size()); ++at)
      kinds[at] |= is_site ? 1 : 2;
  }
  Markup line_markup;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    while (end < text.size() && kinds[end] == kinds[begin]) ++end;
    const std::string_view part = std::string_view(text).substr(begin, end - begin);
    line_markup += kinds[begin] == 0 ? escaped(part)
                                     : html(R"(<mark class="{}">{}</mark>)", classes[kinds[begin]], part);
  }
  return line_markup;
}

Markup Listings::excerpt(const Finding& finding) const {
  std::vector<std::pair<std::string, Marks>> files{
      {finding.place.file, {{finding.place.line, {&finding.place, true}}}}};
  for (const Cause& cause :
       std::span(finding.causes).first(std::min(finding.causes.size(), max_causes_shown))) {
    auto file = std::ranges::find(files, cause.place.file, [](const auto& entry) { return entry.first; });
    if (file == files.end()) file = files.insert(file, {cause.place.file, {}});
    file->second.insert({cause.place.line, {&cause.place, false}});
  }
  Markup rows;
  for (const auto& [path, marks] : files) {
    const Source& source = sources_.at(path);
    std::set<unsigned> shown;
    for (const auto& [line, mark] : marks) {
      const unsigned around = mark.is_site ? context : 0;
      for (unsigned near = line - std::min(line, around); near <= line + around; ++near)
        if (source.lines.contains(near)) shown.insert(near);
    }
    if (files.size() > 1) rows += row("path", "", escaped(path));
    for (const unsigned line : shown) {
      if (line != *shown.begin() && !shown.contains(line - 1)) rows += row("skip", "⋮", {});
      rows += row("line", std::to_string(line), marked(source.lines.at(line), marks, line));
    }
  }
  return html(R"(<div class="code">{}</div>)", rows);
}

Markup Listings::preview(const Fix& fix) const {
  std::map<std::pair<std::string, unsigned>, std::vector<const Edit*>> by_line;
  for (const Edit& edit : fix.edits) by_line[{edit.file, edit.line}].push_back(&edit);
  if (fix.edits.empty() || fix.edits.size() > max_edits_shown) return {};
  Markup rows;
  for (auto& [where, edits] : by_line) {
    const auto source = sources_.find(where.first);
    const auto spans_lines = [](const Edit* edit) { return edit->end_line != edit->line; };
    // A part of a fix would pass for all of it.
    if (source == sources_.end() || !source->second.lines.contains(where.second) ||
        std::ranges::any_of(edits, spans_lines))
      return {};
    const std::string& before = source->second.lines.at(where.second);
    std::string after = before;
    std::ranges::sort(edits, std::greater(), &Edit::column);
    for (const Edit* edit : edits)
      after.replace(std::min<std::size_t>(edit->column - 1, after.size()), edit->end_column - edit->column,
                    edit->text);
    const bool is_insertion = after.ends_with("\n" + before);
    if (is_insertion) after.resize(after.size() - before.size());
    if (!is_insertion) rows += row("removed", fmt::format("{} −", where.second), escaped(before));
    for (const auto& [number, line] : lines_of(after))
      rows += row("added", fmt::format("{} +", where.second + number - 1), escaped(line));
  }
  return html(R"(<div class="code">{}</div>)", rows);
}

Markup Listings::whole() const {
  Markup all;
  for (const auto& [path, source] : sources_) {
    Markup rows;
    for (const auto& [line, text] : source.lines) {
      Markup tags;
      for (auto [entry, last] = source.marks.equal_range(line); entry != last; ++entry)
        if (const Mark& mark = entry->second; mark.is_site)
          tags += html(R"(<a class="tag {}" href="#{}">{}</a>)", name_of(mark.finding->severity),
                       anchor_of(mark.number), name_of(mark.finding->check));
      rows += html(R"(<div id="s{}-{}"><span class="no">{}</span><code>{}</code>{}</div>)", source.number,
                   line, line, marked(text, source.marks, line), tags);
    }
    all += html(
        R"(<details class="source"><summary>{}{}</summary><div class="code">{}</div></details>)", path,
        source.is_whole ? "" : " (only the lines in the report: the file is missing or has changed)", rows);
  }
  return all;
}

}  // namespace cldrift::report
