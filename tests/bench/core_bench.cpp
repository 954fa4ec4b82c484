// One core's arithmetic limits, and the steps that all cores take in a second on each workload.
// A first argument of 256 or 128 holds the kernels to vectors of so many bits, on x86.
#include <benchmark/benchmark.h>

#include "core/experiment/experiment_file.h"
#include "core/simd/targets.h"
#include "core/training/simulation.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/bench/core_bench.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/simd/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {
namespace {

// Enough independent chains to keep every unit busy. An item is one operation on one number.
template <class T, bool dividing>
void saturate(benchmark::State& state) {
  constexpr std::size_t chains = 12, rounds = 1000;
  const volatile double near_one = 0.9999;
  while (state.KeepRunning()) {
    const Vec<T> factor = splat<T>(near_one);
    Vec<T> values[chains];
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < chains; ++i) values[i] = splat<T>(static_cast<double>(i + 1));
    for (std::size_t round = 0; round < rounds; ++round) {
      PINNSCOPE_UNROLL
      for (Vec<T>& value : values) {
        value = dividing ? factor / value : hn::MulAdd(value, factor, factor);
      }
    }
    Vec<T> sum = factor;
    PINNSCOPE_UNROLL
    for (const Vec<T>& value : values) sum = sum + value;
    benchmark::DoNotOptimize(hn::GetLane(sum));
  }
  state.SetItemsProcessed(state.iterations() * std::int64_t{chains * rounds * lanes<T>});
}

void register_limits() {
  benchmark::RegisterBenchmark("multiply-add/f64", saturate<double, false>);
  benchmark::RegisterBenchmark("multiply-add/f32", saturate<float, false>);
  benchmark::RegisterBenchmark("divide/f64", saturate<double, true>);
}

}  // namespace
}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinnscope::simd {
namespace {

HWY_EXPORT(register_limits);

using Overrides = std::vector<std::string>;

// An item is one step of one member.
void register_steps(const std::string& name, const char* experiment, const std::string& method,
                    std::int64_t steps, Overrides overrides) {
  overrides.insert(overrides.end(), {"training.methods=" + method, "training.steps=1000000000"});
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& timing) {
    const Setup setup(load_experiment(experiment, overrides));
    Simulation simulation(setup);
    while (timing.KeepRunning()) simulation.advance_to(simulation.step() + steps);
    if (std::ranges::any_of(simulation.tracks(), &Track::diverged))
      timing.SkipWithError("it diverged");
    timing.SetItemsProcessed(simulation.step() * setup.training().members);
  })->UseRealTime();
}

void hessian_products(benchmark::State& timing) {
  const Setup setup(load_experiment("heat", Overrides{"network.hidden=[50, 50, 50]"}));
  Vector direction = setup.centre();
  while (timing.KeepRunning())
    direction = setup.objective()
                    .curvature_product(setup.centre(), direction, Curvature::hessian, {})
                    .normalized();
  timing.SetItemsProcessed(timing.iterations());
}

void register_all() {
  HWY_DYNAMIC_DISPATCH(register_limits)();
  // At a minimizer nine of the ten neurons are idle, and from a random start hardly any.
  const Overrides nudged{"training.members=50", "training.nudged=all", "training.nudge=0.01",
                         "training.step_size=0.01"};
  const Overrides random{"training.members=50", "training.start=random",
                         "training.step_size=0.001"};
  for (const auto& [suffix, start] :
       {std::pair<std::string, Overrides>{"", nudged}, {"-random", random}}) {
    register_steps("sgd-1d" + suffix, "poisson-1d", "sgd", 3000, start);
    register_steps("gd-1d" + suffix, "poisson-1d", "gd", 200, start);
    register_steps("sgd-2d" + suffix, "helmholtz-2d", "sgd", 1000, start);
    register_steps("gd-2d" + suffix, "helmholtz-2d", "gd", 200, start);
  }
  register_steps("sde-1d", "poisson-1d", "sde", 300, {"training.nudge=0.01"});
  register_steps("deep", "deep-helmholtz", "sgd", 100, {"training.step_size=0.001"});
  register_steps("kovasznay", "kovasznay", "adam", 1000, {});
  register_steps("beam", "beam", "adam", 1000, {});
  benchmark::RegisterBenchmark("hessian", hessian_products)->UseRealTime();
}

}  // namespace
}  // namespace pinnscope::simd

int main(int argc, char** argv) {
  const std::string_view bits = argc > 1 ? argv[1] : "";
  // The better an instruction set, the lower its bit.
  if (bits == "256" || bits == "128")
    hwy::DisableTargets((bits == "256" ? HWY_AVX2 : HWY_SSE4) - 1);
  pinnscope::simd::register_all();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
#endif
