#include "analyzers/profile/breakdown.hpp"

#include <algorithm>

#include "analyzers/drift/watch/sampled_steps.hpp"
#include "base/text.hpp"
#include "stats/descriptive.hpp"

namespace backlash::analyzers {
namespace {

double team_ms(const TeamProfile& profile) {
    return profile.ms * static_cast<double>(profile.busy_ms.size());
}

double Breakdown::*part_for(const Frame& frame) {
    // oneDNN names its kernels by what they do.
    static const std::vector<std::string> of_packing =
        words("copy _pack trans_ transpose reorder im2col col2im rtus memcpy memmove memset zero_pad");
    const std::string name = lowered(frame.function);
    const bool packs =
        std::ranges::any_of(of_packing, [&](const std::string& part) { return contains(name, part); });
    if (packs && !contains(name, "nocopy")) return &Breakdown::packing;
    return frame.kind == FrameKind::generated ? &Breakdown::generated : &Breakdown::library;
}

}  // namespace

std::optional<Breakdown> breakdown_of(const std::vector<const TeamProfile*>& profiles,
                                      const ProbeReading* probe) {
    constexpr std::int64_t fewest_samples = 30;
    Breakdown whole;
    Series balances;
    Series faults;
    double all_ms = 0;
    for (const TeamProfile* profile : profiles) {
        if (profile->functions.empty()) continue;
        all_ms += team_ms(*profile);
        whole.system += profile->system_ms;
        whole.samples += profile->samples;
        whole.generated_bytes = std::max(whole.generated_bytes, profile->generated_bytes);
        faults.push_back(profile->page_faults);
        if (profile->busy_ms.size() > 1) {
            balances.push_back(stats::mean(profile->busy_ms) / std::ranges::max(profile->busy_ms));
        }
        for (const auto& [frame, ms] : profile->functions) whole.*part_for(frame) += ms;
    }
    const double busy_ms = whole.generated + whole.packing + whole.library;
    if (whole.samples < fewest_samples || !(busy_ms > 0)) return std::nullopt;
    all_ms = std::max(all_ms, busy_ms);
    // A sample names the instruction that faulted. Without faults, the system's time is that of waking
    // threads.
    whole.page_faults = stats::median(faults);
    whole.system = whole.page_faults >= 1 ? std::min(whole.system, busy_ms) : 0;
    for (double* part : {&whole.generated, &whole.packing, &whole.library}) {
        *part *= (1 - whole.system / busy_ms) / all_ms;
    }
    whole.system /= all_ms;
    whole.barriers = 1 - busy_ms / all_ms;
    if (!balances.empty()) whole.balance = stats::mean(balances);
    if (const Named<double> counters = probe != nullptr ? probe->totals() : Named<double>{};
        counters.contains("ipc")) {
        whole.ipc = counters.at("ipc");
    }
    return whole;
}

std::vector<Place> dearest_functions(const TeamProfile& profile) {
    constexpr double least_share = 0.1;
    std::vector<Place> places;
    for (const auto& [frame, ms] : profile.functions) {
        const double share = std::min(ms / team_ms(profile), 1.0);
        if (frame.kind != FrameKind::unnamed && share >= least_share) {
            places.emplace_back(place_at(frame)).share = share;
        }
    }
    sort_by_share(places);
    return places;
}

}  // namespace backlash::analyzers
