#pragma once

#include <optional>
#include <string>

namespace backlash::inline records {
struct Finding;
}

namespace backlash::experiments {

/// Hears how a long measurement is going. This one says nothing.
class Progress {
public:
    virtual ~Progress() = default;

    /// Something that the user should read, and that stays.
    virtual void note(const std::string& /*text*/) {}
    /// About the setting, before the report has it, so that nobody waits an hour for figures of no use.
    virtual void warn(const Finding& /*finding*/) {}
    /// What is being done now.
    virtual void activity(const std::string& /*text*/) {}
    virtual void advance(std::size_t /*done*/, std::size_t /*total*/,
                         std::optional<double> /*seconds_left*/) {}
};

}  // namespace backlash::experiments
