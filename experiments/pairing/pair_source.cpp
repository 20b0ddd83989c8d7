#include "experiments/pairing/pair_source.hpp"

#include <algorithm>

#include "analyzers/changes/changes.hpp"
#include "analyzers/changes/memory_change.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "experiments/commands/command_pairs.hpp"
#include "experiments/pairing/alternation.hpp"
#include "experiments/pairing/profiled_pair.hpp"
#include "experiments/pairing/side_in_role.hpp"
#include "records/samples/sketch.hpp"

namespace backlash::experiments {
namespace {

/// The machine's speed wanders within milliseconds, so the shorter two turns are, the more of it they share.
constexpr double paired_turn_ms = 1;
constexpr double least_ms_for_a_pass = 30;
constexpr double most_calm_rounds = 60;
/// How many times its allotted time a pass may take to get its calm rounds.
constexpr double patience_for_calm = 6;

/// One side of a pair, and what it has done.
struct PairedSide : SideInRole<Side> {
    PairedSide(const char* name, const SideFactory& from) : SideInRole(name), factory(from) {}

    void start(const PairRequest& request) {
        on_side(role, [&] {
            side = factory.start(request.id, {});
            run.first_ms = side->first_run();
            if (request.is_first) outputs = side->digest();
        });
        pause();
    }

    /// False once it has grown so much that the machine should not bear more.
    bool read_memory(const std::string& pass, std::int64_t executions) {
        const auto memory = on_side(role, [&] { return side->memory(); });
        pause();
        if (!memory) return true;
        run.memory[pass].add(executions, *memory);
        const Series& resident = run.memory.at(pass).resident_bytes;
        return !(resident.back() - resident.front() > analyzers::room_to_grow(factory.context.machine));
    }

    void read_probes(const std::vector<std::string>& passes) {
        for (const std::string& pass : passes) {
            const auto reading = on_side(role, [&] { return side->probe(pass, 1); });
            if (reading) run.probes[pass] = *reading;
        }
    }

