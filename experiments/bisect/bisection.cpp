#include "experiments/bisect/bisection.hpp"

#include <fmt/core.h>

#include <bit>
#include <map>
#include <tuple>

#include "analyzers/changes/bisect/search.hpp"
#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "experiments/builds/repository.hpp"
#include "experiments/process/interruption.hpp"
#include "experiments/soak/paired_soak.hpp"
#include "readers/input.hpp"

namespace backlash::experiments {
namespace {

namespace fs = std::filesystem;

BisectPlan plan_between(const BisectSettings& settings) {
    const Repository repository(settings.recipe.repository);
    for (const std::string& end : {settings.good, settings.bad}) {
        if (end == work_tree) {
            throw InputError("bisect takes commits, not the work tree; commit your changes, or give HEAD");
        }
    }
    BisectPlan plan{.good = repository.resolve(settings.good), .budget_ms = settings.compare.budget_ms};
    plan.commits =
        repository.range(plan.good.id, repository.resolve(settings.bad).id, Repository::Follow::all_parents);
    if (plan.commits.empty()) {
        throw InputError("no commit leads from {} to {}; give the older one first, also for an improvement",
                         settings.good, settings.bad);
    }
    return plan;
}

/// Holds the path of the record of a search that has not ended.
fs::path bookmark_of(const BisectPlan& plan) {
    return cache_folder("bisections") / plan.key;
}

Record unfinished_record(const BisectPlan& plan) {
    try {
        Record record = readers::read_record(try_read(bookmark_of(plan)).value_or(""));
        const auto* earlier = record.first<BisectPlan>();
        return earlier != nullptr && earlier->key == plan.key ? std::move(record) : Record{};
    } catch (const InputError&) {
        return {};
    }
}

/// Measures what the search asks for, and keeps the last two builds at hand.
class CommitMeasurer {
public:
    explicit CommitMeasurer(BisectSettings settings) : settings_(std::move(settings)) {}

    const ResolvedSide& side_of(const std::string& commit, Progress& progress) {
        if (!built_.contains(commit)) {
            built_.emplace(commit, side_of_revision(commit, settings_.recipe, progress));
        }
        return built_.at(commit);
    }

    BisectSample measure(const analyzers::SampleRequest& wanted, const ComparePlan& ends,
                         Progress& progress) {
        throw_if_interrupted();
        const std::string& id = ends.cases.at(wanted.index).id;
        BisectSample sample{wanted.stage, wanted.base, wanted.commit, wanted.index};
        try {
            open_sides(wanted, progress);
            progress.activity(
                fmt::format("{}: {}, pair {}", short_id(wanted.commit), id, wanted.pairs_so_far + 1));
            for (const std::string& pass : wanted.passes) {
                if (!is_one_of(pass, passes_of_both(source_->base.cases, source_->new_.cases, id))) {
                    throw Unsupported("it lacks the case");
                }
            }
            if (wanted.soak_ms) {
                sample.soak = soak(wanted, ends, progress);
            } else {
                sample.pair = source_->measure({wanted.index, id, wanted.passes, wanted.pairs_so_far == 0,
                                                allowance_in(settings_.compare.budget_ms), wanted.long_ms,
                                                wanted.profiled});
            }
        } catch (const Unsupported& reason) {
            sample.skipped = reason.what();
        } catch (const std::runtime_error& error) {
            sample.failure = error.what();
            if (wanted.stage == BisectStage::search) {
                progress.note(fmt::format("Skipping {}: {}", short_id(wanted.commit),
                                          split(error.what(), '\n').front()));
            }
        }
        return sample;
    }

private:
    WholeSoak soak(const analyzers::SampleRequest& wanted, const ComparePlan& ends,
                   Progress& progress) const {
        WholeSoak whole;
        const auto keep = [&](const Entry& entry) {
            if (const auto* plan = std::get_if<PairedSoakPlan>(&entry)) whole.plan = *plan;
            if (const auto* stretch = std::get_if<PairedStretch>(&entry)) whole.stretches.push_back(*stretch);
            if (const auto* trial = std::get_if<PairedTrial>(&entry)) whole.trials.push_back(*trial);
        };
        soak_pair(*source_, ends,
                  {.index = wanted.index,
                   .passes = wanted.passes,
                   .ms = wanted.soak_ms.value(),
                   .has_experiments = wanted.stage == BisectStage::confirmation},
                  keep, progress);
        return whole;
    }

