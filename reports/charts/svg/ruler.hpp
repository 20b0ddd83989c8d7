#pragma once

#include "records/samples/commit.hpp"
#include "reports/charts/chart.hpp"

namespace backlash::reports {

struct Notch {
    double share = 0;
    std::string label;
};

/// Lays values along an axis, from 0 at one end to 1 at the other.
class Ruler {
public:
    /// To hold these values, with so much of its length to spare at each end.
    Ruler(Spacing spacing, const std::vector<double>& values, double spare);

    /// Values beyond an end are put there.
    double share_of(double value) const;

    bool holds(double value) const { return stretched(value) >= from_ && stretched(value) <= to_; }

    /// The decimals that its place among so many units needs, for a script to read three digits of the value
    /// back.
    int decimals_for(double value, double units) const;

    /// A few, at round values.
    std::vector<Notch> notches(const std::vector<Commit>& commits = {}) const;

    /// What a script needs to read a value off it.
    std::string description() const;

private:
    double stretched(double value) const;
    std::vector<double> round_values() const;

    Spacing spacing_;
    double from_ = 0;  // stretched
    double to_ = 1;
    bool is_whole_ = true;
};

}  // namespace backlash::reports
