#include "store/connection.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace backlash::store {
namespace {

constexpr int application_id = 0x424b4c53;  // BKLS
constexpr int schema_version = 1;
constexpr int patience_ms = 300'000;

// Timings lie in the order in which they were added, so an add writes a few pages however long the history
// is.
constexpr const char* schema = R"(
CREATE TABLE commits (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, subject TEXT NOT NULL);
CREATE TABLE series (
    id INTEGER PRIMARY KEY, machine TEXT NOT NULL, case_id TEXT NOT NULL, pass TEXT NOT NULL,
    paired INTEGER NOT NULL, UNIQUE (machine, case_id, pass, paired));
CREATE TABLE results (
    id INTEGER PRIMARY KEY, commit_id INTEGER NOT NULL REFERENCES commits, digest TEXT NOT NULL,
    added TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, base TEXT, base_build TEXT, build TEXT,
    UNIQUE (commit_id, digest));
CREATE TABLE timings (
    result_id INTEGER NOT NULL REFERENCES results, series_id INTEGER NOT NULL REFERENCES series,
    ms REAL NOT NULL, impl TEXT NOT NULL, ratio REAL, error REAL,
    PRIMARY KEY (result_id, series_id)) WITHOUT ROWID;
CREATE TABLE acceptances (
    commit_id INTEGER NOT NULL REFERENCES commits, case_id TEXT NOT NULL, of_creep INTEGER NOT NULL,
    note TEXT NOT NULL, PRIMARY KEY (commit_id, case_id, of_creep));
)";

[[noreturn]] void refuse_as_foreign(const std::filesystem::path& file) {
    throw InputError("{} is not a backlash history; name another file with --db", file.string());
}

/// False if it is empty.
bool has_our_schema(SQLite::Database& database, const std::filesystem::path& file) {
    SQLite::Statement facts(database,
                            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                            "FROM pragma_application_id, pragma_user_version");
    facts.executeStep();
    const int application = facts.getColumn(0);
    const int version = facts.getColumn(1);
    if (application == 0 && version == 0 && facts.getColumn(2).getInt() == 0) return false;
    if (application != application_id) refuse_as_foreign(file);
    if (version > schema_version) {
        throw InputError("{} has schema {}, and this backlash reads up to {}; use a later backlash",
                         file.string(), version, schema_version);
    }
    return true;
}

}  // namespace

std::unique_ptr<SQLite::Database> open_history(const std::filesystem::path& file, Opening opening) {
    std::error_code ignored;
    const auto refuse_as_missing = [&] {
        throw InputError(
            "there is no history in {}; start one with backlash history add, or name one with --db",
            file.string());
    };
    if (!std::filesystem::exists(file, ignored)) {
        if (opening == Opening::existing) refuse_as_missing();
    } else if (!std::filesystem::is_regular_file(file, ignored) ||
               std::filesystem::file_size(file, ignored) == 1) {
        refuse_as_foreign(file);  // SQLite takes a file of one byte for an empty one
    }
    make_folder(file.parent_path(), ignored);
    // For writing even to read, so that it can undo the half of a write that was killed. By its absolute
    // path, since names such as :memory: mean something else.
    auto database = std::make_unique<SQLite::Database>(
        std::filesystem::absolute(file).string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, patience_ms);
    if (has_our_schema(*database, file)) return database;
    if (opening == Opening::existing) refuse_as_missing();

    SQLite::Transaction transaction(*database, SQLite::TransactionBehavior::IMMEDIATE);
    // Another job may have been first.
    if (!has_our_schema(*database, file)) {
        database->exec(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", schema,
                                   application_id, schema_version));
    }
    transaction.commit();
    return database;
}

void explain_and_throw(const SQLite::Exception& error, const std::filesystem::path& file) {
    const int code = error.getErrorCode();
    if (code == SQLITE_NOTADB) refuse_as_foreign(file);
    if (code == SQLITE_CORRUPT || code == SQLITE_ERROR) {
        throw InputError("{} is damaged ({}); restore it, or save what is left with sqlite3's .recover",
                         file.string(), error.what());
    }
    if (code == SQLITE_CANTOPEN || code == SQLITE_READONLY) {
        throw InputError("cannot use {}: {}; name another file with --db", file.string(), error.what());
    }
    throw MeasurementError("cannot use {}: {}; what it held before is whole", file.string(), error.what());
}

}  // namespace backlash::store