    void open_sides(const analyzers::SampleRequest& wanted, Progress& progress) {
        if (source_ && std::tuple(wanted.stage, wanted.base, wanted.commit) == opened_) return;
        opened_ = {wanted.stage, wanted.base, wanted.commit};
        source_.reset();
        std::erase_if(built_, [&](const auto& built) {
            return built.first != wanted.base && built.first != wanted.commit;
        });
        if (wanted.stage == BisectStage::search) {
            progress.note(fmt::format("{} left, about {}", counted(wanted.suspects, "suspect"),
                                      counted(std::bit_width(wanted.suspects - 1) + 1, "step")));
        } else if (wanted.stage == BisectStage::confirmation) {
            // Both at one time, since a compiler that was replaced during the search would look like a
            // commit.
            built_.clear();
            progress.note(
                fmt::format("Confirming {} against {}", short_id(wanted.commit), short_id(wanted.base)));
        }
        const ResolvedSide& base = side_of(wanted.base, progress);
        source_ = open_pair_source(base, side_of(wanted.commit, progress), settings_.compare.testbed);
    }

    BisectSettings settings_;
    std::map<std::string, ResolvedSide> built_;
    std::tuple<BisectStage, std::string, std::string> opened_;
    std::optional<PairSource> source_;
};

}  // namespace

Comparison prepare_bisection(const BisectSettings& settings, Progress& progress) {
    BisectPlan plan = plan_between(settings);
    const auto measurer = std::make_shared<CommitMeasurer>(settings);
    const ResolvedSide& good = measurer->side_of(plan.good.id, progress);
    const ResolvedSide& bad = measurer->side_of(plan.commits.back().id, progress);
    plan.key = fingerprint_of(
        settings.recipe, settings.compare,
        plan.good.id + plan.commits.back().id + fingerprint_of_build(good) + bad.info.build.value_or(""));
    const Record earlier = unfinished_record(plan);
    Context context;
    ComparePlan ends;
    if (earlier.first<ComparePlan>() != nullptr && earlier.first<Context>() != nullptr) {
        progress.note(fmt::format("Going on from {} of an earlier run",
                                  counted(earlier.all<BisectSample>().size(), "sample")));
        context = *earlier.first<Context>();
        ends = *earlier.first<ComparePlan>();
        plan.passes = earlier.first<BisectPlan>()->passes;
    } else {
        const PairSource source = open_pair_source(good, bad, settings.compare.testbed);
        context = source.new_.context;
        ends = plan_in(source, settings.compare, progress);
        ends.base.label = settings.good;
        ends.new_.label = settings.bad;
        for (const PlannedCase& planned : ends.cases) {
            plan.passes.push_back(planned.skipped
                                      ? std::vector<std::string>{}
                                      : passes_of_both(source.base.cases, source.new_.cases, planned.id));
        }
    }
    return [=](Recorder& recorder, Progress& shown) {
        recorder.add(context);
        recorder.add(ends);
        recorder.add(plan);
        for (const BisectSample* sample : earlier.all<BisectSample>()) recorder.add(*sample);
        if (fs::is_regular_file(recorder.path())) {
            replace_file(bookmark_of(plan), fs::absolute(recorder.path()).string());
        }

        analyzers::RecordedSamples recorded(earlier);
        analyzers::search_commits(ends, plan, [&](const analyzers::SampleRequest& wanted) {
            std::optional<BisectSample> sample = recorded(wanted);
            if (!sample) {
                recorder.add(sample.emplace(measurer->measure(wanted, ends, shown)));
            }
            return sample;
        });
        fs::remove(bookmark_of(plan));
    };
}

}  // namespace backlash::experiments
