#pragma once

#include "cli/options/arguments.hpp"
#include "records/results/report.hpp"

namespace backlash::cli {

Option fail_on_option();

/// Turns a report into an exit status, as --fail-on says. What could not be judged fails whatever it says.
class Gate {
public:
    explicit Gate(const Arguments& arguments);

    void fail_on_nothing() { fail_on_.clear(); }

    int status_of(const Report& report) const;

private:
    std::vector<std::string> fail_on_;
};

}  // namespace backlash::cli
