// Two platforms running one symbolic work-item, as terms.
//
// The second run takes every decision as the first does, and owes a proof that it would have. So the two
// share all control and all addresses, and only values that a choice can reach exist twice.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>

#include "encoder/operations.h"
#include "encoder/solver.h"
#include "fp_models/exposure.h"
#include "fp_models/platform.h"
#include "ir/question.h"

namespace cldrift::encoder {

using ir::ValueId;

enum class Purpose : std::uint8_t {
  proof,    // both runs take envelopes, and loops are closed by induction: "unsat" covers everything
  witness,  // `ieee` against alternatives, with loops unrolled: only "sat" means something
  reach,    // a witness without its floats, to find the integers that lead to a site
  race,     // two work-items without their floats, in one address space: "unsat" says that they cannot race
};

// Narrows a search for a witness to something that a solver can do quickly.
struct Restriction {
  std::optional<std::pair<ir::Geometry, ir::Extent>> work_item;
  // The bits of an input, or nothing to leave it to the solver.
  std::function<std::optional<Bits>(ir::ObjectId, std::uint64_t offset, ir::Scalar)> pinned;
  std::optional<fp_models::Platform> platform;
  bool ordinary = false;  // floats without a range are of moderate size, and ids are small
};

struct Problem {
  const fp_models::Model& model;
  const ir::Question& question;
  const fp_models::Exposure& exposure;
  Purpose purpose = Purpose::proof;
  Restriction restriction;
  unsigned depth = 1;  // the iterations unrolled of a loop whose trip count is unknown; the k of k-induction
  // For a proof: ranges that values are known to keep to, and not be NaN, whenever they are computed.
  ir::IndexVector<ValueId, std::optional<ir::Range>> lemmas;
  // For a race: the values that are the same throughout a group, and where to look.
  ir::IndexVector<ValueId, bool> uniform;
  ir::Space space = ir::Space::global;
};

struct Goal {
  enum class Kind : std::uint8_t { differs, runs };

  ValueId op{};
  Kind kind = Kind::differs;

  auto operator<=>(const Goal&) const = default;
};

// A model, in the kernel's terms.
struct Assignment {
  struct Input {
    ir::ObjectId object;
    std::uint64_t offset;
    unsigned size;
    Bits bits;
  };
  ir::Geometry geometry;
  ir::Extent position{};
  std::vector<Input> inputs;
  fp_models::Platform platform;
};

struct RaceQuery {
  Query whole;
  // The same over a few values of each integer. It is far quicker, and a model of it is one of the whole.
  Query sparse;
};

class Product {
 public:
  // Throws TooLarge. The kernel's loops have to be reducible.
  explicit Product(Problem problem);

  Query query(Goal goal);
  RaceQuery race_query();
  Assignment read(const Answer& answer) const;

 private:
  using Pair = std::array<Term, 2>;
  struct Arrival {
    Term guard;
    std::vector<Pair> values;
    Term phase{};  // for a race, counts the barriers passed
  };
  // One time that an operation runs.
  struct Instance {
    Term guard;
    Pair values;
    Term also_differs;  // what else makes the two runs' effects differ
    bool assumed;       // it lies in the iterations that induction takes as given
  };
  struct Write {
    ValueId op;
    Term guard;
    std::optional<Term> pointer;  // none: anywhere, with any value
    Pair values;
  };
  struct Read {
    ir::ObjectId object;
    Term offset;
    Term bits;
  };

  struct Access {
    ValueId op;
    Term guard;
    Term phase;
    std::vector<Term> address;  // a pointer, or the coordinates of a texel
  };

