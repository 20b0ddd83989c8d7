#pragma once

#include "reports/wording/words.hpp"

namespace backlash::reports {

struct GapWording {
    Words operator()(seen::GapRemark remark) const {
        using enum seen::GapRemark;
        switch (remark) {
            case first_execution:
                return {"that was its first execution, which may generate code; log more steps", "",
                        ", but "};
            case library_unoptimised:
                return {
                    "the library is not optimised, which slows its C++ loops many times and its generated "
                    "kernels little"};
            case no_faster_implementation: return {"no other implementation took back half of the lost time"};
            case no_other_implementation: return {"oneDNN has no other to try that could be faster"};
            case no_other_layout: return {"backlash has no other layout to try for this layer"};
            case layouts_left_untried: return {"not every layout was tried"};
            case layout_changes_results: return {"another layout gives other results"};
            case machine_too_busy: return {"the machine was too busy while the other layouts were timed"};
            case no_better_kernel: return {"no other layout gets a better kernel"};
            case no_reorders: return {"the pass needs none"};
            case too_noisy: return {"with too much noise to tell more", "", ", "};
            case remedies_not_sought: return {"none was looked for, because of --no-remedies"};
            case search_cut_short: return {"the search was cut short"};
            case no_other_way: return {"backlash knows no other way to run this layer"};
            case here_too: return {"here too"};
        }
        return {};
    }

    Words operator()(const Gap& it) const {
        const std::string name =
            pass::in_words(it.pass) + (it.against == Baseline::reorders ? " with its reorders" : "");
        const std::string medians = medians_in_words(it.ms, it.expected_ms, it.ratio.ratio);
        std::string claim = fmt::format("takes {} its forward pass ({})", times(it.ratio.ratio), medians);
        if (it.against == Baseline::roofline) {
            claim = fmt::format("reaches {} of this machine's roofline from main memory ({})",
                                percent(1 / it.ratio.ratio), medians);
        } else if (it.against == Baseline::elementwise) {
            claim = fmt::format("takes {} the same output without broadcast ({})", times(it.ratio.ratio),
                                medians);
        } else if (it.work != 1) {
            claim =
                fmt::format("takes {} its forward pass for {} the work, or {} what it should ({})",
                            times(it.ratio.ratio * it.work), times(it.work), times(it.ratio.ratio), medians);
        }
        return {name + " " + claim, "", ", "};
    }

    Words operator()(const seen::TooFewRounds& it) const {
        return {counted(it.rounds, "round") + " are too few for an interval; raise --budget", "", ", but "};
    }

    Words operator()(const seen::NearThreshold& it) const {
        return {fmt::format("the interval {} reaches below the threshold of {}",
                            bounds(*it.ratio.low, *it.ratio.high), times(it.threshold)),
                "", ", but "};
    }

    Words operator()(const seen::CloseMinima& it) const {
        return {"its fastest executions differ by only " + times(it.ratio) + ", so it may be noise", "",
                ", but "};
    }

    Words operator()(const seen::Disturbed& it) const {
        return {"its threads waited for a CPU " + percent(it.waiting) +
                    " of the time; measure it on a quieter machine",
                "", ", but "};
    }

    Words operator()(const seen::NoElementwiseCase& it) const {
        return {"the broadcast was not held against the elementwise case, since " + it.reason};
    }

    Words operator()(const seen::Implementation& it) const {
        std::string text = "it runs " + listed(words(it.impl));
        const bool is_slow = it.kind > ImplClass::generated;
        if (is_slow) {
            text +=
                pick(it.kind, {"", "", ", the GEMM fallback", ", plain C++ loops", ", the reference code"});
        }
        if (it.baseline_impl.empty()) return {text};
        const char* baseline = it.against == Baseline::elementwise ? "the elementwise case" : "forward";
        text += is_slow ? ", " : " ";
        if (it.baseline_impl == it.impl) return {fmt::format("{}as {} does", text, baseline)};
        return {fmt::format("{}where {} runs {}", text, baseline, listed(words(it.baseline_impl)))};
    }

    Words operator()(const Rejection& it) const {
        return {fmt::format("(oneDNN turned down {}: {})", it.impl, it.reason), "", " "};
    }

    Words operator()(const seen::Gain& it) const {
        using By = seen::Gain::By;
        std::string how =
            it.by == By::implementation ? "on " + listed(words(it.after)) : "if you " + it.after + ",";
        if (it.by == By::layout) how = fmt::format("in {} and not {}", it.after, it.before);
        return {fmt::format("{} it is {}, which takes back {} of the lost time", how,
                            times_in_words(it.speedup, "faster"), percent(it.taken_back))};
    }

