// Binds the relations between elements, refuses those that no input is found to meet, and judges launches.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "ir/element_system.h"

namespace cldrift::ir {
namespace {

std::set<Place> places_in(const ElementRelation& relation) {
  std::set<Place> places;
  for (const ElementRelation::Term& term : relation.terms)
    places.insert(term.factors.begin(), term.factors.end());
  return places;
}

// Takes the relations out of `pool` that share a place with the group, or with one that does.
void gather(std::vector<ElementRelation>& group, std::vector<ElementRelation>& pool) {
  for (std::size_t i = 0; i < group.size(); ++i) {
    const std::set<Place> places = places_in(group[i]);
    const auto linked = std::ranges::stable_partition(pool, [&](const ElementRelation& other) {
      return std::ranges::none_of(places_in(other), [&](Place place) { return places.contains(place); });
    });
    group.insert(group.end(), linked.begin(), linked.end());
    pool.erase(linked.begin(), linked.end());
  }
}

void add_unit_length(ObjectId id, const Layout& layout, std::vector<ElementRelation>& all) {
  const Real slack = unit_slack(layout.fields[0].scalar.type);
  for (const int side : {-1, 1}) {
    ElementRelation& relation =
        all.emplace_back(ElementRelation{{{-1 - side * slack}}, side < 0 ? greater : less});
    for (const Field& field : layout.fields)
      relation.terms.push_back({1, {{id, field.offset}, {id, field.offset}}});
  }
}

}  // namespace

bool Question::is_one_number(const Name& name) const {
  const NamedFields target = resolve(name);
  return target.fields.size() == 1 && (kernel_->objects[target.object].role == Role::value || target.element);
}

bool Question::relates_elements(const LaunchRelationRequest& request) const {
  const std::vector<Name> names = request.names();
  const auto is_no_integer = [&](const Name& name) {
    return !is_one_number(name) || is_float(resolve(name).fields[0]->scalar.type);
  };
  return !request.modulus && names.size() == request.difference.unknowns().size() &&
         std::ranges::any_of(names, is_no_integer);
}

Question::NamedFields Question::in_every_element(const Name& name) const {
  if (Quantity::of_launch(name))
    throw InputError(fmt::format("a relation with '{}' cannot have numbers of so many digits", name.text()),
                     name.line);
  NamedFields target = resolve(name);
  const Role role = kernel_->objects[target.object].role;
  if (role != Role::buffer && role != Role::value)
    throw InputError(
        fmt::format("'{}' is no buffer or number, so it cannot be part of a relation", name.text()),
        name.line);
  if (target.element)
    throw InputError(
        fmt::format("'{}' is one element, and this relation holds at every index; name the whole buffer",
                    name.text()),
        name.line);
  return target;
}

// Names of several fields pair them in order, as the lanes of vectors do.
void Question::bind_relation(const ElementRelationRequest& request) {
  std::map<std::string, NamedFields> targets;
  std::size_t lanes = 1;
  for (const Name& name : request.names()) {
    const std::size_t own = (targets[name.text()] = in_every_element(name)).fields.size();
    if (own != 1 && lanes != 1 && own != lanes)
      throw InputError(
          fmt::format("'{}' has {} numbers where another part of this relation has {}; name a field",
                      name.text(), own, lanes),
          name.line);
    lanes = std::max(lanes, own);
  }
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    ElementRelation& relation =
        element_relations.emplace_back(ElementRelation{.relations = request.relations});
    for (const auto& [factor, names] : request.terms) {
      ElementRelation::Term& term = relation.terms.emplace_back(ElementRelation::Term{factor});
      for (const Name& name : names) {
        const NamedFields& target = targets.at(name.text());
        term.factors.push_back({target.object, target.fields[lane % target.fields.size()]->offset});
      }
    }
  }
  line_of_elements_ = request.line;
}

