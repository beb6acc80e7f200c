#include "driver/project/survey/host_options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "frontend/names.h"

namespace cldrift::driver {
namespace {

namespace embedded = frontend::embedded;
using embedded::is_one_of;
using embedded::Language;
using llvm::StringRef;
using Groups = llvm::SmallVector<StringRef, 6>;

void each_match(const llvm::Regex& pattern, StringRef text, const std::function<void(const Groups&)>& visit) {
  for (Groups groups; !text.empty() && pattern.match(text, &groups);) {
    visit(groups);
    text = text.drop_front(std::max<std::size_t>(groups[0].end() - text.begin(), 1));
  }
}

bool is_number(StringRef text) {
  static const llvm::Regex number(
      R"(^\(?-?(0[xX][0-9a-fA-F]+|[0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?[fFuUlL]*\)?$)");
  return number.match(text);
}

// By default, printf and streams give six digits.
bool is_rounded_in_print(StringRef number) {
  constexpr std::ptrdiff_t digits = 6;
  return number.contains('.') && is_number(number) &&
         (number.contains_insensitive('e') || llvm::count_if(number, llvm::isDigit) > digits);
}

void set(Constants& constants, const std::string& name, const std::optional<std::string>& value) {
  if (const auto [entry, is_new] = constants.try_emplace(name, value); !is_new && entry->second != value)
    entry->second.reset();
}

// The tokens from here up to one of these, or to a bracket that was open before.
std::size_t end_of(const embedded::Tokens& tokens, std::size_t first,
                   std::initializer_list<std::string_view> ends) {
  std::size_t at = first;
  while (at < tokens.code.size() && tokens[at].text != ";" &&
         (tokens.opening(at) != tokens.opening(first) ||
          !(is_one_of(tokens[at].text, ends) || is_one_of(tokens[at].text, {")", "]", "}"}))))
    ++at;
  return at;
}

std::string text_of(const embedded::Tokens& tokens, std::size_t first, std::size_t end) {
  std::string text;
  for (std::size_t at = first; at < end; ++at) text += tokens[at].text;
  return text;
}

class HostReader {
 public:
  HostReader(const ir::SourceFile& host, Language language, const Constants& elsewhere)
      : host_(host),
        language_(language),
        tokens_(embedded::tokens_of(host.text, language)),
        elsewhere_(elsewhere) {
    add_constants(host, language, own_);
  }

