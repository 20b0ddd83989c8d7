#pragma once

#include "reports/wording/words.hpp"

namespace backlash::reports {

struct DriftWording {
    Words operator()(seen::DriftRemark remark) const {
        using enum seen::DriftRemark;
        switch (remark) {
            case machine_slowed_it: return {"the machine slowed the job"};
            case threads_starved: return {"its threads were kept from their CPUs"};
            case controls_slowed: return {"the control kernels slowed with it"};
            case unexplained: return {"nothing that was tried explains it"};
            case job_or_machine: return {"could not tell whether the job or the machine did that"};
            case no_signal_moved: return {"no signal explains it, and a shared machine can do as much"};
            case from_log_alone:
                return {"",
                        "a log cannot tell the job from its machine; run the job under backlash watch to see "
                        "what moves with it"};
            case try_flushing:
                return {"", "to confirm that, run the job under backlash watch --flush-denormals"};
            case same_machine: return {"the slowdown shows in pairs of turns that have the same machine"};
            case others_unseen:
                return {"others' use of cores, caches and memory does not show there", "", ", and "};
            case own_waiting: return {"which their affinity or the quota can account for", "", ", "};
            case few_denormals: return {"under 1% of any group of tensors is denormal"};
            case there_before: return {"that was so before the slowdown too", "", ", but "};
            case came_later: return {"only after the slowdown was well under way", "", ", but "};
            case cost_unshown: return {"no signal shows that this costs enough time", "", ", but "};
            case job_is_likelier: return {"more speaks for the job itself", "", ", but "};
            case machine_is_likelier: return {"more speaks for the machine", "", ", but "};
            case work_may_grow:
                return {"memory grows as the job slows, so each step may have more to go through"};
            case growth_is_anothers: return {"the growth of the memory is not shown to be its doing"};
            case growth_is_slight:
                return {"that clears all else in the process too, and the memory has grown little", "",
                        ", but "};
            case cache_may_pin:
                return {"caches of primitives do that too, in a job whose shapes change", "", ", but "};
            case kept_blocks_pin:
                return {
                    "those blocks are small, but they lie between freed buffers, which the heap then cannot "
                    "reuse"};
            case no_creation: return {"no step creates a primitive"};
            case same_numbers: return {"every step computes the same numbers"};
            case needs_experiment: return {"no signal shows what the job computes on"};
            case memory_unread:
                return {"the run is too short to see memory grow, or its allocator gave no figures"};
            case memory_level: return {"the memory in use does not keep growing"};
            case free_memory_level: return {"the free memory that it holds does not keep growing"};
            case free_memory_grows: return {"it holds ever more, while the bytes in use do not keep growing"};
            case steady_growth:
                return {"the memory grows at a steady pace to the end; the allocator's share is not known"};
            case growth_in_malloc: return {"most of the growth is memory that malloc has in use"};
            case growth_outside_malloc:
                return {
                    "the memory grows at a steady pace outside malloc, where Python keeps its small objects"};
            case cache_may_fill: return {"oneDNN's cache of primitives may still be filling"};
            case cache_is_filling: return {"it is a cache that is still filling, and will level off"};
            case no_fresh_process: return {"no fresh process could be started"};
            case all_parts_alike:
                return {"no part of it surely grew against the others, and a slower machine does that too"};
            case may_be_denormals: return {"denormals would slow the same work as much", "", ", but "};
            case may_have_cost_before:
                return {"it may have gained as much before the slowdown", "", ", but "};
            case cpus_left_idle: return {"the job's threads wait for CPUs that it does not fill"};
        }
        return {};
    }

    Words operator()(const seen::Moved& it) const {
        if (!it.shift) return {it.meaning + " could not be read"};
        const std::string early = in_unit(it.shift->early, it.unit);
        const std::string late = in_unit(it.shift->late, it.unit);
        return {it.meaning + (early == late ? " stayed at " : " went from " + early + " to ") + late};
    }

    Words operator()(const seen::Tried& it) const {
        const std::string action =
            it.threads ? "running on " + counted(*it.threads, "thread") : action_in_words(it.what);
        if (!it.speedup) return {action + (it.dropped ? " failed: " + *it.dropped : " was not tried")};
        const std::string effect = it.speedup->low > 1
                                       ? " makes the step " + times_in_words(*it.speedup, "faster")
                                       : " gives " + times_in_words(*it.speedup, "the speed");
        return {action + effect +
                (it.taken_back ? ", which takes back " + percent(*it.taken_back) + " of the slowdown" : "")};
    }

    Words operator()(const seen::PhaseGain& it) const {
        return {name_of(it.phase) + " alone is " + times_in_words(it.speedup, "faster")};
    }

    Words operator()(const seen::UnderThreshold& it) const {
        return {"here the cost is under the threshold of " + percent(it.threshold), "", ", so "};
    }

    Words operator()(const seen::AlsoRemoves& it) const {
        return {"that also removes the " + spaced(it.cause), "", ", but "};
    }

