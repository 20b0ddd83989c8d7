#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/fields.hpp"

namespace backlash::readers {

/// For --conv, and for the drivers that backlash has no kind for, such as --prelu.
bool is_driver_flag(std::string_view token);

/// Whether an option says more than a layer's training step can follow, as --dir and --attr-post-ops do.
bool states_a_primitive(const std::string& token);

/// The options in force at one point of a benchdnn batch file or command, which turn its descriptors into
/// cases.
class BatchOptions {
public:
    /// `driver` is empty where it is to be told from each descriptor.
    explicit BatchOptions(std::string driver) : driver_(std::move(driver)) {}

    /// Takes a token such as `--conv`, `--mb=32` or `--reset`.
    void apply(const std::string& token);

    struct Ids {
        std::string of_primitive;
        std::string of_layer;
    };

    /// For each combination of the options' values. Throws InputError if the driver is ambiguous.
    std::vector<Ids> cases_for(const std::string& descriptor) const;

private:
    std::string driver_;
    Named<std::string> flags_;
};

}  // namespace backlash::readers
