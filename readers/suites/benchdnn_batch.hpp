#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"

namespace backlash::readers {

/// The options in force at one point of a benchdnn batch file, which turn its bare descriptors into cases.
class BatchOptions {
public:
    /// `driver` is empty where it is to be told from each descriptor.
    explicit BatchOptions(std::string driver) : driver_(std::move(driver)) {}

    /// Takes a token such as `--conv`, `--mb=32` or `--reset`.
    void apply(const std::string& token);

    /// One case for each combination of the options' values. Throws InputError if the driver is ambiguous.
    std::vector<std::string> cases_for(const std::string& descriptor) const;

    /// Set if an option is in force that backlash has no match for; ignoring it would time another problem.
    std::optional<std::string> obstacle() const;

private:
    std::string driver_;
    Named<std::string> flags_;
};

}  // namespace backlash::readers
