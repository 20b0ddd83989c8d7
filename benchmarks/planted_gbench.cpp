#include <benchmark/benchmark.h>

#include "benchmarks/planted.hpp"

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    for (const auto& [name, pass] : backlash::planted_passes()) {
        const auto run = [work = pass](benchmark::State& state) {
            for ([[maybe_unused]] const auto& iteration : state) work();
        };
        benchmark::RegisterBenchmark(("conv/" + name).c_str(), run)->UseRealTime();
    }
    benchmark::RunSpecifiedBenchmarks();
}
