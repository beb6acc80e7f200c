#include "frontend/embedded/edits.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

#include "frontend/raw_tokens.h"

namespace cldrift::frontend::embedded {
namespace {

using llvm::StringRef;

std::string replaced(StringRef text, StringRef old, StringRef with) {
  return llvm::join(llvm::split(text, old), with);
}

std::optional<std::string> spelled(StringRef text, const Quoting& quoting, const Host& host) {
  if (quoting.is_ascii && !llvm::isASCII(text)) return std::nullopt;
  if (quoting.is_raw && !quoting.holds_lines && text.contains('\n')) return std::nullopt;
  std::string written;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    // Between triple quotes, only a run of quotes or one at either end could close the literal.
    const bool may_close = byte == quoting.quote &&
                           (!quoting.holds_lines || at == 0 || at + 1 == text.size() || text[at + 1] == byte);
    if (quoting.is_raw)
      written += byte;
    else if (byte == '\n' && !quoting.holds_lines)
      written += "\\n" + quoting.line_break;
    else if (byte == '\r')
      written += "\\r";
    else
      written += byte == '\\' || may_close ? std::string{'\\', byte} : std::string{byte};
  }
  const std::string& saved = host.file.text;
  const std::size_t end = saved.find_first_of("\r\n");
  if (end == std::string::npos || saved[end] == '\n') return written;
  return replaced(written, "\n", saved[end + 1] == '\n' ? "\r\n" : "\r");
}

// What stays the same at either end needs no edit.
Edit narrowed(StringRef old, Edit edit) {
  StringRef text = edit.text;
  for (; edit.begin < edit.end && text.starts_with(old.substr(edit.begin, 1)); ++edit.begin)
    text = text.drop_front();
  for (; edit.begin < edit.end && text.ends_with(old.substr(edit.end - 1, 1)); --edit.end)
    text = text.drop_back();
  return {edit.begin, edit.end, text.str()};
}

class Translator {
 public:
  explicit Translator(const Program& program) : program_(program), text_(program.source.text) {}

  std::vector<Edit> edits;

  // An edit over several literals is made line by line where it can be, so that all between them stays.
  bool add(const Edit& edit) {
    if (edit.begin == edit.end) return insert(edit.begin, edit.text);
    if (is_in_one_literal(edit)) return put(edit.begin, edit);
    if (const Edit less = narrowed(text_, edit); less != edit) return add(less);
    const StringRef old = text_.slice(edit.begin, edit.end);
    if (!old.contains('\n') || old.count('\n') != StringRef(edit.text).count('\n')) return merge(edit);
    const auto middle = static_cast<unsigned>(edit.begin + old.find('\n'));
    const auto [first, rest] = StringRef(edit.text).split('\n');
    return add({edit.begin, middle, first.str()}) && add({middle + 1, edit.end, rest.str()});
  }

 private:
  bool is_own(std::size_t at) const { return at < text_.size() && program_.origins[at].literal; }

  // The literals become one. That they can, and that no comment stood between them, shows in the result.
  bool merge(Edit edit) {
    while (edit.begin < edit.end && !is_own(edit.begin)) ++edit.begin;
    while (edit.begin < edit.end && !is_own(edit.end - 1)) --edit.end;
    return edit.begin < edit.end && program_.begin_in_host(edit.begin) < program_.end_in_host(edit.end) &&
           put(edit.begin, edit);
  }

  bool is_in_one_literal(const Edit& edit) const {
    for (unsigned at = edit.begin; at < edit.end; ++at)
      if (!is_own(at) || program_.origins[at].literal != program_.origins[edit.begin].literal) return false;
    return true;
  }

  // New text joins what stands before it on its line, or else what follows. Where the host has no end of a
  // line before it, a directive needs one.
  bool insert(unsigned at, std::string text) {
    if (text.empty()) return true;
    unsigned next = at;
    while (next < text_.size() && !is_own(next)) ++next;
    unsigned previous = at;
    while (previous > 0 && !is_own(previous - 1)) --previous;
    const bool is_within_line = previous > 0 && text_[previous - 1] != '\n';
    if (is_within_line && previous != at && StringRef(text).contains('\n')) text.insert(0, "\n");
    if (previous > 0 && ((is_within_line && previous == at) || next == text_.size()))
      return write(previous - 1, {program_.end_in_host(previous), program_.end_in_host(previous), text});
    return is_own(next) && write(next, {program_.begin_in_host(next), program_.begin_in_host(next), text});
  }

  bool put(unsigned within, const Edit& edit) {
    return write(within, {program_.begin_in_host(edit.begin), program_.end_in_host(edit.end), edit.text});
  }

  bool write(unsigned within, const Edit& edit) {
    const std::optional<Quoting>& quoting = program_.quotings.at(program_.origins[within].literal.value());
    const std::optional<std::string> text =
        quoting ? spelled(edit.text, *quoting, *program_.host) : std::nullopt;
    if (text) edits.push_back({edit.begin, edit.end, *text});
    return text.has_value();
  }

  const Program& program_;
  StringRef text_;
};

// The tokens as a compiler takes them, and the words of the comments.
std::vector<std::string> meaning_of(const std::string& text) {
  const std::string whole = replaced(replaced(text, "\r\n", "\n"), "\\\n", "");
  std::vector<std::string> meaning;
  for (const RawToken& token : raw_tokens(whole)) {
    std::string spelling(token.text);
    if (token.kind == RawToken::Kind::comment) std::erase_if(spelling, llvm::isSpace);
    meaning.push_back(std::string(token.directive) + (token.starts_directive ? "\n" : " ") + spelling);
  }
  return meaning;
}

// Its tokens, with each run of literals as one.
std::vector<std::string_view> code_of(const ir::SourceFile& host) {
  std::vector<std::string_view> code;
  const Tokens tokens = tokens_of(host.text, language_of(host.path).value());
  for (std::size_t at = 0; at < tokens.code.size(); ++at)
    if (!tokens[at].literal || !tokens[at - 1].literal)
      code.push_back(tokens[at].literal ? "" : tokens[at].text);
  for (const Token& comment : tokens.comments) code.push_back(comment.text);
  return code;
}

}  // namespace

std::string applied(std::string_view text, const std::vector<Edit>& edits) {
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    result.append(text.substr(copied, edit.begin - copied)).append(edit.text);
    copied = edit.end;
  }
  return result.append(text.substr(copied));
}

std::optional<std::vector<Edit>> in_host(const Program& program, const std::vector<Edit>& edits) {
  Translator translator(program);
  if (!std::ranges::all_of(edits, [&](const Edit& edit) { return translator.add(edit); }))
    return std::nullopt;
  std::ranges::stable_sort(translator.edits, {}, &Edit::begin);
  const ir::SourceFile& before = program.host->file;
  const ir::SourceFile after{before.path, applied(before.text, translator.edits)};
  const auto is_edited = [&](const std::shared_ptr<const Program>& found) {
    return found->source.path == program.source.path && found->use == program.use &&
           meaning_of(found->source.text) == meaning_of(applied(program.source.text, edits));
  };
  if (code_of(before) != code_of(after) || std::ranges::none_of(programs_in(after), is_edited))
    return std::nullopt;
  return std::move(translator.edits);
}

}  // namespace cldrift::frontend::embedded
