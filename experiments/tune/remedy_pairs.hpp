#pragma once

#include <deque>

#include "analyzers/tuning/remedies/remedies.hpp"
#include "analyzers/tuning/screening.hpp"
#include "experiments/pairing/pair_source.hpp"
#include "records/samples/recorder.hpp"

namespace backlash::experiments {

/// Times a job with some remedies against the same with others, and records each pair.
class RemedyPairSource {
public:
    RemedyPairSource(JobRecipe recipe, analyzers::JobRemedies remedies, Recorder& recorder);
    RemedyPairSource(const RemedyPairSource&) = delete;
    RemedyPairSource& operator=(const RemedyPairSource&) = delete;
    ~RemedyPairSource();

    /// Fills in what `pair` asks for. A side that fails is its `error`.
    const RemedyPair& measure(RemedyPair pair, double allowance_ms, double patience_ms);

    const analyzers::RemedyPairs& all() const { return all_; }

private:
    ResolvedSide side_with(const analyzers::JobRemedies& remedies, bool is_check) const;

    JobRecipe recipe_;
    analyzers::JobRemedies remedies_;
    Recorder& recorder_;
    std::map<std::tuple<RemedyPair::Purpose, std::vector<std::string>, std::vector<std::string>>, PairSource>
        sources_;
    std::deque<RemedyPair> pairs_;
    analyzers::RemedyPairs all_;
};

}  // namespace backlash::experiments