  // product.cpp: control.
  bool covers_everything() const {
    return problem_.purpose == Purpose::proof || problem_.purpose == Purpose::race;
  }
  bool ignores_floats() const { return problem_.purpose >= Purpose::reach; }
  void walk_kernel();
  std::vector<std::size_t> exits_of(const ir::Loop& loop) const;
  void walk(const std::vector<ir::LocationId>& locations, const ir::Loop* inside);
  void walk_loop(const ir::Loop& loop);
  void iterate(const ir::Loop& loop, std::map<ValueId, Pair>& final_values);
  void forget(const ir::Loop& loop);
  void enter(ir::LocationId at);
  Arrival merge(const std::vector<Arrival>& arrivals);
  void execute(ValueId id);
  Pair pair_of(ValueId id);
  Pair unknown(ValueId id);
  void apply_lemma(ValueId id, const Pair& values, Term guard);

  // product_choices.cpp: arithmetic under choices.
  Term compute(ValueId id, std::size_t run);
  Term follow(ValueId id, std::size_t run, fp_models::Evaluation evaluation);
  Term in_envelopes(ValueId id, std::size_t run);
  Term may_hold(fp_models::Conditions conditions, const ir::Op& op, const std::vector<Term>& args,
                Term value);
  Term may_flush(ValueId id, const std::vector<Term>& args, Term value);
  bool may_change_type(ValueId id) const;
  std::vector<Term> floats_among(std::vector<Term> args, Term value) const;
  Term near(ValueId id, const fp_models::Accuracy& accuracy, const std::vector<Term>& args, Term rounded);
  Term in_alternatives(ValueId id, fp_models::Behaviour common);
  Term picks(fp_models::ChoiceId choice, std::size_t alternative);

  // product_inputs.cpp: ids, memory and images.
  void declare_launch();
  Term work_item_query(const ir::Op& op);
  Pair load(ValueId id);
  Term initial_value(ValueId id, ir::ObjectId object, Term pointer);
  Term input_fact(ValueId id, ir::ObjectId object, std::optional<Bits> offset, Term bits);
  Pair read_image(ValueId id, Term& moves);
  bool others_may_write(ValueId read) const;

  // product_pair.cpp: a second work-item.
  void walk_neighbour();
  void walk_two_work_items();
  void walk_loop_for_races(const ir::Loop& loop);
  bool separates(const ir::Op& op) const;
  bool keeps_in_step(const ir::Loop& loop) const;
  Term same_in_group(Type type);
  Term limit_halved(ValueId phi, Term start, Term later);
  Term next_phase(Term phase);
  void note_access(ValueId id);
  Term meet(const Access& a, const Access& b);

  // product_query.cpp.
  Query written_out(const std::vector<Term>& asserted, const std::vector<Term>& cone,
                    Bits open = all_bits) const;
  std::vector<Term> launch_terms() const;
  Term acceptable(ValueId store, Pair values);
  std::vector<Term> stated_relations(const std::vector<Read>& reads);
  std::vector<Term> consistency(const std::vector<Read>& reads);

  Problem problem_;
  const ir::Kernel& kernel_;
  Terms terms_;
  Operations operations_{terms_};
  ir::IndexVector<ValueId, Pair> values_;
  ir::IndexVector<ir::LocationId, std::vector<Arrival>> arrivals_;
  Term guard_{};
  // Lemmas hold only until a decision differs. After each one, a query may set this false and leave the rest
  // out.
  Term agreed_{};
  unsigned assuming_ = 0;
  std::map<ValueId, std::vector<Instance>> instances_;
  std::vector<Write> writes_;
  std::vector<Read> reads_;
  std::map<fp_models::ChoiceId, Term> selectors_;
  std::set<std::pair<fp_models::ChoiceId, std::size_t>>
      offered_;  // any other value of a selector means `ieee`
  // By ir::Query, as far as `global_offset`, and then by dimension.
  std::array<std::array<Term, 3>, 7> launch_{};

  // For a race.
  std::size_t work_item_ = 0;
  Term phase_{};
  Term same_group_{};
  std::vector<Term> premises_;
  std::array<std::vector<Access>, 2> accesses_;
  std::vector<Term> shared_unknowns_;
  std::size_t shared_unknowns_used_ = 0;
};

}  // namespace cldrift::encoder
