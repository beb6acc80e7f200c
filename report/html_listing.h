// Source files on the page, with sites and causes marked.
#pragma once

#include "report/html.h"
#include "report/markup.h"

namespace cldrift::report {

// The id of a finding's element. Findings are numbered through the whole report.
std::string anchor_of(std::size_t finding);

class Listings {
 public:
  Listings(const Report& report, const HtmlStyle& style);

  // "file:line:column", which leads to that line.
  Markup link(const Place& place) const;
  // The lines around a finding's site and causes.
  Markup excerpt(const Finding& finding) const;
  // The lines that a fix changes, before and after.
  Markup preview(const Fix& fix) const;
  // Every file that has a finding or a cause.
  Markup whole() const;

 private:
  struct Mark {
    const Place* place;
    bool is_site;
    const Finding* finding;
    std::size_t number;
  };
  using Marks = std::multimap<unsigned, Mark>;  // by line
  struct Source {
    std::size_t number = 0;
    std::map<unsigned, std::string> lines;
    bool is_whole = false;
    Marks marks;
  };

  void note(const Place& place);
  static Markup marked(const std::string& text, const Marks& marks, unsigned line);

  std::map<std::string, Source> sources_;
};

}  // namespace cldrift::report