    Words operator()(const seen::ReplayWaits& it) const {
        return {action_in_words(Intervention::replay) + " is as slow now, and waits " + percent(it.share) +
                " of the time"};
    }

    Words operator()(const seen::Denormals& it) const {
        std::vector<std::string> places;
        for (const auto& [group, share] : it.shares) {
            places.push_back(fmt::format("{} of the {}{}", percent(share),
                                         group.ends_with("moment") ? "optimiser's " : "", spaced(group)));
        }
        return {places.empty() ? "the job computes with denormals" : "denormals make up " + listed(places)};
    }

    Words operator()(const seen::NewPrimitives& it) const {
        return {"the job still meets " + figure(it.in_a_second) +
                " new primitives a second, which miss the caches and fill them"};
    }

    Words operator()(const seen::MachinesPart& it) const {
        return {fmt::format("{} accounts for only {} of it", spaced(it.cause), percent(it.share))};
    }

    Words operator()(const seen::Creations& it) const {
        return {fmt::format("each step creates {:.0f} primitives, which takes {} of it, against {} at first",
                            it.in_a_step, percent(it.share.late), percent(it.share.early))};
    }

    Words operator()(const seen::NanLoss& it) const {
        return {
            fmt::format(
                "the loss turned NaN at step {}, so later steps learn nothing and their times may mislead",
                it.step),
            fmt::format("lower --rate from {:g}", it.rate)};
    }

    Words operator()(const seen::Grown& it) const {
        static const Named<std::string> amounts{{"resident_bytes", "resident memory"},
                                                {"in_use_bytes", "the memory in use"},
                                                {"held_bytes", "what the allocator holds"}};
        return {fmt::format("{} has grown by {} and gains {}", amounts.value_or(it.amount, it.amount),
                            byte_size(it.bytes),
                            it.axis.empty() ? byte_size(it.pace * 60) + " a minute"
                                            : byte_size(it.pace) + " with each " + it.axis)};
    }

    Words operator()(const seen::RunsOut& it) const {
        return {"at that rate it runs out in " + clock_time(it.seconds)};
    }

    Words operator()(const seen::GivenBack& it) const {
        const char* action = pick(
            it.by,
            {"trimming the allocator", "emptying oneDNN's cache of primitives, which has a limit,",
             "with the allocator trimmed and the cache empty, moving the same state to a fresh process"});
        return {fmt::format("{} gives back {}, or {} of the growth", action, byte_size(it.bytes),
                            percent(it.share))};
    }

    Words operator()(const seen::Crowded& it) const {
        using By = seen::Crowded::By;
        const auto room = static_cast<std::size_t>(it.room);
        if (it.by == By::cpus) {
            return {fmt::format("{} busy threads share {}", it.threads, counted(room, "CPU"))};
        }
        if (it.by == By::quota) {
            return {fmt::format("{} busy threads share a quota of {} CPUs", it.threads, figure(it.room))};
        }
        return {fmt::format("{} busy threads are squeezed onto {}, of {} CPUs", it.threads,
                            counted(room, "core"), it.cpus)};
    }

    Words operator()(const seen::PartGrew& it) const {
        const bool is_phase = it.place.phase && !it.place.function;
        const std::string part = is_phase ? "the phase '" + in_words(it.place) + "'" : in_words(it.place);
        constexpr double nearly_all = 0.9;
        if (it.share.early >= nearly_all) {
            return {part + ", which is nearly all of it, grew against the rest"};
        }
        return {fmt::format("{} went from {} to {} of the step", part, percent(it.share.early),
                            percent(it.share.late))};
    }

    Words operator()(const seen::GainedIn& it) const {
        return {fmt::format("{} of the gained time is in {}", it.share > 0 ? percent(it.share) : "none",
                            pick(it.activity, {"the job's own work", "Python's collector", "getting batches",
                                               "reading and writing", "creating primitives"}))};
    }

    Words operator()(const seen::KeptAs& it) const {
        return {fmt::format("{} of what it keeps is {}", percent(it.share),
                            pick(it.contents, {"native memory", "tensors and arrays", "Python objects",
                                               "autograd's graphs", "oneDNN's primitives"}))};
    }

    Words operator()(const seen::HeldBy& it) const {
        return {in_words(it.place) + " adds to a graph after its backward pass, and keeps the result"};
    }

    Words operator()(const seen::TimeIn& it) const {
        return {fmt::format("{} takes {} of the time",
                            pick(it.what, {"Python's collector", "creating oneDNN's primitives"}),
                            percent(it.share))};
    }

    Words operator()(const seen::Spell& it) const {
        return {fmt::format("it was so for {} of the job's busy time{}", percent(it.share),
                            it.waiting > 0 ? ", and the threads then spent " + percent(*it.waiting) +
                                                 " of their time waiting for a CPU"
                                           : "")};
    }
};

}  // namespace backlash::reports
