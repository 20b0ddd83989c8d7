#pragma once

#include <string>
#include <string_view>

namespace backlash::experiments {

/// Takes oneDNN's verbose lines out of a stream, and leaves every other byte as it is.
class VerboseFilter {
public:
    /// An end that may be the start of a marker is kept for the next call.
    std::string pass(std::string_view bytes);

    bool holds_bytes() const { return !held_.empty(); }

    /// What was kept, once nothing has followed it.
    std::string release();

private:
    std::string held_;
    bool is_within_line_ = false;
};

}  // namespace backlash::experiments
