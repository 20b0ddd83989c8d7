#include "records/samples/machine.hpp"

namespace backlash::inline records {

Named<double> ProbeReading::totals() const {
    Named<double> sums;
    for (const ThreadReading& thread : threads) {
        for (const auto& [name, count] : thread.counters) {
            if (!absent.contains(name)) sums[name] += count;
        }
    }
    if (sums.contains("instructions") && sums.contains("cycles") && sums.at("cycles") > 0) {
        const double ipc = sums.at("instructions") / sums.at("cycles");
        sums["ipc"] = ipc;
    }
    return sums;
}

}  // namespace backlash::inline records
