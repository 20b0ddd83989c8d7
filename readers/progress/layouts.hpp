#pragma once

// The layouts in which training jobs print their progress.

#include <memory>

#include "readers/reading.hpp"
#include "readers/text/lines.hpp"

namespace backlash::readers {

class LogLayout {
public:
    virtual ~LogLayout() = default;

    /// Whether the line is of this layout, even if it holds no timing.
    virtual bool read(const Line& line) = 0;

    virtual std::vector<SeriesDraft> take_drafts() = 0;

    /// What is no series. It is called after `take_drafts`, when the series have been added.
    virtual void add_cases(Reading& /*reading*/) {}
};

using LogLayouts = std::vector<std::unique_ptr<LogLayout>>;

std::unique_ptr<LogLayout> keras_layout();
std::unique_ptr<LogLayout> tqdm_layout();

/// Throws InputError if --pattern is malformed or has no group for a value.
std::unique_ptr<LogLayout> users_layout(const ReadOptions& options);

/// Any line in which a number has the name or the unit of a timing, or counts steps.
std::unique_ptr<LogLayout> named_values_layout(const ReadOptions& options);

}  // namespace backlash::readers
