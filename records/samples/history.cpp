#include "records/samples/history.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "records/samples/protocol.hpp"

namespace backlash::inline records {

std::string pass_for(Metric metric, std::optional<double> duration_ms) {
    return fmt::format("{}:{}{}", timed::step, name_of(metric),
                       duration_ms ? fmt::format(":{:g}s", *duration_ms / 1000) : "");
}

StoredPass read_stored_pass(const std::string& pass) {
    const std::vector<std::string> pieces = split(pass, ':');
    if (pieces.size() < 2 || pieces.front() != timed::step) return {};
    return {from_name<Metric>(pieces[1]).value_or(Metric::time),
            pieces.size() > 2 ? std::optional(pieces[2]) : std::nullopt};
}

}  // namespace backlash::inline records
