#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analyzers/changes/changes.hpp"
#include "base/stopwatch.hpp"
#include "experiments/pairing/alternation.hpp"
#include "experiments/pairing/pair_source.hpp"
#include "records/samples/sketch.hpp"

namespace backlash::experiments {
namespace {

constexpr std::array roles{"base", "new"};

/// The side's own variables win over --threads and pinning, since they are what is being compared.
TestbedSettings settings_for(const SideInfo& side, TestbedSettings settings) {
    if (const std::string* count = side.environment.find("OMP_NUM_THREADS")) {
        settings.threads = probes::parse_thread_count("OMP_NUM_THREADS", *count);
    }
    for (const char* binding : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}) {
        settings.pin = settings.pin && !side.environment.contains(binding);
    }
    return settings;
}

/// Says which side an error came from.
template <class Action>
auto on_side(std::size_t side, const Action& action) {
    try {
        return action();
    } catch (const Unsupported& reason) {
        throw Unsupported(fmt::format("the {} side skips it: {}", roles.at(side), reason.what()));
    } catch (const MeasurementError& error) {
        throw MeasurementError(fmt::format("on the {} side, {}", roles.at(side), error.what()));
    }
}

/// The machine's speed wanders within milliseconds, so the shorter two turns are, the more of it they share.
/// Both sides get the same number, or the cold first execution would weigh more on one of them.
int repeats_for(double ms) {
    constexpr double turn_ms = 1;
    return static_cast<int>(std::clamp(turn_ms / ms, 1.0, 500.0));
}

class WorkerPairs : public PairSource {
public:
    WorkerPairs(const ResolvedSide& before, const ResolvedSide& after, const TestbedSettings& settings) {
        const auto open = [&](std::size_t side, const ResolvedSide& resolved, SideInfo& info,
                              PassesByCase& cases) {
            on_side(side, [&] {
                const Testbed& testbed =
                    testbeds_.at(side).emplace(settings_for(resolved.info, settings), resolved.program);
                info = resolved.info;
                info.worker = testbed.context().worker;
                if (info.kind == SideKind::worker) cases = testbed.start_worker()->cases();
            });
        };
        open(0, before, base, base_cases);
        open(1, after, new_, new_cases);
        context = testbeds_[1]->context();
    }

    Pair play(const PairRequest& request) override {
        const Stopwatch watch;
        Pair pair;
        const std::array runs{&pair.base, &pair.new_};
        std::array<std::unique_ptr<Worker>, 2> workers;
        std::array<Outputs, 2> outputs;
        // Which is started first decides whose memory lies where, so that is left to chance too.
        const std::size_t first = random_() % 2;
        for (const std::size_t side : {first, 1 - first}) {
            on_side(side, [&] {
                PreparedWorker bench = testbeds_.at(side)->set_up(request.id);
                runs.at(side)->side = bench.side;
                runs.at(side)->first_ms = bench.worker->first_run();
                if (request.is_first) outputs.at(side) = bench.worker->digest();
                bench.worker->process().stop();
                workers.at(side) = std::move(bench.worker);
            });
        }
        if (!outputs[0].empty() || !outputs[1].empty()) {
            pair.difference = relative_difference(outputs[0], outputs[1]);
            if (const auto problem = analyzers::disagreement(request.id, pair.difference))
                throw MeasurementError(*problem);
        }

        // As long as starting took, so that neither the turns nor the number of pairs goes short.
        const double turns_ms =
            std::min(std::max(watch.ms(), least_turns_ms * static_cast<double>(request.passes.size())),
                     request.allowance_ms - watch.ms());
        for (const std::string& pass : request.passes) {
            take_turns(pass, *workers[0], *workers[1], pair,
                       turns_ms / static_cast<double>(request.passes.size()));
        }
        for (std::size_t side = 0; side < 2 && request.is_first; ++side) {
            workers.at(1 - side)->process().stop();
            for (const std::string& pass : request.passes) {
                runs.at(side)->probes[pass] = on_side(side, [&] { return workers.at(side)->probe(pass, 1); });
            }
        }
        return pair;
    }

private:
    static constexpr double least_turns_ms = 30;

    void take_turns(const std::string& pass, Worker& before, Worker& after, Pair& pair, double for_ms) {
        // The first run was cold, so a quick pass is timed again to learn its length. The side that goes last
        // is the warmer in the first round, so that is left to chance.
        double ms = pair.base.first_ms.value_or(pass, 0);
        if (ms < for_ms) {
            const std::array workers{&before, &after};
            const int repeats = ms < 0.5 ? 2 : 1;
            const std::size_t first = random_() % 2;
            std::array<double, 2> each{};
            for (const std::size_t side : {first, 1 - first}) {
                workers.at(1 - side)->process().stop();
                each.at(side) =
                    std::ranges::min(on_side(side, [&] { return workers.at(side)->time(pass, repeats); }));
            }
            // By the faster side, unless that made the other's turns far too long.
            ms = std::max(std::ranges::min(each), std::ranges::max(each) / 10);
        }
        Alternation alternation(repeats_for(ms));
        alternation.add(before, pair.base.side, {pass});
        alternation.add(after, pair.new_.side, {pass});
        // Counted in calm rounds, so that a pair which meets a burst of other work outlasts it.
        constexpr double most_rounds = 60;
        constexpr double patience = 6;
        const double wanted = std::min(for_ms / (2 * ms * repeats_for(ms)), most_rounds);
        const auto calm_rounds = [&] {
            return static_cast<double>(
                analyzers::calm_log_ratios(pair.base.side.turns.at(pass).ms, pair.new_.side.turns.at(pass).ms)
                    .size());
        };
        const Stopwatch watch;
        do {
            alternation.time_round();
        } while (calm_rounds() < wanted && watch.ms() < patience * for_ms);
    }

    std::array<std::optional<Testbed>, 2> testbeds_;
    std::mt19937 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<PairSource> worker_pairs(const ResolvedSide& base, const ResolvedSide& changed,
                                         const TestbedSettings& settings) {
    return std::make_unique<WorkerPairs>(base, changed, settings);
}

}  // namespace backlash::experiments
