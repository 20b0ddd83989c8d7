#pragma once

#include <set>

#include "cli/output.hpp"
#include "records/samples/record.hpp"

namespace backlash::cli {

/// Tells of a running job's findings as they become sure, and keeps an HTML report up to date.
class InterimReports {
public:
    explicit InterimReports(const Output& output) : output_(&output) {}

    /// Gives whether a finding awaits a second look.
    bool operator()(const Record& record);

private:
    const Output* output_;
    std::set<std::string> seen_;  // at the last look
    std::set<std::string> told_;
};

}  // namespace backlash::cli
