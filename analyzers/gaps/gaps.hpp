#pragma once

#include <vector>

#include "cases/case.hpp"
#include "records/results/report.hpp"

namespace backlash::analyzers {

/// Below this, the time is the fixed cost of a call and of waking the threads, and no rate applies.
inline constexpr double least_lost_ms = 0.02;

/// A pass that takes far longer than it should.
struct Gap {
    std::string pass;
    Baseline against = Baseline::forward;
    Ratio ratio;  // its time over what it should take
    double ms = 0;
    double expected_ms = 0;

    double lost_ms() const { return ms - expected_ms; }
};

struct Assessment {
    std::vector<Gap> gaps;  // one to a pass at most
    std::vector<Doubt> doubts;
};

/// `steady` is a measurement without its warm-up.
Assessment assess(const Case& layer, const Measurement& steady, const Limits& limits, double threshold);

/// Why a ratio beyond the threshold may be noise, if it may.
std::optional<std::string> doubt_from_noise(const Ratio& ratio, double ratio_of_minima, double threshold);

/// A pass's work over that of the forward pass: in arithmetic or in bytes, whichever is more.
double relative_work(const Case& layer, const std::string& pass);

/// Whether threads waited for a CPU so much that a kernel's time says more about its barriers than its code.
bool is_disturbed(std::optional<double> waiting);

/// Whether the pass runs a class of implementation that is known to be slow, or slower than its baseline's.
bool has_slower_class(const Case& layer, const Measurement& measurement, const Gap& gap);

/// The finding's sentence.
std::string summary_of(const Case& layer, const Gap& gap);
std::string summary_of(const Gap& gap, double work);

}  // namespace backlash::analyzers
