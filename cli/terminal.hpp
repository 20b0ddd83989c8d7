#pragma once

#include <exception>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "experiments/progress.hpp"

namespace backlash::cli {

bool takes_colour(int descriptor);

/// A message on standard error, masked. It may have several lines; other control characters are spelled out.
void tell(const std::string& message);

/// What to tell of an error that ended this command line. A std::logic_error is a bug of ours.
std::string failure_message(const std::exception& error, const std::vector<std::string>& command_line);

/// One line on standard error that is drawn over, if that is a terminal. Notes are printed in any case.
class ProgressLine : public experiments::Progress {
public:
    ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() override;

    void note(const std::string& text) override;
    void warn(const Finding& finding) override;
    void activity(const std::string& text) override;
    void advance(std::size_t done, std::size_t total, std::optional<double> seconds_left) override;

private:
    void draw(const std::string& line) const;

    bool is_terminal_;
    std::string position_;
    std::optional<double> seconds_left_;
    Stopwatch since_estimate_;
};

}  // namespace backlash::cli