    Words operator()(const seen::ForwardAsSlow& it) const {
        return {"on the same implementation forward is " + times_in_words(it.slowdown, "slower too")};
    }

    Words operator()(const seen::BestLayout& it) const {
        return {it.taken_back > 0
                    ? "the best other layout takes back " + percent(it.taken_back) + " of the lost time"
                    : "no other layout is faster"};
    }

    Words operator()(const seen::TrialFailed& it) const {
        return {"not every change could be tried: " + it.reason};
    }

    Words operator()(const seen::NoneFaster& it) const {
        return {"none found: " + counted(it.tried, "change") +
                " tried, and none was shown to speed up the layer as a whole with the same results"};
    }

    Words operator()(const seen::ReorderTime& it) const {
        if (!it.pass_ms) return {"the gap is there without them; they take another " + duration(it.ms)};
        return {fmt::format("reordering {} takes {}, and the pass without that {}", listed(it.reorders),
                            duration(it.ms), duration(*it.pass_ms))};
    }

    Words operator()(const seen::Scaling& it) const {
        return {fmt::format("{} threads run it at {} the speed of one{}", it.threads, times(it.speedup),
                            it.of_forward ? ", and forward at " + times(*it.of_forward) : "")};
    }

    Words operator()(const seen::FixedCost& it) const {
        return {fmt::format(
            "its time hardly moves from batch {} to {} ({}, and forward {}), so it is a fixed cost and not "
            "arithmetic",
            it.smallest_batch, it.largest_batch, change_text(it.growth), change_text(it.of_forward))};
    }

    Words operator()(const seen::ReferenceCode& it) const {
        std::string text = fmt::format("{} falls back to the reference code, and takes {}",
                                       pass::in_words(it.pass), duration(it.ms));
        if (it.share) text += " each time, or " + percent(*it.share) + " of all execution";
        if (it.to_elementwise) {
            text += "; that is " + times(*it.to_elementwise) + " the same output without broadcast";
        }
        return {text};
    }

    Words operator()(const seen::CreationTime& it) const {
        return {fmt::format("creating primitives takes {} beside {} of execution", duration(it.ms),
                            duration(it.execution_ms))};
    }

    Words operator()(const seen::SlowCreation& it) const {
        return {fmt::format("creating {} of {}{} alone takes {}", pass::in_words(it.pass), it.case_,
                            it.impl.empty() ? "" : " on " + it.impl, duration(it.ms))};
    }

    Words operator()(const seen::GemmShare& it) const {
        return {fmt::format("the GEMM fallback takes {} of the execution, in {} ({} of {})",
                            percent(it.ms / it.execution_ms), counted(it.passes, "pass"), duration(it.ms),
                            duration(it.execution_ms)),
                "let oneDNN choose the layout, or keep the channels last (in PyTorch, channels_last or "
                "channels_last_3d); a newer oneDNN has direct kernels for more shapes"};
    }

    Words operator()(const seen::CostliestPass& it) const {
        return {fmt::format("the costliest is {} of {}, with {} on {}", pass::in_words(it.pass), it.case_,
                            duration(it.ms), it.impl)};
    }

    Words operator()(const seen::ManyShapes& it) const {
        return {fmt::format("one layer ran in {} shapes, such as {}, and each new shape needs new primitives",
                            it.shapes, it.example)};
    }

    Words operator()(const seen::RepeatedCreations& it) const {
        return {
            fmt::format("{} of {} creations were of a primitive that had been created before, so the cache "
                        "does not hold them",
                        it.repeated, it.all)};
    }

    Words operator()(const seen::ReorderShare& it) const {
        return {fmt::format("reorders take {} of the execution ({} of {})", percent(it.ms / it.execution_ms),
                            duration(it.ms), duration(it.execution_ms)),
                "keep activations in one layout from layer to layer; in PyTorch, convert the model and its "
                "input to channels_last"};
    }

    Words operator()(const seen::CostliestReorder& it) const {
        return {
            fmt::format("the costliest are {}, with {}", join(words(it.route, ",="), " "), duration(it.ms))};
    }

    Words operator()(const seen::NotReplayed& it) const {
        return {"it could not be run here: " + it.reason.value_or("the case has no such pass")};
    }

    Words operator()(const seen::NoGapHere& it) const {
        return {fmt::format("no gap is certain here, where it takes {} on {}", duration(it.ms), it.impl)};
    }
};

}  // namespace backlash::reports
