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

inline std::string subject_of(const PassChange& change) {
    if (change.pacing && change.pass == whole_run) return "the command";
    return change.has_parts || change.pacing ? "the step" : pass::as_subject(change.pass);
}

inline std::string each_in(const MemoryChange& change) {
    return change.pass == timed::step ? "each step" : "each execution of " + pass::in_words(change.pass);
}

struct ChangeWording {
    Words operator()(const seen::Changed& it) const {
        const PassChange& change = it.change;
        const double ratio = change.pair_ratios.empty() ? change.new_ms / change.base_ms : change.ratio;
        const bool is_of_log = change.pass == timed::step && change.pair_ratios.empty();
        return {fmt::format("{} is {}: {}{}", is_of_log ? "it" : subject_of(change),
                            change_in_words(change.size()),
                            medians_in_words(change.new_ms, change.base_ms, ratio), stalls_in_words(change))};
    }

    Words operator()(const seen::Unsettled& it) const {
        const PassChange& change = it.change;
        std::string remedy =
            pick(it.from, {"it is too near the threshold to settle",
                           change.samples < 2 ? "a single sample gets a verdict only beyond 2x at least"
                                              : "more repetitions may settle it",
                           "two logs cannot tell that from the machine's own changes",
                           "the machine was contended; measure again when it is quiet"});
        if (change.seconds_to_settle) {
            remedy = fmt::format("--budget {:.0f}s should settle it", std::ceil(*change.seconds_to_settle));
        }
        return {
            fmt::format("{} changed by about {}{}; {}",
                        change.has_parts || change.pacing ? subject_of(change) : pass::in_words(change.pass),
                        change_text(change.ratio), stalls_in_words(change), remedy)};
    }

    Words operator()(const seen::MostlyIn& it) const {
        return {fmt::format("{} of the {} is in {}", percent(it.place.share), duration(it.change_ms),
                            in_words(it.place))};
    }

    Words operator()(const seen::FunctionGrew& it) const {
        const FunctionChange& one = it.function;
        return {fmt::format("{} {} {} more {} than the {} before, which is {} of {}", in_words(one.place(1)),
                            one.waits ? "waits" : "takes", duration(one.change_ms), bounds(one.low, one.high),
                            duration(one.base_ms), percent(one.change_ms / it.whole.base_ms),
                            subject_of(it.whole))};
    }

    Words operator()(const seen::OtherLosses& it) const {
        const std::string losses = fmt::format(
            "the sides' losses differ: {:.6g} against {:.6g} in backward pass {}", it.new_, it.base, it.pass);
        if (!it.by_chance) return {losses, "check that the change is meant to alter what is computed"};
        return {losses + ", but so do two runs of the base",
                "seed the script, to have its results checked too"};
    }

    Words operator()(seen::OnlyTheLibrary /*it*/) const {
        return {"only the environment's libdnnl was timed, which its PyTorch never calls",
                "to time your script in each: backlash compare --commands 'ENV1/bin/python train.py' "
                "'ENV2/bin/python train.py'"};
    }

    Words operator()(const seen::Drifted& it) const {
        const PassChange& change = it.change;
        const std::string span = clock_time(it.seconds);
        if (!change.low) return {"a soak of " + span + " is too short for drift; give a longer --duration"};
        if (!change.differs()) {
            return {fmt::format(
                "over {}, the new side moved by {} against the base; a longer --duration may settle it", span,
                with_interval(change.size()))};
        }
        const std::string how = it.sudden_at ? "suddenly, " + clock_time(*it.sudden_at) + " in" : "gradually";
        return {fmt::format("over {}, the new side became {} against the base, {}", span,
                            change_in_words(change.size()), change.stalls ? "through stalls" : how)};
    }

    Words operator()(const seen::MemoryChanged& it) const {
        const MemoryChange& change = it.change;
        const std::string run = counted(static_cast<std::int64_t>(change.steps),
                                        change.pass == timed::step ? "step" : "execution");
        if (change.verdict == MemoryVerdict::unresolved) {
            return {fmt::format(
                "over {}, the new side gained about {} with {}, and the base {}; a longer --duration "
                "would tell a leak from a cache",
                run, byte_size(std::max(change.new_.bytes_per_step, 0.0)), each_in(change),
                byte_size(std::max(change.base.bytes_per_step, 0.0)))};
        }
        if (change.verdict == MemoryVerdict::same) {
            return {fmt::format("{} keeps {} on both sides, so that is no regression", each_in(change),
                                leak_in_words(change.new_))};
        }
        return {fmt::format("{} keeps {} on the new side and {} on the base, up to the end of {}",
                            each_in(change), leak_in_words(change.new_), leak_in_words(change.base), run)};
    }

    Words operator()(const seen::HigherPeak& it) const {
        return {fmt::format("the new side's memory peaks at {}, against {}{}", byte_size(it.new_bytes),
                            byte_size(it.base_bytes), it.is_level ? ", but does not keep growing" : "")};
    }

    Words operator()(const seen::Widened& it) const {
        return {fmt::format("measured in forward passes, {} {} {}", pass::in_words(it.pass),
                            it.is_over_time ? "became" : "is", change_in_words(it.by)) +
                (it.is_over_time ? " during the soak, on the new side" : " on the new side")};
    }

    Words operator()(seen::Shared /*it*/) const { return {"both sides have this, so it is no regression"}; }

    Words operator()(const seen::Replaced& it) const {
        return {fmt::format("{} changed from {} to {}", it.subject, listed(words(it.before)),
                            listed(words(it.after)))};
    }

    Words operator()(const seen::CountMoved& it) const {
        return {fmt::format("{} in one execution went from {:.0f} to {:.0f}", spaced(it.counter), it.before,
                            it.after)};
    }

    Words operator()(const seen::PartOfPass& it) const {
        return {fmt::format(
            "{} went from {} to {}",
            pick(it.which, {"packing and reordering", "waiting at barriers", "the time in page faults"}),
            duration(it.before_ms), duration(it.after_ms))};
    }

    Words operator()(const seen::Levelled& it) const {
        return {fmt::format("{}, the change is {}",
                            pick(it.by, {"with the base's implementation on both sides", "on one thread",
                                         "while malloc keeps what is freed"}),
                            with_interval(it.left))};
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
        const std::string who =
            is_one ? fmt::format("{} ({})", ids, it.suspects.front().subject) : "one of " + ids;
        const char* other = is_one ? "its parent" : "the last good commit";
        const std::string share =
            fmt::format("which is {} of the change between the ends", percent(it.share));
        if (const auto* memory = std::get_if<MemoryChange>(&it.change)) {
            return {fmt::format("with {}, {} keeps {}, against {} with {}, {}", who, each_in(*memory),
                                leak_in_words(memory->new_), leak_in_words(memory->base), other, share)};
        }
        const auto& change = std::get<PassChange>(it.change);
        if (it.metric == Metric::drift) {
            return {fmt::format("with {}, the step becomes {} during a soak, against {}, {}", who,
                                change_in_words(change.size()), other, share)};
        }
        return {fmt::format("{} makes {} {} than {}, {}{}", who, subject_of(change),
                            change_in_words(change.size()), other, share, stalls_in_words(change))};
    }

    Words operator()(const seen::SeriesChanged& it) const {
        if (it.metric != Metric::time) {
            return {fmt::format("{} changed {}: {}", it.pass, place_in_words(it.change),
                                change_in_words(it.metric, it.change))};
        }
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
