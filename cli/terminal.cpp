#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "base/figures.hpp"
#include "base/files.hpp"
#include "base/masking.hpp"
#include "base/text.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::cli {
namespace {

bool is_capable_terminal(int descriptor) {
    const char* kind = std::getenv("TERM");
    return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool takes_colour(int descriptor) {
    const char* refusal = std::getenv("NO_COLOR");
    return is_capable_terminal(descriptor) && (refusal == nullptr || *refusal == '\0');
}

void tell(const std::string& message) {
    write_all(STDERR_FILENO, printable_lines(masked(message, TextKind::path)));
}

std::string failure_message(const std::exception& error, const std::vector<std::string>& command_line) {
    if (dynamic_cast<const std::logic_error*>(&error) == nullptr) {
        return std::string("backlash: ") + error.what();
    }
    return fmt::format("backlash: internal error: {}\nThis is a bug in backlash " BACKLASH_VERSION
                       ". Please report it with this message, the files that the command\n"
                       "read, and its record if it wrote one. The command was:\n    {}",
                       error.what(), shell_line(masked_arguments(command_line, TextKind::prose)));
}

ProgressLine::ProgressLine() : is_terminal_(is_capable_terminal(STDERR_FILENO)) {}

ProgressLine::~ProgressLine() {
    draw("");
}

void ProgressLine::note(const std::string& text) {
    draw("");
    tell(text);
}

void ProgressLine::warn(const Finding& finding) {
    note("warning: " + reports::in_words(finding.summary));
}

void ProgressLine::activity(const std::string& text) {
    const double left = seconds_left_.value_or(0) - since_estimate_.seconds();
    draw(position_ + (left >= 1 ? fmt::format("about {} left  ", clock_time(left)) : "") +
         printable(masked(text, TextKind::path)));
}

void ProgressLine::advance(std::size_t done, std::size_t total, std::optional<double> seconds_left) {
    position_ = fmt::format("[{}/{}] ", done + 1, total);
    seconds_left_ = seconds_left;
    since_estimate_ = {};
}

void ProgressLine::draw(const std::string& line) const {
    if (is_terminal_) write_all(STDERR_FILENO, "\r\x1b[K" + std::string(fitted(line, terminal_width() - 1)));
}

}  // namespace backlash::cli
