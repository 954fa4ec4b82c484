#include "core/model/derivative_plan.h"

#include <algorithm>
#include <set>

namespace pinnscope {
namespace {

using formula::Operation;

// A formula as a number times other factors.
struct Factored {
  double number = 1;
  std::multiset<Node> factors;

  void multiply_by(const Algebra& algebra, Node node, int depth = 0) {
    const auto [operation, a, b, value, slot] = algebra[node];
    if (operation == Operation::number) {
      number *= value;
    } else if (depth < 12 && operation == Operation::multiply) {
      multiply_by(algebra, a, depth + 1);
      multiply_by(algebra, b, depth + 1);
    } else if (depth < 12 && operation == Operation::negate) {
      number = -number;
      multiply_by(algebra, a, depth + 1);
    } else {
      factors.insert(node);
    }
  }
};

// The c for which each formula's slope by `one` is c times that by `other`, if there is one.
std::optional<double> fixed_ratio(std::span<const Factored> one, std::span<const Factored> other) {
  std::optional<double> ratio;
  for (std::size_t k = 0; k < one.size(); ++k) {
    if (one[k].number == 0 && other[k].number == 0) continue;
    const double here = one[k].number / other[k].number;
    if (one[k].factors != other[k].factors || !std::isnormal(here) ||
        std::abs(ratio.value_or(here) / here - 1) > 1e-15)
      return {};
    ratio = here;
  }
  return ratio;
}

// A jump has no slope, so it would hide a dependence from that test.
bool jumps_with_high_derivatives(const Algebra& algebra, std::span<const Node> formulas) {
  std::vector<Node> jumps = algebra.reachable(formulas);
  std::erase_if(jumps, [&](Node node) {
    return algebra[node].operation != Operation::step && algebra[node].operation != Operation::sign;
  });
  return std::ranges::any_of(algebra.trained_in(jumps),
                             [](const FormulaSymbol& symbol) { return symbol.axes.size() > 1; });
}

// Calls visit(blocks) for each way to split the axes of a derivative into groups.
template <class Visit>
void for_each_partition(const Axes& axes, std::size_t next, std::vector<Axes>& blocks,
                        const Visit& visit) {
  if (next == axes.size()) return visit(blocks);
  for (std::size_t i = 0, count = blocks.size(); i <= count; ++i) {
    if (i == count) blocks.emplace_back();
    blocks[i].push_back(axes[next]);
    for_each_partition(axes, next + 1, blocks, visit);
    blocks[i].pop_back();
  }
  blocks.pop_back();
}

template <class Visit>
void for_each_split(const Axes& axes, const Visit& visit) {
  std::vector<Axes> blocks;
  for_each_partition(axes, 0, blocks, [&](const std::vector<Axes>& found) {
    if (found.size() > 1) visit(found);
  });
}

std::size_t channel_for(DerivativePlan& plan, const DerivativePlan::Channel& channel) {
  const auto at =
      static_cast<std::size_t>(std::ranges::find(plan.channels, channel) - plan.channels.begin());
  if (at == plan.channels.size()) plan.channels.push_back(channel);
  return at;
}

// Faà di Bruno's formula: a term for each partition, with equal ones added up.
void write_chain_rule(DerivativePlan& plan) {
  plan.rule.products.resize(plan.channels.size());
  for (std::size_t channel = 0; channel < plan.rule.channels(); ++channel) {
    std::vector<simd::ChainRule::Product>& products = plan.rule.products[channel];
    for (const auto& summand : DerivativePlan::Channel(plan.channels[channel])) {
      plan.rule.order = std::max(plan.rule.order, summand.first.size());
      for_each_split(summand.first, [&](const std::vector<Axes>& blocks) {
        std::multiset<std::size_t> sorted;
        for (const Axes& block : blocks) sorted.insert(channel_for(plan, {{block, 1}}));
        std::array<std::size_t, 4> factors{};
        std::ranges::copy(sorted, factors.begin());
        const auto same = std::ranges::find(products, factors, &simd::ChainRule::Product::factors);
        (same == products.end()
             ? products.emplace_back(simd::ChainRule::Product{blocks.size(), factors, 0})
             : *same)
            .coefficient += summand.second;
      });
    }
  }
}

}  // namespace

DerivativePlan plan_derivatives(Algebra& algebra, std::span<const Node> formulas) {
  std::vector<FormulaSymbol> symbols = algebra.trained_in(formulas);
  std::erase_if(symbols, [](const FormulaSymbol& symbol) {
    return symbol.kind != FormulaSymbol::Kind::output;
  });

  // These travel on their own: the first derivatives, and every factor of a chain rule.
  std::set<std::pair<std::size_t, Axes>> single{{0, {}}};
  for (const FormulaSymbol& symbol : symbols) {
    if (symbol.axes.size() == 1) single.emplace(1, symbol.axes);
    for_each_split(symbol.axes, [&](const std::vector<Axes>& blocks) {
      for (const Axes& block : blocks) single.emplace(block.size(), block);
    });
  }
  DerivativePlan plan;
  for (const auto& [order, axes] : single) plan.channels.push_back({{axes, 1}});

  struct Sum {
    FormulaSymbol leader;
    std::vector<Factored> slopes;
    DerivativePlan::Channel channel;
  };
  std::vector<Sum> sums;
  const bool jumps = jumps_with_high_derivatives(algebra, formulas);
  for (const FormulaSymbol& symbol : symbols) {
    if (single.contains({symbol.axes.size(), symbol.axes})) {
      plan.channel_of[symbol] = channel_for(plan, {{symbol.axes, 1}});
      continue;
    }
    std::vector<Factored> slopes(formulas.size());
    for (std::size_t k = 0; k < formulas.size(); ++k)
      slopes[k].multiply_by(algebra, algebra.slope(formulas[k], symbol));
    const auto sum = std::ranges::find_if(sums, [&](const Sum& each) {
      return !jumps && each.leader.index == symbol.index && fixed_ratio(slopes, each.slopes);
    });
    if (sum == sums.end()) {
      sums.push_back({symbol, std::move(slopes), {{symbol.axes, 1}}});
    } else {
      sum->channel.emplace_back(symbol.axes, *fixed_ratio(slopes, sum->slopes));
    }
  }
  for (const Sum& sum : sums) plan.channel_of[sum.leader] = channel_for(plan, sum.channel);
  write_chain_rule(plan);
  return plan;
}

}  // namespace pinnscope
