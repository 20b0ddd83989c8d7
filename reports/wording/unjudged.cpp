#include <fmt/core.h>

#include "reports/wording/words.hpp"

namespace backlash::reports {

std::string in_words(const Unjudged& unjudged) {
    using enum Unjudged::Reason;
    const bool names_case = unjudged.case_ && unjudged.case_ != two_commands;
    switch (unjudged.reason) {
        case nothing_measured: return "nothing was measured";
        case failed: return unjudged.error.value_or("the measurement failed");
        case missing_shard: return "a shard is missing";
        case cut_short: return "the record was cut short";
        case too_short:
            return names_case ? "the soak of " + *unjudged.case_ + " is too short" : "the run is too short";
        case mostly_unresolved:
            return unjudged.pass ? "the interval is too wide" : "too few passes were resolved";
        case probably_slower:
            return fmt::format("{}{} is unresolved at {}", names_case ? *unjudged.case_ + " " : "the ",
                               unjudged.pass.value_or(""), change_text(unjudged.ratio.value_or(1)));
        case unconfirmed: return "no commit was confirmed";
        case probably_leaks:
            return (names_case ? *unjudged.case_ : "the new side") + " gains memory, unevenly";
        case commit_failed: break;
    }
    return fmt::format("{} failed at {} ({})", unjudged.case_.value_or("the comparison"),
                       short_id(unjudged.commit.value_or("")),
                       split(unjudged.error.value_or("?"), '\n').front());
}

}  // namespace backlash::reports
