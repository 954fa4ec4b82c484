// One core's arithmetic limits, and the time that it takes for a step of each workload.
#include <benchmark/benchmark.h>

#include "core/experiment/experiment_file.h"
#include "core/simd/targets.h"
#include "core/support/parallel.h"
#include "core/training/setup.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/bench/core_bench.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <fmt/format.h>
#include <chrono>
#include "core/simd/tanh-inl.h"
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

void register_step(const char* name, const char* experiment, Method method,
                   const std::vector<std::string>& overrides) {
  benchmark::RegisterBenchmark(name, [=](benchmark::State& timing) {
    const Setup setup(load_experiment(experiment, overrides));
    const auto stepper = make_stepper(method, setup.objective(), setup.settings());
    const RandomStream random = setup.random(0);
    const FlushDenormals flush;
    State state{setup.start(0)};
    while (timing.KeepRunning()) benchmark::DoNotOptimize(stepper->advance(state, random));
  })->Unit(benchmark::kMicrosecond);
}

// For compare.py: microseconds per product, on every core.
int time_hessian_products() {
  const Setup setup(
      load_experiment("heat", std::vector<std::string>{"network.hidden=[50, 50, 50]"}));
  Vector direction = setup.centre();
  std::chrono::duration<double, std::micro> least = std::chrono::hours(1);
  for (int round = 0; round < 3; ++round) {
    const auto begin = std::chrono::steady_clock::now();
    for (int i = 0; i < 100; ++i)
      direction = setup.objective()
                      .curvature_product(setup.centre(), direction, Curvature::hessian, {})
                      .normalized();
    least = std::min<decltype(least)>(least, (std::chrono::steady_clock::now() - begin) / 100);
  }
  fmt::print("{}\n", least.count());
  return 0;
}

void register_all() {
  HWY_DYNAMIC_DISPATCH(register_limits)();
  const std::vector<std::string> shallow{"training.nudged=all", "training.nudge=0.01",
                                         "training.step_size=0.01"};
  register_step("sgd-1d", "poisson-1d", Method::sgd, shallow);
  register_step("gd-1d", "poisson-1d", Method::gd, shallow);
  register_step("sgd-2d", "helmholtz-2d", Method::sgd, shallow);
  register_step("gd-2d", "helmholtz-2d", Method::gd, shallow);
  register_step("deep", "deep-helmholtz", Method::sgd, {"training.step_size=0.001"});
}

}  // namespace
}  // namespace pinnscope::simd

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "hessian")
    return pinnscope::simd::time_hessian_products();
  pinnscope::set_thread_count(1);
  pinnscope::simd::register_all();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
#endif