    const SideFactory& factory;
    SideRun run;
    Outputs outputs;
};

/// The first run was cold, so a quick pass is timed again.
double execution_ms(const std::string& pass, PairedSide& base, PairedSide& changed, double allotted_ms) {
    const double first_ms = base.run.first_ms.value_or(pass, 0);
    if (first_ms >= allotted_ms) return first_ms;
    Samples before;
    Samples after;
    Alternation alternation({.repeats = first_ms < paired_turn_ms / 2 ? 2 : 1});
    alternation.add(base, before, {pass});
    alternation.add(changed, after, {pass});
    alternation.time_round();
    return execution_for_turns(before.turns.at(pass).min_ms, after.turns.at(pass).min_ms);
}

void time_long_pair(const std::string& pass, PairedSide& base, PairedSide& changed, double each_ms) {
    constexpr double repetition_ms = 4;  // of a program whose turn is a run
    constexpr double patience = 3;       // for both sides, with their stalls and the machine's
    constexpr std::size_t readings_in_a_doubling = 16;
    const bool has_one_round = base.next_process() == nullptr;
    const double ms = execution_ms(pass, base, changed, each_ms);
    const int repeats =
        repeats_within(has_one_round ? each_ms / std::max(ms, repetition_ms) : paired_turn_ms / ms);
    Alternation alternation({.repeats = repeats, .keeps_order = true, .keeps_costs = true});
    alternation.add(base, base.run.side, {pass});
    alternation.add(changed, changed.run.side, {pass});
    // By the faster side's own times, since the first estimate may have met a stall.
    const Series& before = base.run.side.turns.at(pass).ms;
    const Series& after = changed.run.side.turns.at(pass).ms;
    double done_ms = 0;
    std::size_t next_reading = 1;
    const Stopwatch watch;
    do {
        alternation.time_round();
        done_ms += std::min(before.back(), after.back()) * repeats;
        if (before.size() < next_reading) continue;
        // Often at first, since a large leak must be stopped soon.
        next_reading += 1 + before.size() / readings_in_a_doubling;
        const std::int64_t executions = std::ssize(before) * repeats;
        const bool base_fits = base.read_memory(pass, executions);
        if (!changed.read_memory(pass, executions) || !base_fits) break;
    } while (!has_one_round && done_ms < each_ms && watch.ms() < patience * each_ms);
}

/// Gives the share of the time for which a thread waited for a CPU.
std::optional<double> time_pass(const std::string& pass, PairedSide& base, PairedSide& changed,
                                double allotted_ms, const double* known_ms) {
    // Where a turn starts a process, the next round would be no nearer to this one than the next pair is.
    const bool has_one_round = base.next_process() == nullptr;
    double ms = paired_turn_ms;
    if (!has_one_round) ms = known_ms != nullptr ? *known_ms : execution_ms(pass, base, changed, allotted_ms);
    // The same for both sides, or the cold first execution would weigh more on one of them.
    const int repeats = repeats_within(paired_turn_ms / ms);
    Alternation alternation({.repeats = repeats, .keeps_order = true});
    alternation.add(base, base.run.side, {pass});
    alternation.add(changed, changed.run.side, {pass});

    // Counted in calm rounds, so that a pair which meets a burst of other work outlasts it.
    const double wanted = std::min(allotted_ms / (2 * ms * repeats), most_calm_rounds);
    const auto calm_rounds = [&] {
        return static_cast<double>(
            analyzers::calm_log_ratios(base.run.side.turns.at(pass).ms, changed.run.side.turns.at(pass).ms)
                .size());
    };
    const Stopwatch watch;
    do {
        alternation.time_round();
    } while (!has_one_round && calm_rounds() < wanted && watch.ms() < patience_for_calm * allotted_ms);
    return alternation.waiting();
}

/// Gives the largest difference.
double check_agreement(const std::string& id, const Outputs& base, const Outputs& changed) {
    const auto largest = relative_difference(base, changed);
    if (!largest) {
        throw MeasurementError(
            "the two sides' results cannot be matched: they differ in name or size, or one is not finite");
    }
    for (const auto& [name, sums] : base) {
        const double difference = relative_difference({{name, sums}}, {{name, changed.at(name)}}).value();
        if (const double tolerance = analyzers::tolerance_of_result(id, name); !(difference <= tolerance)) {
            throw MeasurementError(
                "the two sides compute different numbers: their results differ by {:.2g} of their "
                "size in {}, and rounding explains {:.2g}",
                difference, name, tolerance);
        }
    }
    return *largest;
}

Pair measure_fresh(const PairRequest& request, PairedSide base, PairedSide changed) {
    const Stopwatch watch;
    // Which is started first decides whose memory lies where, so that is left to chance too.
    const bool base_is_first = std::random_device()() % 2 == 0;
    (base_is_first ? base : changed).start(request);
    (base_is_first ? changed : base).start(request);
    std::optional<double> difference;
    if (!base.outputs.empty() || !changed.outputs.empty()) {
        difference = check_agreement(request.id, base.outputs, changed.outputs);
    }

    // As long as starting took, so that neither the turns nor the number of pairs goes short. A model's steps
    // are long, and scatter more than its processes do.
    const auto passes = static_cast<double>(request.passes.size());
    const double wanted_ms = (base.factory.trains(request.id) ? 2 : 1) * watch.ms();
    const double turns_ms =
        std::max(std::min(wanted_ms, request.allowance_ms - watch.ms()), least_ms_for_a_pass * passes);
    std::optional<double> waiting;
    for (const std::string& pass : request.passes) {
        if (const double long_ms = request.long_ms.value_or(pass, 0); long_ms > 0) {
            time_long_pair(pass, base, changed, long_ms);
        } else {
            waiting = std::max(
                waiting, time_pass(pass, base, changed, turns_ms / passes, request.execution_ms.find(pass)));
        }
    }
    for (PairedSide* one : {&base, &changed}) {
        one->run.side.plan = one->side->plan();
        if (!request.is_first) continue;
        one->run.parts = one->side->parts().parts;
        (one == &base ? changed : base).pause();
        one->read_probes(request.passes);
    }
    return {.index = request.index,
            .base = base.run,
            .new_ = changed.run,
            .difference = difference,
            .waiting = waiting};
}

/// Throws Unsupported if the side skips the case.
void try_alone(const PairRequest& request, PairedSide side) {
    side.start(request);
    for (const std::string& pass : request.passes) side.take_turn(pass, 1);
}

/// Sides can meet if they are of one family.
std::string family_of(SideKind kind) {
    if (kind == SideKind::saved) return "a file of results";
    return kind == SideKind::gbench ? "a Google Benchmark program" : "a library or worker";
}

}  // namespace

Pair PairSource::measure(const PairRequest& request) const {
    if (of_commands) return of_commands(request);
    const Stopwatch watch;
    try {
        PairRequest to_time = request;
        std::erase_if(to_time.passes,
                      [&](const std::string& pass) { return is_one_of(pass, request.profiled); });
        Pair pair = to_time.passes.empty() ? Pair{request.index}
                                           : measure_fresh(to_time, {"base", base}, {"new", new_});
        for (const std::string& pass : request.profiled) {
            pair.profiles[pass] = profile_pair(*this, request.id, pass);
        }
        pair.seconds = watch.seconds();
        return pair;
    } catch (const Unsupported& reason) {
        try_alone(request, {"base", base});
        throw MeasurementError("{}; the base side runs it", reason.what());
    }
}

PairSource open_pair_source(const ResolvedSide& base, const ResolvedSide& changed,
                            const TestbedSettings& settings) {
    if (base.job) return open_command_pairs(base, changed, settings);
    if (family_of(base.info.kind) != family_of(changed.info.kind)) {
        throw InputError("{} is {} and {} is {}; both sides must be of one kind", base.info.label,
                         family_of(base.info.kind), changed.info.label, family_of(changed.info.kind));
    }
    if (base.info.kind == SideKind::saved) {
        throw InputError(
            "the artifact is no program, and saved results cannot take turns; name a worker or a benchmark");
    }
    const auto open = base.info.kind == SideKind::gbench ? gbench_factory : worker_factory;
    SideFactory before = on_side("base", [&] { return open(base, settings); });
    return {std::move(before), on_side("new", [&] { return open(changed, settings); })};
}

}  // namespace backlash::experiments
