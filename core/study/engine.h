// The prepared parts of a study with their units, numbered straight through.
#pragma once

#include "core/study/unit_store.h"

namespace pinnscope {

class Engine {
 public:
  explicit Engine(const Study::Data& study);  // prepares every part; the study has to outlive it

  [[nodiscard]] Manifest manifest(Shard shard) const;
  [[nodiscard]] std::span<const Unit> units() const { return units_; }

  // The shard's units that are not done yet. The parts take turns, so that any stretch of the list
  // costs about as much as any other, and all figures fill in together.
  [[nodiscard]] std::vector<std::size_t> pending(Shard shard) const;
  [[nodiscard]] std::size_t share_of(Shard shard) const;  // how many it has in all

  [[nodiscard]] Unit compute(std::size_t unit) const;  // from any thread
  void keep(std::size_t unit, Unit numbers) { units_[unit] = std::move(numbers); }
  void keep(StoredShard stored);  // throws InputError if its units do not fit

  [[nodiscard]] StudyResult report() const;

 private:
  struct Prepared {
    const Recipe* recipe;
    std::unique_ptr<Plan> plan;
    std::vector<std::string> warnings;
    Extent extent;
    std::size_t first_unit;
  };

  [[nodiscard]] const Prepared& part_of(std::size_t unit) const;
  [[nodiscard]] std::vector<std::size_t> all_of(Shard shard) const;
  [[nodiscard]] StudyResult report(const Prepared& part) const;

  const Study::Data& study_;
  std::vector<Prepared> parts_;
  std::vector<Unit> units_;
  std::vector<std::size_t> order_;
};

}  // namespace pinnscope
