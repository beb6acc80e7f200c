#include "tests/math/table.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

namespace cldrift::math {
namespace {

using Row = std::map<std::string, std::string>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<Row> rows() {
  std::ifstream file(CLDRIFT_MATH_DIR "/functions.tsv");
  std::vector<std::string> columns;
  std::vector<Row> found;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string> cells = split(line, '\t');
    if (columns.empty()) {
      columns = cells;
      continue;
    }
    Row& row = found.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) row[columns[i]] = cells.at(i);
  }
  return found;
}

}  // namespace

int Function::outputs() const {
  if (parameters.ends_with('*')) return 2;
  return name == "cross" || name == "normalize" ? width : 1;
}

std::string Function::statements(const std::string& callee) const {
  std::ostringstream arguments;
  for (int next = 0; const char parameter : parameters) {
    if (next > 0) arguments << (callee == "/" ? " / " : ", ");
    if (parameter == '*') {
      arguments << "&out[1]";
    } else if (parameter == 'n') {
      arguments << "(int)as_" << (type == "float" ? "int" : "long") << "(in[" << next++ << "])";
    } else {
      arguments << '(' << vector_type() << ")(";
      for (int lane = 0; lane < width; ++lane) arguments << (lane ? ", in[" : "in[") << next++ << ']';
      arguments << ')';
    }
  }
  const std::string call = (callee == "/" ? "" : callee) + '(' + arguments.str() + ')';
  if (width == 1 || outputs() == 1) return "out[0] = " + call + ';';
  std::ostringstream text;
  text << "{ " << vector_type() << " v = " << call << ';';
  for (int lane = 0; lane < width; ++lane) text << " out[" << lane << "] = v.s" << lane << ';';
  return text.str() + " }";
}

std::vector<Function> functions(const std::vector<std::string>& names) {
  std::vector<Function> found;
  for (const Row& row : rows()) {
    const std::string name = row.at("name").substr(std::string_view("cldrift_").size());
    if (!row.at("parameters").starts_with('x')) continue;
    if (!names.empty() && std::ranges::count(names, name) == 0) continue;
    std::string parameters;
    for (const std::string& parameter : split(split(row.at("parameters"), ' ')[0], ','))
      parameters += parameter[0];
    const bool is_lane_by_lane = row.at("widths").ends_with("16");
    for (const std::string& type : split(row.at("types"), ' '))
      for (const std::string& width : split(is_lane_by_lane ? "1" : row.at("widths"), ' '))
        found.push_back({name, row.at("replaces"), parameters, type, std::stoi(width),
                         std::stod(row.at(type + "_error")),
                         type == "float" && row.at("subnormals") == "same"});
  }
  if (found.empty()) throw std::runtime_error("functions.tsv has no such function");
  return found;
}

}  // namespace cldrift::math