  std::vector<Offer> read() {
    static const llvm::Regex flag(
        R"((^|[[:space:]"'])(-D ?([A-Za-z_][A-Za-z_0-9]*)(=([^[:space:]]*))?|-cl-[-=.A-Za-z0-9]+))");
    static const llvm::Regex line(
        "(^|[[:space:]])(#[[:blank:]]*define[[:blank:]]+([A-Za-z_][A-Za-z_0-9]*)"
        "([[:blank:](]([^\r\n]*)))");
    for (const embedded::String& string : embedded::strings_in(tokens_, language_)) {
      each_match(flag, string.text, [&](const Groups& groups) { add(string, groups); });
      if (frontend::kernel_heads_in(string.text).empty())
        each_match(line, string.text, [&](const Groups& groups) { add(string, groups); });
    }
    return std::move(offers_);
  }

 private:
  // `groups` are the lead, the whole option, the name, its sign with the value, and the value.
  void add(const embedded::String& string, Groups groups) {
    const StringRef parameters =
        groups[4].starts_with("(") ? groups[4].take_front(groups[4].find(')') + 1) : "";
    if (!parameters.empty()) groups[5] = groups[4].substr(parameters.size());
    Offer offer{groups[groups[3].empty() ? 2 : 3].str(), groups[5].trim().str(), "", host_.path,
                line_of(string, groups[2].data() - string.text.data())};
    offer.parameters = parameters;
    offer.is_directive = groups[2].starts_with("#");
    if (offer.is_directive &&
        (groups[5].contains("//") || groups[5].contains("/*") || groups[5].ends_with("\\")))
      return;
    const bool ends_string = groups[2].end() == StringRef(string.text).end();
    if (ends_string && (is_one_of(tokens_[string.end].text, {"+", "<<"}) || tokens_[string.end].is_word)) {
      if (groups[4].empty()) return;  // the name goes on
      if (groups[5].empty())
        take_operand(string.end + (tokens_[string.end].is_word ? 0 : 1), offer);
      else
        offer.value.reset();
    } else if (groups[5].find_first_of("%{$") != StringRef::npos) {
      take_field(string, groups[5].trim(), offer);
    } else if (groups[5].empty() && groups[4] == "=") {
      offer.value.reset();
    }
    offers_.push_back(std::move(offer));
  }

  unsigned line_of(const embedded::String& string, std::size_t offset) const {
    for (std::size_t at = string.first;; ++at) {
      const std::optional<embedded::Literal>& literal = tokens_[at].literal;
      if (literal && offset < literal->text.size())
        return embedded::line_at(lines_, literal->spellings[offset].begin);
      offset -= literal ? literal->text.size() : 0;
    }
  }

  void take_operand(std::size_t first, Offer& offer) const {
    std::size_t end = end_of(tokens_, first, {"+", "<<", ","});
    for (std::size_t at = first + 1; at < end; ++at)
      if (tokens_[at].literal && tokens_.opening(at) == tokens_.opening(first)) end = at;
    offer.expression = text_of(tokens_, first, end);
    offer.value = value_of(offer.expression);
    if (language_ == Language::cpp && offer.value && is_rounded_in_print(*offer.value)) offer.value.reset();
    // A suffix such as "f" follows in the next literal.
    if (const std::optional<embedded::Literal>& next = tokens_[end + (tokens_[end].literal ? 0 : 1)].literal;
        next && offer.value && tokens_[end].text != "," && tokens_[end].text != ";")
      *offer.value += StringRef(next->text).take_until(llvm::isSpace);
  }

  // Those of printf, of `%` or of `format`.
  Words arguments_of(const embedded::String& string) const {
    std::size_t at = string.end;
    if (tokens_[at].text == ")" && is_one_of(tokens_[at + 1].text, {"%", "."})) ++at;
    if (tokens_[at].text == "%" && tokens_[at + 1].text == "(")
      at += 1;
    else if (tokens_[at].text == ".")
      at += 2;
    else if (!is_one_of(tokens_[at].text, {"%", ","}))
      return {};
    Words arguments;
    do {
      const std::size_t first = at + 1;
      at = end_of(tokens_, first, {","});
      arguments.push_back(text_of(tokens_, first, at));
    } while (tokens_[at].text == ",");
    return arguments;
  }

  void take_field(const embedded::String& string, StringRef value, Offer& offer) const {
    static const llvm::Regex field(
        R"(%%|%(\(([A-Za-z_0-9]+)\))?[-+ #.0-9]*[hlzjtL]*([a-zA-Z])|\{([^{}:!]*)[^{}]*\})");
    std::size_t index = 0;
    each_match(field, StringRef(string.text).take_front(value.data() - string.text.data()),
               [&](const Groups& before) {
                 index += before[0] != "%%" && before[2].empty() && before[4].empty() ? 1 : 0;
               });
    offer.value.reset();
    offer.expression = value;
    Groups groups;
    if (!field.match(value, &groups)) return;
    const StringRef before = value.take_front(groups[0].data() - value.data());
    const StringRef after = value.substr(before.size() + groups[0].size());
    if (after.find_first_of("%{") != StringRef::npos || before.contains('$') ||
        StringRef(string.text).contains("%*"))
      return;
    const Words arguments = arguments_of(string);
    std::string key = (groups[2].empty() ? groups[4] : groups[2]).str();
    if (key.empty() || !StringRef(key).getAsInteger(10, index))
      key = index < arguments.size() ? arguments[index] : "";
    for (StringRef argument : arguments)
      if (!key.empty() && argument.consume_front(key + "=")) key = argument;
    if (key.empty()) return;
    offer.expression = key;
    // What a precision or a conversion would make of the value is not followed.
    const std::optional<std::string> known = value_of(key);
    const bool is_float = !groups[3].empty() && StringRef("fFeEgG").contains(groups[3][0]);
    if (known && !(is_float && is_rounded_in_print(*known)) &&
        groups[0].find_first_of(".:") == StringRef::npos && groups[3] != "x" &&
        (!is_number(*known) || is_float == StringRef(*known).contains('.') || groups[3].empty() ||
         groups[3] == "s"))
      offer.value = before.str() + *known + after.str();
  }

  std::optional<std::string> value_of(StringRef expression) const {
    static const llvm::Regex wrapped(R"(^((std::)?to_string|str|repr|X?STR[A-Z_]*|TO_?STR[A-Z_]*)\((.*)\)$)");
    if (Groups groups; wrapped.match(expression, &groups)) expression = groups[3];
    std::optional<std::string> value = expression.str();
    if (!is_number(expression)) {
      const Constants& constants = own_.contains(*value) || language_ == Language::python ? own_ : elsewhere_;
      const auto found = constants.find(*value);
      value = found != constants.end() ? found->second : std::nullopt;
    }
    if (!value || !is_number(*value)) return value;
    // Printing leaves out brackets and a suffix.
    return StringRef(*value)
        .trim("()")
        .rtrim(StringRef(*value).contains_insensitive("x") ? "uUlL" : "fFuUlL")
        .str();
  }

  const ir::SourceFile& host_;
  Language language_;
  embedded::Tokens tokens_;
  std::vector<unsigned> lines_ = embedded::line_starts(host_.text);
  Constants own_;
  const Constants& elsewhere_;
  std::vector<Offer> offers_;
};

// Of make, CMake and the shell. A variable that is set in two ways is left as it is written.
std::string expanded(const std::string& value, const Constants& variables) {
  static const llvm::Regex variable(R"(\$[({]?([A-Za-z_][A-Za-z_0-9]*)[)}]?)");
  constexpr int max_steps = 8;
  std::string text = value;
  Groups groups;
  for (int step = 0; step < max_steps && variable.match(text, &groups); ++step) {
    const auto found = variables.find(groups[1].str());
    if (found == variables.end() || !found->second) break;
    text.replace(groups[0].data() - text.data(), groups[0].size(), found->second.value());
  }
  return text;
}

Constants variables_in(StringRef text) {
  static const llvm::Regex assignment(
      R"re(^[[:space:]]*(export +|set *\( *)?([A-Za-z_][A-Za-z_0-9]*)( *[:?+]?= *| +)"?([^"#[:space:]]*))re");
  Constants variables;
  for (const StringRef line : llvm::split(text, '\n')) {
    Groups groups;
    if (!assignment.match(line, &groups) || groups[3].contains('=') == groups[1].starts_with("set")) continue;
    const StringRef value = groups[1].starts_with("set") ? groups[4].rtrim(')') : groups[4];
    set(variables, groups[2].str(),
        groups[3].contains('+') || value.empty() ? std::nullopt : std::optional(value.str()));
  }
  return variables;
}

}  // namespace

void add_constants(const ir::SourceFile& host, Language language, Constants& constants) {
  const embedded::Tokens tokens = embedded::tokens_of(host.text, language);
  bool is_constant = language == Language::python;
  for (std::size_t at = 0; at < tokens.code.size(); ++at) {
    if (language == Language::cpp && is_one_of(tokens[at].text, {"const", "constexpr", ";", "(", "{"}))
      is_constant = tokens[at].is_word;
    const bool is_macro = tokens[at - 1].text == "define" && tokens[at - 2].text == "#";
    if (!tokens[at].is_word || !(is_macro || is_one_of(tokens[at + 1].text, {"=", "+=", "-=", "*=", "/="})))
      continue;
    if (language == Language::python && tokens[at - 1].text != ";" && at != 0) continue;
    const std::size_t first = at + (is_macro ? 1 : 2);
    const std::size_t end = end_of(tokens, first, {","});
    std::optional<std::string> value = text_of(tokens, first, end);
    if (const std::optional<embedded::Literal>& literal = tokens[first].literal;
        literal && end == first + 1 && !literal->is_formatted && llvm::all_of(literal->text, llvm::isAlnum))
      value = literal->text;
    else if (!is_number(*value))
      value.reset();
    set(constants, std::string(tokens[at].text),
        is_macro || (is_constant && tokens[at + 1].text == "=") ? value : std::nullopt);
  }
}

std::vector<Offer> options_in_host(const ir::SourceFile& host, Language language,
                                   const Constants& elsewhere) {
  return HostReader(host, language, elsewhere).read();
}

bool is_build_file(const support::Path& path) {
  const std::string name = StringRef(path.filename().string()).lower();
  return name.starts_with("makefile") || is_one_of(name, {"gnumakefile", "cmakelists.txt", "meson.build"}) ||
         is_one_of(path.extension().string(), {".mk", ".make", ".cmake", ".sh"});
}

std::vector<Offer> options_in_build_file(const ir::SourceFile& file) {
  static const llvm::Regex flag(R"((^|[[:space:]"'(=])-D ?([A-Za-z_][A-Za-z_0-9]*)(=([^[:space:]"']*))?)");
  static const llvm::Regex cmake(R"(([[:space:]"(])([A-Za-z_][A-Za-z_0-9]*)(=([^[:space:]"]*)))");
  const Constants variables = variables_in(file.text);
  std::vector<Offer> offers;
  unsigned number = 0;
  bool is_in_definitions = false;
  for (StringRef line : llvm::split(file.text, '\n')) {
    ++number;
    line = line.split('#').first;
    const auto add = [&](const Groups& groups) {
      StringRef written = groups[4];
      while (written.ends_with(")") && written.count(')') > written.count('(')) written = written.drop_back();
      if (written == "ON" || written == "OFF") return;  // an option of CMake itself
      const std::string value = expanded(written.str(), variables);
      const bool is_known =
          value.find_first_of("$@\\`") == std::string::npos && groups[3].empty() == value.empty();
      offers.push_back({groups[2].str(), is_known ? std::optional(value) : std::nullopt,
                        value == written && is_known ? "" : written.str(), file.path, number});
    };
    is_in_definitions |= line.contains_insensitive("compile_definitions");
    each_match(flag, line, add);
    if (is_in_definitions) each_match(cmake, line, add);
    is_in_definitions &= !line.contains(')');
  }
  return offers;
}

}  // namespace cldrift::driver
