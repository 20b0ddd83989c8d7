#include "store/history_store.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/masking.hpp"

namespace backlash::store {
namespace {

/// Users' text reaches SQLite only as bound values.
template <class... Values>
SQLite::Statement query(const SQLite::Database& database, const char* sql, const Values&... values) {
    SQLite::Statement statement(database, sql);
    [[maybe_unused]] int place = 0;
    (statement.bind(++place, values), ...);
    return statement;
}

SQLite::Transaction writing(SQLite::Database& database) {
    return SQLite::Transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
}

struct StoredResult {
    std::size_t commit = 0;
    Link link;
};

std::unordered_map<std::int64_t, StoredResult> results_of(const SQLite::Database& database,
                                                          const std::vector<Commit>& commits) {
    std::unordered_map<std::string, std::size_t> places;
    for (const Commit& commit : commits) places.emplace(commit.id, places.size());
    std::unordered_map<std::int64_t, StoredResult> results;
    auto rows = query(database,
                      "SELECT results.id, name, base, base_build, build FROM results JOIN commits ON "
                      "commits.id = commit_id");
    while (rows.executeStep()) {
        const auto text = [&](int column) { return rows.getColumn(column).getString(); };
        if (const auto place = places.find(text(1)); place != places.end()) {
            results[rows.getColumn(0).getInt64()] = {
                place->second, {.base = text(2), .base_build = text(3), .build = text(4)}};
        }
    }
    return results;
}

/// From a row whose columns 4 and 5 are a timing's ratio and error.
std::optional<Link> link_in(const SQLite::Statement& row, Link sides) {
    if (row.isColumnNull(4)) return std::nullopt;
    sides.ratio = row.getColumn(4);
    if (!row.isColumnNull(5)) sides.error = row.getColumn(5).getDouble();
    return sides;
}

struct WholeResult {
    Commit commit;
    std::optional<Commit> base;
    Result result;
};

/// As they were added.
std::vector<WholeResult> results_in(const SQLite::Database& database, const std::vector<Commit>& commits) {
    const auto unordered = results_of(database, commits);
    std::vector<WholeResult> results;
    for (const auto& [id, stored] : std::map(unordered.begin(), unordered.end())) {
        WholeResult whole{commits[stored.commit]};
        if (!stored.link.base.empty()) whole.base = {stored.link.base};
        auto rows =
            query(database,
                  "SELECT case_id, pass, ms, impl, ratio, error, machine, digest FROM timings JOIN series ON "
                  "series.id = series_id JOIN results ON results.id = result_id WHERE result_id = ?",
                  id);
        while (rows.executeStep()) {
            const auto text = [&](int column) { return rows.getColumn(column).getString(); };
            whole.result.machine = text(6);
            whole.result.digest = text(7);
            whole.result.timings.push_back(
                {text(0), text(1), rows.getColumn(2), text(3), link_in(rows, stored.link)});
        }
        if (!whole.result.timings.empty()) results.push_back(std::move(whole));
    }
    return results;
}

}  // namespace

template <class Action>
auto HistoryStore::guarded(const Action& action) const {
    try {
        return action();
    } catch (const SQLite::Exception& error) {
        explain_and_throw(error, file_);
    }
}

HistoryStore::HistoryStore(std::filesystem::path file, Opening opening)
    : file_(std::move(file)), database_(guarded([&] { return open_history(file_, opening); })) {}

HistoryStore::~HistoryStore() = default;

std::int64_t HistoryStore::id_of(const Commit& commit) {
    query(*database_, "INSERT OR IGNORE INTO commits (name, subject) VALUES (?, ?)", commit.id,
          masked(commit.subject))
        .exec();
    auto row = query(*database_, "SELECT id FROM commits WHERE name = ?", commit.id);
    row.executeStep();
    return row.getColumn(0);
}

std::int64_t HistoryStore::series_id(const std::string& machine, const Timing& timing) {
    const int paired = timing.link ? 1 : 0;
    const std::string id = masked(timing.case_, TextKind::name);
    auto row =
        query(*database_, "SELECT id FROM series WHERE (machine, case_id, pass, paired) = (?, ?, ?, ?)",
              machine, id, timing.pass, paired);
    if (row.executeStep()) return row.getColumn(0);
    query(*database_, "INSERT INTO series (machine, case_id, pass, paired) VALUES (?, ?, ?, ?)", machine, id,
          timing.pass, paired)
        .exec();
    return database_->getLastInsertRowid();
}

void HistoryStore::add_commits(const std::vector<Commit>& commits) {
    guarded([&] {
        auto transaction = writing(*database_);
        for (const Commit& commit : commits) id_of(commit);
        transaction.commit();
    });
}

bool HistoryStore::add(const Commit& commit, const std::optional<Commit>& base, const Result& result) {
    return guarded([&] {
        auto transaction = writing(*database_);
        if (has(commit.id, result.digest)) return false;
        if (base) id_of(*base);
        const Link sides = result.timings.at(0).link.value_or(Link{});
        query(*database_,
              "INSERT INTO results (commit_id, digest, base, base_build, build) VALUES (?, ?, ?, ?, ?)",
              id_of(commit), result.digest, base ? base->id : "", sides.base_build, sides.build)
            .exec();
        const std::int64_t id = database_->getLastInsertRowid();
        for (const Timing& timing : result.timings) {
            // A suite may list a case twice.
            auto row =
                query(*database_, "INSERT OR IGNORE INTO timings VALUES (?, ?, ?, ?, ?, ?)", id,
                      series_id(result.machine, timing), timing.ms, masked(timing.impl, TextKind::name));
            if (timing.link) row.bind(5, timing.link->ratio);
            if (timing.link && timing.link->error) row.bind(6, *timing.link->error);
            row.exec();
        }
        transaction.commit();
        return true;
    });
}

std::size_t HistoryStore::absorb(const std::filesystem::path& other, const std::vector<Commit>& commits) {
    const HistoryStore source(other, Opening::existing);
    const auto results = source.guarded([&] { return results_in(*source.database_, commits); });
    add_commits(commits);
    return static_cast<std::size_t>(std::ranges::count_if(
        results, [&](const WholeResult& whole) { return add(whole.commit, whole.base, whole.result); }));
}

std::size_t HistoryStore::absorb(const std::filesystem::path& other) {
    const HistoryStore source(other, Opening::existing);
    const std::size_t added = absorb(other, source.commits());
    for (const Acceptance& acceptance : source.acceptances()) accept(acceptance);
    return added;
}

std::vector<ResultSummary> HistoryStore::results() const {
    return guarded([&] {
        std::vector<ResultSummary> all;
        auto rows =
            query(*database_,
                  "SELECT name, digest, machine, added, count(*) FROM results JOIN commits ON commits.id = "
                  "commit_id JOIN timings ON result_id = results.id JOIN series ON series.id = series_id "
                  "GROUP BY results.id ORDER BY results.id");
        while (rows.executeStep()) {
            const auto text = [&](int column) { return rows.getColumn(column).getString(); };
            all.push_back({text(0), text(1), text(2), text(3), rows.getColumn(4).getUInt()});
        }
        return all;
    });
}

void HistoryStore::remove(const std::vector<ResultSummary>& results) {
    guarded([&] {
        auto transaction = writing(*database_);
        for (const ResultSummary& result : results) {
            auto row =
                query(*database_,
                      "SELECT results.id, base FROM results JOIN commits ON commits.id = commit_id WHERE "
                      "name = ? AND digest = ?",
                      result.commit, result.digest);
            if (!row.executeStep()) continue;
            const std::int64_t id = row.getColumn(0);
            const std::string base = row.getColumn(1);
            row.reset();
            query(*database_, "DELETE FROM timings WHERE result_id = ?", id).exec();
            query(*database_, "DELETE FROM results WHERE id = ?", id).exec();
            query(*database_,
                  "DELETE FROM commits WHERE name IN (?, ?) AND NOT EXISTS (SELECT 1 FROM results WHERE "
                  "commit_id = commits.id OR base = name)",
                  result.commit, base)
                .exec();
        }
        database_->exec("DELETE FROM acceptances WHERE commit_id NOT IN (SELECT id FROM commits)");
        transaction.commit();
    });
}

bool HistoryStore::has(const std::string& commit, const std::string& digest) const {
    return guarded([&] {
        return query(*database_,
                     "SELECT 1 FROM results JOIN commits ON commits.id = commit_id WHERE name = ? AND digest "
                     "= ?",
                     commit, digest)
            .executeStep();
    });
}

void HistoryStore::accept(const Acceptance& acceptance) {
    guarded([&] {
        query(*database_, "INSERT OR REPLACE INTO acceptances SELECT id, ?, ?, ? FROM commits WHERE name = ?",
              acceptance.case_, acceptance.is_of_creep ? 1 : 0, masked(acceptance.note), acceptance.commit)
            .exec();
    });
}

bool HistoryStore::withdraw(const Acceptance& acceptance) {
    return guarded([&] {
        return query(*database_,
                     "DELETE FROM acceptances WHERE case_id = ? AND of_creep = ? AND commit_id = (SELECT id "
                     "FROM commits WHERE name = ?)",
                     acceptance.case_, acceptance.is_of_creep ? 1 : 0, acceptance.commit)
                   .exec() > 0;
    });
}

std::vector<Commit> HistoryStore::commits() const {
    return guarded([&] {
        std::vector<Commit> commits;
        for (auto rows = query(*database_, "SELECT name, subject FROM commits ORDER BY id");
             rows.executeStep();) {
            commits.push_back({rows.getColumn(0).getString(), rows.getColumn(1).getString()});
        }
        return commits;
    });
}

std::vector<Acceptance> HistoryStore::acceptances() const {
    return guarded([&] {
        std::vector<Acceptance> all;
        auto rows =
            query(*database_,
                  "SELECT name, case_id, of_creep, note FROM acceptances JOIN commits ON id = commit_id");
        while (rows.executeStep()) {
            all.push_back({rows.getColumn(0).getString(), rows.getColumn(1).getString(),
                           rows.getColumn(2).getInt() != 0, rows.getColumn(3).getString()});
        }
        return all;
    });
}

std::vector<HistorySeries> HistoryStore::series(const std::vector<Commit>& commits) const {
    return guarded([&] {
        const SQLite::Transaction snapshot(*database_);
        const auto results = results_of(*database_, commits);
        std::vector<HistorySeries> all;
        std::unordered_map<std::int64_t, std::size_t> places;
        for (auto rows = query(*database_, "SELECT id, machine, case_id, pass FROM series ORDER BY id");
             rows.executeStep();) {
            places[rows.getColumn(0).getInt64()] = all.size();
            all.push_back({rows.getColumn(1).getString(), rows.getColumn(2).getString(),
                           rows.getColumn(3).getString()});
        }
        for (auto rows =
                 query(*database_,
                       "SELECT result_id, series_id, ms, impl, ratio, error FROM timings ORDER BY result_id");
             rows.executeStep();) {
            const auto result = results.find(rows.getColumn(0).getInt64());
            const auto place = places.find(rows.getColumn(1).getInt64());
            if (result == results.end() || place == places.end()) continue;
            HistorySeries& series = all[place->second];
            series.add(result->second.commit, rows.getColumn(2), rows.getColumn(3).getString());
            if (auto link = link_in(rows, result->second.link)) series.links.push_back(std::move(*link));
        }
        std::erase_if(all, [](const HistorySeries& series) { return series.ms.empty(); });
        return all;
    });
}

}  // namespace backlash::store
