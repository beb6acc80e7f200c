#include "checker/diagnose/routes.h"

#include <algorithm>

#include "checker/diagnose/places.h"

namespace cldrift::checker {
namespace {

bool share_a_line(const report::Place& a, const report::Place& b) {
  return a.line == b.line && a.file == b.file;
}

bool passes(const report::Route& route, const report::Place& place) {
  return std::ranges::any_of(route.places,
                             [&](const report::Place& own) { return share_a_line(own, place); });
}

class Router {
 public:
  Router(const Problem& problem, const Verdicts& verdicts)
      : problem_(problem), verdicts_(verdicts), kernel_(problem.model.kernel), places_(kernel_) {}

  std::vector<report::Route> routes_to(const report::Occurrence& occurrence,
                                       const std::vector<report::Cause>& causes) const {
    Places::Copies calls = places_.at(occurrence.place);
    calls.erase(std::nullopt);
    std::erase_if(calls, [&](const auto& call) {
      return occurrence.check != report::Check::order_dependence &&
             std::ranges::none_of(call.second, [&](ValueId id) { return may_differ(id); });
    });
    if (calls.size() < 2) return {};
    std::vector<report::Route> chains;
    for (const auto& [call, ops] : calls) {
      report::Route& chain = chains.emplace_back();
      for (std::optional<ir::SpanId> at = call; at; at = kernel_.spans[*at].caller)
        chain.places.push_back(report::place_of(kernel_.spans[*at]));
    }
    const auto chains_through = [&](const report::Place& place) {
      return std::ranges::count_if(chains, [&](const report::Route& chain) { return passes(chain, place); });
    };
    std::vector<report::Route> routes;
    for (const auto& [call, ops] : calls) {
      report::Route& route = routes.emplace_back(chains[routes.size()]);
      std::ranges::stable_sort(route.places, {}, chains_through);  // what only this call passes comes first
      // A comment on the line of another call speaks of that one.
      for (const report::Place& cause : causes_of(ops, causes))
        if (chains_through(cause) == 0 && !passes(route, cause)) route.places.push_back(cause);
    }
    return routes;
  }

 private:
  bool may_differ(ValueId id) const {
    return problem_.dependence.is_decision[id] ? !verdicts_.is_proved(id)
                                               : problem_.dependence.taint[id] == Taint::value;
  }

  // The witness's causes that reach a call. If none does, the choices of their kinds that do.
  std::vector<report::Place> causes_of(std::span<const ValueId> ops,
                                       const std::vector<report::Cause>& causes) const {
    const ValueSet upstream = problem_.dependence.upstream(ops, Through::data);
    std::vector<report::Place> blamed;
    std::vector<report::Place> alike;
    for (const ValueId id : kernel_.placed()) {
      if (!upstream[id]) continue;
      const ir::Span& span = kernel_.span_of(id);
      for (const report::Cause& cause : causes) {
        if (span.line == cause.place.line && span.column == cause.place.column &&
            span.file->path == cause.place.file)
          blamed.push_back(cause.place);
        else if (std::ranges::any_of(problem_.model.choices_at[id], [&](ChoiceId choice) {
                   return name_of(problem_.model.choices[choice].freedom) == cause.freedom;
                 }))
          alike.push_back(report::place_of(span));
      }
    }
    return blamed.empty() ? alike : blamed;
  }

  const Problem& problem_;
  const Verdicts& verdicts_;
  const ir::Kernel& kernel_;
  Places places_;
};

}  // namespace

void add_routes(const Problem& problem, const Verdicts& verdicts, std::vector<report::Finding>& findings) {
  if (findings.empty() || problem.settings.is_trial) return;
  const Router router(problem, verdicts);
  for (report::Finding& finding : findings) {
    finding.routes = router.routes_to(finding, finding.causes);
    for (report::Occurrence& repeat : finding.repeats)
      if (auto routes = router.routes_to(repeat, finding.causes); !routes.empty())
        repeat.routes = std::move(routes);
  }
}

}  // namespace cldrift::checker
