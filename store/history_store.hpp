#pragma once

#include "records/samples/history.hpp"
#include "store/connection.hpp"

namespace backlash::store {

/// A result as it is listed and removed.
struct ResultSummary {
    std::string commit;
    std::string digest;
    std::string machine;
    std::string added;
    std::size_t timings = 0;
};

/// The results of many commits in one SQLite file. Each call is one transaction, and waits for other writers.
/// Any throws InputError for a file that is at fault, and MeasurementError for a full disk and the like.
class HistoryStore {
public:
    HistoryStore(std::filesystem::path file, Opening opening);
    HistoryStore(const HistoryStore&) = delete;
    HistoryStore& operator=(const HistoryStore&) = delete;
    ~HistoryStore();

    const std::filesystem::path& file() const { return file_; }

    /// Puts those that are new after the ones that it has.
    void add_commits(const std::vector<Commit>& commits);

    /// With the base of its links, if that is a commit. False if the result was there already.
    bool add(const Commit& commit, const std::optional<Commit>& base, const Result& result);

    /// Copies what another history has of these commits, and this one lacks. Gives the number of results.
    std::size_t absorb(const std::filesystem::path& other, const std::vector<Commit>& commits);

    /// All of it, with what was accepted there.
    std::size_t absorb(const std::filesystem::path& other);

    /// As they were added.
    std::vector<ResultSummary> results() const;

    /// With them go the commits that only they named, and what was accepted at those.
    void remove(const std::vector<ResultSummary>& results);

    bool has(const std::string& commit, const std::string& digest) const;

    void accept(const Acceptance& acceptance);

    /// False if there was none.
    bool withdraw(const Acceptance& acceptance);

    /// In the order in which they were added.
    std::vector<Commit> commits() const;
    std::vector<Acceptance> acceptances() const;

    /// With the timings of these commits only.
    std::vector<HistorySeries> series(const std::vector<Commit>& commits) const;

private:
    template <class Action>
    auto guarded(const Action& action) const;

    std::int64_t id_of(const Commit& commit);
    std::int64_t series_id(const std::string& machine, const Timing& timing);

    std::filesystem::path file_;
    std::unique_ptr<SQLite::Database> database_;
};

}  // namespace backlash::store
