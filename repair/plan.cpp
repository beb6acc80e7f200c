#include "repair/plan.h"

#include <algorithm>
#include <set>
#include <span>

#include <fmt/format.h>

#include "repair/math_block.h"

namespace cldrift::repair {
namespace {

constexpr std::size_t max_lines_named = 3;

bool has(const Words& words, const std::string& word) { return std::ranges::count(words, word) != 0; }

bool is_in_name(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

// The start of the line after the one that holds `offset`, or npos.
std::size_t next_line(std::string_view text, std::size_t offset) {
  const std::size_t end = text.find_first_of("\r\n", offset);
  if (end == std::string_view::npos) return end;
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

// An editor keeps the cursor and its marks in place if an edit spans only what changes.
report::Edit edit_of(const ir::SourceFile& file, const Stretch& old, std::string_view text) {
  const auto splits = [&](unsigned at) { return (file.text[at] & 0xc0) == 0x80 || file.text[at] == '\n'; };
  const auto is_word = [&](unsigned at) {
    return std::isalnum(static_cast<unsigned char>(file.text[at])) != 0;
  };
  const auto is_boundary = [&](unsigned at) { return !splits(at) && !(is_word(at - 1) && is_word(at)); };
  unsigned common = 0;
  for (unsigned i = 1; i <= std::min<std::size_t>(old.end - old.begin, text.size()) &&
                       file.text[old.begin + i - 1] == text[i - 1];
       ++i)
    if (is_boundary(old.begin + i)) common = i;
  const report::Place first = place_at(file, old.begin + common);
  const report::Place last = place_at(file, old.end);
  return {file.path, first.line, first.column, last.line, last.column, std::string(text.substr(common))};
}

std::string lines_named(const std::set<unsigned>& lines) {
  if (lines.size() > max_lines_named)
    return fmt::format(" (line {} and {} more)", *lines.begin(), lines.size() - 1);
  return fmt::format(" (line {})", fmt::join(lines, ", line "));
}

bool rewrite_one_text(const Step& a, const Step& b) {
  const bool nests = a.rewrite->depth != b.rewrite->depth && a.message != b.message &&
                     b.rewrite->text.begin != b.rewrite->text.end;
  return a.rewrite->text == b.rewrite->text && !nests;
}

}  // namespace

bool Plan::add(const std::vector<Step>& more) {
  const std::size_t before = steps.size();
  for (const Step& step : more) {
    const auto clashes = [&](const Step& held) {
      if (!held.rewrite || !step.rewrite)
        return !held.rewrite && !step.rewrite && held.add_options == step.add_options &&
               held.drop_options == step.drop_options;
      return rewrite_one_text(held, step) && (!held.sections.empty() || step.sections.empty());
    };
    if (std::ranges::none_of(steps, clashes)) steps.push_back(step);
  }
  return steps.size() > before;
}

std::vector<const Step*> Plan::edits() const {
  std::vector<const Step*> standing;
  for (const Step& step : steps) {
    const auto displaces = [&](const Step& other) {
      return !other.sections.empty() && rewrite_one_text(step, other);
    };
    if (step.rewrite && (!step.sections.empty() || std::ranges::none_of(steps, displaces)))
      standing.push_back(&step);
  }
  return standing;
}

Words Plan::options_from(const Words& given) const {
  Words words = given;
  for (const Step& step : steps)
    for (const std::string& word : step.add_options)
      if (!has(words, word)) words.push_back(word);
  for (const Step& step : steps)
    for (const std::string& word : step.drop_options) std::erase(words, word);
  return words;
}

class Draft::Writer {
 public:
  using Rewrites = std::span<const Rewrite* const>;  // each before those inside it

  Writer(const ir::SourceFile& original, Draft& draft, const std::string& identity)
      : original_(original),
        draft_(draft),
        text_(draft.files.insert_or_assign(identity, ir::SourceFile{original.path}).first->second.text),
        pieces_(draft.pieces_[identity]) {}

  void write(unsigned begin, unsigned end, Rewrites rewrites, unsigned nesting) {
    for (std::size_t i = 0; i < rewrites.size(); ++i) {
      const Rewrite& rewrite = *rewrites[i];
      if (rewrite.text.begin < begin || rewrite.text.end > end) continue;
      keep(begin, rewrite.text.begin);
      const std::size_t start = text_.size();
      if (const auto* first = std::get_if<std::string>(&rewrite.parts.at(0));
          first != nullptr && start > 0 && is_in_name(text_.back()) && is_in_name((*first)[0]))
        text_ += ' ';  // as after `return`
      for (const Part& part : rewrite.parts) {
        if (const auto* kept = std::get_if<Stretch>(&part)) {
          write(kept->begin, kept->end, rewrites.subspan(i + 1), nesting + 1);
        } else {
          pieces_.push_back({static_cast<unsigned>(text_.size()), rewrite.anchor, false});
          text_ += std::get<std::string>(part);
        }
      }
      if (nesting == 0)
        draft_.edits.push_back(edit_of(original_, rewrite.text, std::string_view(text_).substr(start)));
      begin = rewrite.text.end;
    }
    keep(begin, end);
  }

 private:
  void keep(unsigned begin, unsigned end) {
    pieces_.push_back({static_cast<unsigned>(text_.size()), begin, true});
    text_.append(original_.text, begin, end - begin);
  }

  const ir::SourceFile& original_;
  Draft& draft_;
  std::string& text_;
  std::vector<Piece>& pieces_;
};

Draft::Draft(const Files& originals, const Plan& plan) {
  std::map<std::string, std::vector<const Step*>> by_file;
  for (const Step* step : plan.edits())
    if (originals.contains(step->rewrite->text.file)) by_file[step->rewrite->text.file].push_back(step);
  for (const auto& [identity, steps] : by_file) {
    const ir::SourceFile& original = originals.at(identity);
    const std::optional<Rewrite> block = math_block_for(steps, original.text);
    std::vector<const Rewrite*> rewrites;
    if (block) rewrites.push_back(&*block);
    for (const Step* step : steps) rewrites.push_back(&*step->rewrite);
    std::ranges::sort(rewrites, {}, [](const Rewrite* rewrite) {
      const Stretch& text = rewrite->text;
      return std::tuple(text.begin, text.begin != text.end, ~text.end, rewrite->depth);
    });
    Writer(original, *this, identity).write(0, static_cast<unsigned>(original.text.size()), rewrites, 0);
  }
}

Point Draft::origin(const Point& edited) const {
  const auto found = pieces_.find(edited.file);
  if (found == pieces_.end()) return edited;
  const Piece& piece = *std::prev(std::ranges::upper_bound(found->second, edited.offset, {}, &Piece::start));
  return {edited.file, piece.origin + (piece.is_kept ? edited.offset - piece.start : 0)};
}

unsigned offset_of(std::string_view text, unsigned line, unsigned column) {
  std::size_t start = 0;
  for (; line > 1 && start < text.size(); --line) start = std::min(next_line(text, start), text.size());
  return static_cast<unsigned>(std::min(start + column - 1, text.size()));
}

report::Place place_at(const ir::SourceFile& file, unsigned offset) {
  unsigned line = 1;
  std::size_t start = 0;
  for (std::size_t next = next_line(file.text, 0); next <= offset; next = next_line(file.text, next)) {
    start = next;
    ++line;
  }
  const auto column = static_cast<unsigned>(offset - start + 1);
  return {file.path, line,  column, file.text.substr(start, file.text.find_first_of("\r\n", start) - start),
          column,    column};
}

report::Fix describe(const Files& originals, const Words& options, const Plan& plan) {
  report::Fix fix{.edits = Draft(originals, plan).edits};
  std::vector<std::pair<std::string, std::set<unsigned>>> kinds;
  std::size_t rewrites = 0;
  for (const Step* edit : plan.edits()) {
    const Step& step = *edit;
    const report::Place place = place_at(originals.at(step.rewrite->text.file), step.rewrite->anchor);
    if (rewrites++ == 0) fix.place = place;
    const std::string message =
        place.file == fix.place.file ? step.message : fmt::format("{} in {}", step.message, place.file);
    auto kind = std::ranges::find(kinds, message, [](const auto& entry) { return entry.first; });
    if (kind == kinds.end()) kind = kinds.insert(kind, {message, {}});
    kind->second.insert(place.line);
  }
  Words phrases;
  phrases.reserve(kinds.size() + 1);
  for (const auto& [message, lines] : kinds)
    phrases.push_back(message + (rewrites > 1 ? lines_named(lines) : ""));
  const Words changed = plan.options_from(options);
  std::ranges::copy_if(changed, std::back_inserter(fix.add_options),
                       [&](const std::string& word) { return !has(options, word); });
  for (const std::string& word : options)
    if (!has(changed, word) && !has(fix.drop_options, word)) fix.drop_options.push_back(word);
  const std::string with = fmt::format("with {}", fmt::join(fix.add_options, " "));
  const std::string without = fmt::format("without {}", fmt::join(fix.drop_options, " "));
  if (!fix.add_options.empty())
    phrases.push_back(fmt::format("build {}{}", with, fix.drop_options.empty() ? "" : " and " + without));
  else if (!fix.drop_options.empty())
    phrases.push_back("build " + without);
  fix.message = fmt::format("{}", fmt::join(phrases, "; "));
  return fix;
}

}  // namespace cldrift::repair
