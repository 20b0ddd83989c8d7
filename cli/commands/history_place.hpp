#pragma once

#include "cli/options/project.hpp"
#include "experiments/builds/repository.hpp"
#include "records/results/report.hpp"
#include "store/history_store.hpp"

namespace backlash::cli {

/// The database that the arguments name, and the repository whose commits it follows, if there is one.
class HistoryPlace {
public:
    explicit HistoryPlace(const Project& project);

    const std::filesystem::path& file() const { return file_; }

    /// In a repository, the commit of that revision. Throws InputError if it has none.
    Commit commit_named(const std::string& name) const;

    /// An id as a report shows it is enough, also without the repository.
    std::string stored_commit(const std::string& name, const store::HistoryStore& store) const;

    /// With the commits of one line of ancestry, and the project's thresholds.
    HistoryPlan plan_for(const store::HistoryStore& store) const;

    /// Those that --filter, --machine and --threads leave.
    std::vector<HistorySeries> series_in(const store::HistoryStore& store,
                                         const std::vector<Commit>& commits) const;

    /// The database holds the samples, so a record is written only where --record asks for one.
    Report report_on(const store::HistoryStore& store, const std::optional<Shard>& shard = {}) const;

private:
    const Project& project_;
    std::optional<experiments::Repository> repository_;
    std::filesystem::path file_;
};

Option database_option();

/// The command's own options, and then --db and --repo.
std::vector<Option> with_history_options(std::vector<Option> own);

}  // namespace backlash::cli
