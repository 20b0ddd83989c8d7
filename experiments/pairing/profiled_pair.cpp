#include "experiments/pairing/profiled_pair.hpp"

#include <future>
#include <numeric>

#include "base/stopwatch.hpp"
#include "experiments/pairing/alternation.hpp"
#include "experiments/pairing/code_sampler.hpp"
#include "experiments/pairing/side_in_role.hpp"
#include "stats/descriptive.hpp"

namespace backlash::experiments {
namespace {

double timed_ms_in(const Turns& turns, int repeats) {
    return std::reduce(turns.ms.begin(), turns.ms.end()) * repeats;
}

struct SampledSide : SideInRole<Side> {
    SampledSide(const char* name, const SideFactory& factory, const std::string& id)
        : SideInRole(name), threads(factory.context.threads) {
        Environment more;
        for (const auto& [variable, value] : factory.info.environment) {
            if (variable == "LD_PRELOAD" || variable == "PYTHONPATH") more[variable] = value;
        }
        add_profiler(more, sampler.mailbox());
        sampler.switch_on();
        on_side(role, [&] {
            side = factory.start(id, more);
            side->first_run();
        });
        pause();
    }

    /// A benchmark's process can only be read while its turn lasts.
    std::vector<TurnSample> take_turn(const std::string& pass, int repeats) override {
        constexpr std::chrono::milliseconds nap(20);
        auto turn = std::async(next_process() != nullptr ? std::launch::deferred : std::launch::async,
                               [&] { return SideInRole::take_turn(pass, repeats); });
        while (turn.wait_for(nap) == std::future_status::timeout) sampler.collect();
        std::vector<TurnSample> samples = turn.get();
        pause();
        sampler.collect();
        return samples;
    }

    void start_over() {
        sampler.forget_samples();
        if (const Process* process = next_process()) sampler.follow_team(process->id(), threads);
    }

    std::optional<TeamProfile> team_for(const Turns& turns) {
        return sampler.team_profile(static_cast<double>(turns.ms.size()) * turns.repeats);
    }

    /// The samples give the shares, and the side's own times the whole.
    SampledCode code_for(const Turns& turns) {
        const double sampled_ms = sampler.total_ms();
        // Then its work is done elsewhere, as on a device.
        if (sampled_ms < timed_ms_in(turns, next_process() != nullptr ? turns.repeats : 1) / 4) return {};
        return sampler.code_in(sampled_ms / stats::median(turns.ms));
    }

    CodeSampler sampler;
    int threads;
};

}  // namespace

PairedProfile profile_pair(const PairSource& source, const std::string& id, const std::string& pass) {
    constexpr double turn_ms = 10;
    constexpr double each_ms = 150;
    SampledSide base("base", source.base, id);
    SampledSide changed("new", source.new_, id);
    const double ms = std::max(base.take_turn(pass, 1).front().pace.step_ms,
                               changed.take_turn(pass, 1).front().pace.step_ms);
    // A benchmark's turn is a run of repetitions, which take about 4 ms each.
    const int repeats =
        repeats_within(base.next_process() != nullptr ? turn_ms / ms : each_ms / std::max(ms, 4.0));
    Samples before;
    Samples after;
    Alternation alternation({.repeats = repeats, .keeps_order = true});
    alternation.add(base, before, {pass});
    alternation.add(changed, after, {pass});
    for (SampledSide* one : {&base, &changed}) one->start_over();
    for (const Stopwatch watch;
         watch.ms() < 2 * each_ms && timed_ms_in(before.turns.at(pass), repeats) < each_ms;) {
        alternation.time_round();
    }
    return {base.code_for(before.turns.at(pass)), changed.code_for(after.turns.at(pass)),
            base.team_for(before.turns.at(pass)), changed.team_for(after.turns.at(pass))};
}

TeamProfile profile_pass(const Testbed& testbed, const std::string& id, const std::string& pass) {
    constexpr double turn_ms = 50;
    constexpr double all_ms = 500;
    const auto start = [&](const std::string& wanted, const Environment& more) {
        return testbed.set_up(wanted, {}, more);
    };
    SampledSide side("sampled", {.context = testbed.context(), .start = start}, id);
    Samples samples;
    Alternation alternation(
        {.repeats = repeats_within(turn_ms / side.take_turn(pass, 1).front().pace.step_ms)});
    alternation.add(side, samples, {pass});
    side.start_over();
    for (const Stopwatch watch; watch.ms() < all_ms;) alternation.time_round();
    return side.team_for(samples.turns.at(pass)).value();
}

}  // namespace backlash::experiments
