#include "analyzers/gaps/roofline.hpp"

#include <algorithm>

namespace backlash::analyzers {
namespace {

double peak_for(const Limits& limits, DataType type) {
    const double* own = limits.peak_gflops.find(name_of(type));
    return std::max(own != nullptr ? *own : 0, limits.peak_gflops.at("f32"));
}

Roof roof_with(const Bandwidth& bandwidth, const Case& layer, const std::string& pass, const Limits& limits) {
    const Work& work = layer.passes.at(pass);
    const double computing_ms = work.flops / peak_for(limits, layer.problem.type) / 1e6;
    const double moving_ms = work.bytes / bandwidth.gigabytes_per_second / 1e6;
    return computing_ms >= moving_ms ? Roof{computing_ms, "arithmetic"} : Roof{moving_ms, bandwidth.level};
}

}  // namespace

Roof roof_of(const Case& layer, const std::string& pass, const Limits& limits) {
    const double working_set = layer.tensor_bytes / 2;  // a pass has the tensors or their gradients
    for (const Bandwidth& level : limits.bandwidths) {
        if (level.holds_bytes.value_or(0) >= working_set) return roof_with(level, layer, pass, limits);
    }
    return cautious_roof_of(layer, pass, limits);
}

double slack_for(const Case& layer, const Roof& roof, const Limits& limits) {
    constexpr double ms_that_feed_all = 1;
    constexpr double most_by_vectors = 2;  // in bf16
    const double unfed = std::min(limits.threads.value_or(2) / 2.0, ms_that_feed_all / roof.ms);
    const double tiles =
        peak_for(limits, layer.problem.type) / limits.peak_gflops.at("f32") / most_by_vectors;
    return std::max(unfed, 1.0) * std::max(tiles, 1.0);
}

Roof cautious_roof_of(const Case& layer, const std::string& pass, const Limits& limits) {
    return roof_with(limits.bandwidths.back(), layer, pass, limits);
}

void raise_peak(Limits& limits, const Case& layer, const Samples& side) {
    for (const auto& [pass, work] : layer.passes) {
        const double gflops = work.flops / side.turns.at(pass).min_ms / 1e6;
        if (gflops > peak_for(limits, layer.problem.type)) {
            limits.peak_gflops[name_of(layer.problem.type)] = gflops;
        }
    }
}

}  // namespace backlash::analyzers
