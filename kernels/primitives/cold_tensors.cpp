#include <unistd.h>

#include <cmath>
#include <cstring>

#include "kernels/primitives/primitives.hpp"
#include "kernels/team.hpp"
#include "probes/process/process_files.hpp"

namespace backlash::kernels {
namespace {

double cache_bytes() {
    constexpr double usual_bytes = 32 << 20;
    std::vector<int> cpus;
    on_every_thread([&](std::size_t /*thread*/) {
        const std::vector<int> own = probes::cpus_allowed_to(gettid());
#pragma omp critical
        cpus.insert(cpus.end(), own.begin(), own.end());
    });
    const probes::Caches caches = probes::Topology().caches_of(cpus);
    return caches.level_2_bytes + (caches.level_3_bytes > 0 ? caches.level_3_bytes : usual_bytes);
}

}  // namespace

std::vector<Bindings> with_cold_copies(StepBuilder& builder, const Bindings& bindings) {
    // These are benchdnn's.
    constexpr double times_the_caches = 3;
    constexpr double most_sets = 1000;
    const ColdTensors cold = builder.variant().cold;
    const auto is_cold = [&](const Argument& argument) {
        return cold == ColdTensors::all ? argument != Arg::scratchpad
                                        : cold == ColdTensors::weights && argument == Arg::weights;
    };
    double cold_bytes = 0;
    for (const auto& [argument, tensor] : bindings) {
        cold_bytes += is_cold(argument) ? static_cast<double>(tensor.desc().bytes()) : 0;
    }
    if (cold_bytes == 0) return {bindings};

    std::vector<Bindings> sets(static_cast<std::size_t>(std::min(
                                   std::ceil(times_the_caches * cache_bytes() / cold_bytes), most_sets)),
                               bindings);
    for (Bindings& set : std::span(sets).subspan(1)) {
        std::map<const void*, Tensor> copies;  // what was in place stays so
        for (auto& [argument, tensor] : set) {
            if (!is_cold(argument)) continue;
            const auto [copy, is_new] = copies.try_emplace(tensor.memory.handle());
            if (is_new) {
                copy->second = builder.scratch(tensor.name, tensor.desc());
                builder.initialise([from = tensor, to = copy->second] {
                    std::memcpy(to.memory.data(), from.memory.data(), to.desc().bytes());
                });
            }
            tensor = copy->second;
        }
    }
    return sets;
}

}  // namespace backlash::kernels
