#include "ir/flow.h"

#include <algorithm>

#include "ir/paths.h"

namespace cldrift::ir {
namespace {

using Graph = std::vector<std::vector<std::uint32_t>>;
constexpr std::uint32_t no_node = ~0U;

Graph graph_of(const Kernel& kernel) {
  Graph graph(kernel.locations.size());
  for (const LocationId at : kernel.locations.ids())
    for (const Edge& edge : kernel.locations[at].edges) graph[index_of(at)].push_back(index_of(edge.target));
  return graph;
}

std::vector<std::uint32_t> reverse_postorder(const Graph& graph, std::uint32_t root) {
  std::vector<std::uint32_t> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> stack{{root, 0}};
  seen[root] = true;
  while (!stack.empty()) {
    auto& [node, visited] = stack.back();
    if (visited == graph[node].size()) {
      order.push_back(node);
      stack.pop_back();
    } else if (const std::uint32_t next = graph[node][graph[node].size() - ++visited]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (std::uint32_t from = 0; from < graph.size(); ++from)
    for (const std::uint32_t to : graph[from]) result[to].push_back(from);
  return result;
}

// The immediate dominator of each node that the root reaches, by iteration to a fixed point.
std::vector<std::uint32_t> dominators(const Graph& graph, std::uint32_t root) {
  const std::vector<std::uint32_t> order = reverse_postorder(graph, root);
  const Graph into = reversed(graph);
  std::vector<std::uint32_t> rank(graph.size());
  for (std::uint32_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  std::vector<std::uint32_t> parent(graph.size(), no_node);
  parent[root] = root;
  for (bool changed = true; changed;) {
    changed = false;
    for (const std::uint32_t node : order) {
      if (node == root) continue;
      std::uint32_t common = no_node;
      for (std::uint32_t other : into[node]) {
        if (parent[other] == no_node) continue;
        if (common == no_node) common = other;
        while (common != other) {
          std::uint32_t& deeper = rank[common] > rank[other] ? common : other;
          deeper = parent[deeper];
        }
      }
      changed |= std::exchange(parent[node], common) != common;
    }
  }
  return parent;
}

void find_controllers(Graph graph, Flow& flow) {
  const auto exit = static_cast<std::uint32_t>(graph.size());
  for (auto& successors : graph)
    if (successors.empty()) successors.push_back(exit);
  graph.emplace_back();
  // A location that cannot reach the end gets an edge to it, so that every one has a post-dominator.
  const std::vector<std::uint32_t> first_try = dominators(reversed(graph), exit);
  for (std::uint32_t node = 0; node < exit; ++node)
    if (first_try[node] == no_node) graph[node].push_back(exit);
  const std::vector<std::uint32_t> post = dominators(reversed(graph), exit);
  for (std::uint32_t node = 0; node < exit; ++node)
    for (const std::uint32_t next : graph[node])
      for (std::uint32_t at = next; at != post[node] && at != exit; at = post[at])
        flow.controllers[LocationId{at}].push_back(LocationId{node});
}

void find_loops(const Graph& graph, Flow& flow) {
  const std::vector<std::uint32_t> parent = dominators(graph, 0);
  IndexVector<LocationId, std::size_t> rank(graph.size());
  for (std::size_t i = 0; i < flow.order.size(); ++i) rank[flow.order[i]] = i;
  for (const LocationId header : flow.order) {
    std::vector<LocationId> work;
    for (const LocationId latch : flow.predecessors[header]) {
      if (rank[latch] < rank[header]) continue;
      std::uint32_t above = index_of(latch);
      while (above != index_of(header) && above != 0) above = parent[above];
      if (above == index_of(header))
        work.push_back(latch);
      else
        flow.reducible = false;
    }
    if (work.empty()) continue;
    Loop loop{header, {}, IndexVector<LocationId, bool>(graph.size())};
    loop.contains[header] = true;
    while (!work.empty()) {
      const LocationId at = work.back();
      work.pop_back();
      if (loop.contains[at]) continue;
      loop.contains[at] = true;
      work.insert(work.end(), flow.predecessors[at].begin(), flow.predecessors[at].end());
    }
    std::ranges::copy_if(flow.order, std::back_inserter(loop.body),
                         [&](LocationId at) { return loop.contains[at]; });
    flow.loops.push_back(std::move(loop));
  }
}

}  // namespace

Flow::Flow(const Kernel& kernel)
    : predecessors(kernel.locations.size()),
      controllers(kernel.locations.size()),
      home(kernel.ops.size()),
      sources(kernel.ops.size()),
      users(kernel.ops.size()),
      targets(kernel.ops.size()),
      offsets(kernel.ops.size()),
      readers(kernel.objects.size()),
      writers(kernel.objects.size()),
      granule(kernel.objects.size()) {
  const Graph graph = graph_of(kernel);
  for (const std::uint32_t node : reverse_postorder(graph, 0)) order.push_back(LocationId{node});
  for (const ValueId id : kernel.ops.ids()) sources[id] = kernel[id].args;
  for (const LocationId at : order) {
    const Location& location = kernel.locations[at];
    for (const ValueId id : location.phis) home[id] = at;
    for (const ValueId id : location.ops) home[id] = at;
    for (const Edge& edge : location.edges) {
      predecessors[edge.target].push_back(at);
      for (std::size_t i = 0; i < edge.values.size(); ++i)
        sources[kernel.locations[edge.target].phis[i]].push_back(edge.values[i]);
    }
  }
  for (const ValueId id : kernel.placed())
    for (const ValueId source : sources[id]) users[source].push_back(id);
  find_controllers(graph, *this);
  find_loops(graph, *this);
  follow_pointers(kernel, *this);
}

const Loop* Flow::loop_headed_by(LocationId location) const {
  const auto found = std::ranges::find(loops, location, &Loop::header);
  return found == loops.end() ? nullptr : &*found;
}

// Another work-item's write comes first only by way of a barrier that both pass, which is a path too, or of
// atomics.
IndexVector<ValueId, std::vector<ValueId>> earlier_writes(const Kernel& kernel, const Flow& flow) {
  const std::vector<ValueId> placed = kernel.placed();
  const bool signals = std::ranges::any_of(
      placed, [&](ValueId id) { return kernel[id].code == Opcode::atomic && !flow.users[id].empty(); });
  const Paths paths(kernel, flow);
  IndexVector<ValueId, std::vector<ValueId>> writes(kernel.ops.size());
  for (const ValueId read : placed) {
    if (!reads_memory(kernel[read].code)) continue;
    writes[read] = writes_seen_by(kernel, flow, read);
    std::erase_if(writes[read], [&](ValueId write) {
      if (signals || kernel[read].code == Opcode::atomic || kernel[write].code == Opcode::atomic)
        return false;
      return !paths.lead(write, read);
    });
  }
  return writes;
}

}  // namespace cldrift::ir