// What else is stated of the same inputs, as relations, so that meeting one statement breaks no other.
std::vector<ElementRelation> Question::side_relations() const {
  std::vector<ElementRelation> all;
  const auto is_value = [&](Place place) { return kernel_->objects[place.object].role == Role::value; };
  for (const auto& [places, scalars, relations] : constraints)
    if (std::ranges::all_of(places, is_value))
      all.push_back({{{1, {places[0]}}, {-1, {places[1]}}}, relations});
  for (const ObjectId id : kernel_->objects.ids()) {
    for (const auto& [offset, value] : stated_[id].left_out_everywhere)
      all.push_back({{{1, {{id, offset}}}, {-value}}, less | greater});
    if (shape(id) == Shape::unit) add_unit_length(id, kernel_->objects[id].layout, all);
  }
  return all;
}

// The indices that have ranges of their own need values too.
bool Question::find_example(ElementSystem& system) const {
  std::vector<Range> ranges;
  std::set<std::uint64_t> singled_out;
  for (const ElementSystem::Unknown& unknown : system.unknowns()) {
    ranges.push_back(unknown.range);
    for (const auto& [offset, range] : stated_[unknown.place.object].one_element)
      singled_out.insert(offset / kernel_->objects[unknown.place.object].layout.size);
  }
  std::optional<ElementSystem::Values> found = system.solved(ranges);
  if (!found) return false;
  system.example = std::move(*found);
  return std::ranges::all_of(singled_out, [&](std::uint64_t index) {
    for (std::size_t i = 0; i < ranges.size(); ++i)
      ranges[i] = range_at(at_index(system.unknowns()[i].place, index)).value_or(system.unknowns()[i].range);
    return system.solved(ranges).has_value();
  });
}

void Question::solve_element_relations() {
  element_systems.clear();
  std::vector<ElementRelation> pool = side_relations();
  std::set<Place> covered;
  pool.insert(pool.begin(), element_relations.begin(), element_relations.end());
  for (const ElementRelation& relation : element_relations) {
    if (covered.contains(*places_in(relation).begin())) continue;
    std::vector<ElementRelation> group{pool.front()};
    pool.erase(pool.begin());
    gather(group, pool);
    auto system = std::make_shared<ElementSystem>(*kernel_, *this, group);
    std::set<std::string> names;
    for (const ElementSystem::Unknown& unknown : system->unknowns()) {
      covered.insert(unknown.place);
      names.insert(kernel_->objects[unknown.place.object].name);
    }
    if (!find_example(*system))
      throw InputError(fmt::format("no values of '{}' were found that meet all that is stated of them: the "
                                   "assumptions contradict each other or the ranges, or are too narrow",
                                   fmt::join(names, "', '")),
                       line_of_elements_);
    element_systems.push_back(std::move(system));
  }
}

Place Question::at_index(Place within_element, std::uint64_t index) const {
  const Object& object = kernel_->objects[within_element.object];
  return {within_element.object,
          within_element.offset + (object.role == Role::value ? 0 : index * object.layout.size)};
}

const ElementSystem* Question::system_at(Place place) const {
  for (const std::shared_ptr<const ElementSystem>& system : element_systems)
    if (system->index_of({place.object, place.offset % kernel_->objects[place.object].layout.size}))
      return system.get();
  return nullptr;
}

// Past the end of the shorter of two buffers, nothing could show that a relation holds.
bool Question::admits(const ElementSystem& system, const Launch& launch) const {
  const std::vector<ElementSystem::Unknown>& unknowns = system.unknowns();
  std::set<std::uint64_t> lengths;
  for (const auto& [place, scalar, range, is_shared] : unknowns)
    if (!is_shared)
      lengths.insert(launch.arguments[place.object].size / kernel_->objects[place.object].layout.size);
  if (lengths.size() > 1) return false;
  ElementSystem::Values values(unknowns.size());
  for (std::uint64_t index = 0; index < (lengths.empty() ? 1 : *lengths.begin()); ++index) {
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      const Place place = at_index(unknowns[i].place, index);
      values[i] = unknowns[i].scalar.value(
          launch.arguments[place.object].read(place.offset, unknowns[i].scalar.type));
    }
    if (!system.holds(values)) return false;
  }
  return true;
}

}  // namespace cldrift::ir
