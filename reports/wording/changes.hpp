#pragma once

#include "reports/wording/words.hpp"

namespace backlash::reports {

/// Nothing, or a clause to append.
inline std::string stalls_in_words(const PassChange& change) {
    if (!change.stalls) return "";
    const Stalls& stalls = *change.stalls;
    std::string text =
        fmt::format("; stalls {} {} to the {} side", stalls.sure ? "add" : "may add",
                    percent(std::max(stalls.ratio, 1 / stalls.ratio) - 1), stalls.ratio > 1 ? "new" : "base");
    if (stalls.ms) {
        text += fmt::format(", about {} in one execution of {:.0f}", duration(*stalls.ms), *stalls.one_in);
    }
    return text;
}

struct ChangeWording {
    Words operator()(const seen::Changed& it) const {
        const PassChange& change = it.change;
        const double ratio = change.pair_ratios.empty() ? change.new_ms / change.base_ms : change.ratio;
        const bool is_of_log = change.pass == timed::step && change.pair_ratios.empty();
        return {fmt::format("{} is {}: {}{}", is_of_log ? "it" : pass::as_subject(change.pass),
                            change_in_words(change.size()),
                            medians_in_words(change.new_ms, change.base_ms, ratio), stalls_in_words(change))};
    }

    Words operator()(const seen::Unsettled& it) const {
        const PassChange& change = it.change;
        std::string remedy =
            pick(it.from, {"it is too near the threshold to settle",
                           change.samples < 2 ? "a single sample gets a verdict only beyond 2x at least"
                                              : "more repetitions may settle it",
                           "two logs cannot tell that from the machine's own changes"});
        if (change.seconds_to_settle) {
            remedy = fmt::format("--budget {:.0f}s should settle it", std::ceil(*change.seconds_to_settle));
        }
        return {fmt::format("{} changed by about {}{}; {}", pass::in_words(change.pass),
                            change_text(change.ratio), stalls_in_words(change), remedy)};
    }

    Words operator()(const seen::Replaced& it) const {
        return {fmt::format("it changed from {} to {}", listed(words(it.before)), listed(words(it.after)))};
    }

    Words operator()(const seen::CountMoved& it) const {
        return {fmt::format("{} in one execution went from {:.0f} to {:.0f}", spaced(it.counter), it.before,
                            it.after)};
    }

    Words operator()(const seen::SlowerStart& it) const {
        return {
            fmt::format("{} of {} takes {}, against {} before", pick(it.stage, {"creation", "the first run"}),
                        pass::in_words(it.pass), duration(it.after_ms), duration(it.before_ms)),
            "nothing, unless shapes change often: it is paid once for each, and is not part of the verdict"};
    }

    Words operator()(const seen::SidesDiffer& it) const {
        return {fmt::format("the sides differ in {}: {} against {}",
                            pick(it.in, {"threads", "ISA", "OpenMP runtime", "allocator"}), it.base, it.new_),
                "make them equal, unless this is what you are comparing"};
    }

    Words operator()(const seen::Luck& it) const {
        return {"each side is one run, so the intervals allow for " + times(it.factor) + " of luck",
                "for smaller changes in a verbose log, write its problems out with explain --emit-suite, and "
                "compare the two libraries on that"};
    }

    Words operator()(seen::TwoRuns /*it*/) const {
        return {
            "each side is one run without its warm-up, so the intervals allow for luck, by how far the runs "
            "wander",
            "to be sure, run both again, one straight after the other; explain shows the drift within a run"};
    }

    Words operator()(const seen::HowRead& it) const {
        return {fmt::format("{} {} read as {}", listed(it.files), it.files.size() == 1 ? "was" : "were",
                            join(it.readings, "; "))};
    }

    Words operator()(const seen::CommitsChanged& it) const {
        const bool is_one = it.suspects.size() == 1;
        const std::string ids = ids_in_words(it.suspects);
        return {fmt::format(
            "{} makes {} {} than {}, which is {} of the change between the ends{}",
            is_one ? fmt::format("{} ({})", ids, it.suspects.front().subject) : "one of " + ids,
            pass::as_subject(it.change.pass), change_in_words(it.change.size()),
            is_one ? "its parent" : "the last good commit", percent(it.share), stalls_in_words(it.change))};
    }

    Words operator()(const seen::SeriesChanged& it) const {
        const std::string change =
            fmt::format("{} {} {}", it.change.shape == ChangeShape::creep ? "crept" : "became",
                        change_in_words(it.change.size()), place_in_words(it.change));
        if (!it.to_forward) return {pass::as_subject(it.pass) + " " + change};
        return {fmt::format("{}, measured in forward passes, {}; it now takes {} its forward pass",
                            pass::in_words(it.pass), change, times(*it.to_forward))};
    }

    Words operator()(const seen::Wanders& it) const {
        return {pass::as_subject(it.pass) +
                " moves up and down by itself, which can hide a step; add the records of compare, which are "
                "paired"};
    }

    Words operator()(const seen::LastCommit& it) const {
        return {fmt::format(
            "{} is {} at its last commit, which may be chance; later commits or a comparison will tell",
            pass::as_subject(it.pass), change_text(it.ratio))};
    }

    Words operator()(const seen::OtherBranches& it) const {
        return {"the results of " + counted(it.commits, "commit") + " on other branches are left out",
                "to follow another branch, name it with --branch"};
    }
};

}  // namespace backlash::reports
