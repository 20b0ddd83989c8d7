#pragma once

// Timings that another run, or another tool, left in a file.

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "readers/options.hpp"
#include "records/samples/entries.hpp"

namespace backlash::readers {

struct SavedCase {
    Samples side;  // its turns are independent samples, in no rounds
    std::int64_t repeats = 1;
    std::optional<std::string> failure;  // why it has no samples, or lacks some
    Named<double> lone_ms;               // of the passes whose one sample is a single execution
    Named<double> average_ms;            // where the samples are minima
    Named<std::vector<double>> creation_ms;
    double seconds = 0;    // that a series lasted, if that is known
    double rounding = 0;   // the last printed digit, as a share
    std::string likeness;  // what its id would share with that of another dialect
};

class SavedResults {
public:
    /// Adds the case if it is new.
    SavedCase& operator[](const std::string& id);
    const SavedCase* find(const std::string& id) const;
    /// In the order of the file.
    const std::vector<std::string>& ids() const { return ids_; }

    /// Gives some cases other ids, which must be new.
    void rename(const std::map<std::string, std::string>& new_ids);

    void add_sample(const std::string& id, const std::string& pass, double ms, const std::string& impl);

    std::optional<Hello> worker;  // what the file says about the library and the threads
    std::string machine;          // what it says about the processor
    bool is_of_one_run = false;
    std::size_t untimed = 0;  // samples that held no time
    int dialect = 0;          // files of different ones spell the same case differently
    std::vector<std::pair<std::string, std::string>> skipped;  // cases, each with a pass or none for all
    std::vector<std::string> readings;                         // how a log was understood

private:
    std::vector<std::string> ids_;
    std::map<std::string, SavedCase> cases_;
};

/// Whatever `read_input` finds timings in. Each column of a series is a case whose one pass, `timed::step`,
/// has its times in their order. Throws InputError for anything else.
SavedResults read_saved_results(const std::filesystem::path& file, const ReadOptions& options = {});

// These take the start of a file.
bool is_gbench_console(std::string_view text);
bool is_gbench_csv(std::string_view text);
bool is_benchdnn_output(std::string_view text);

// These throw InputError, naming `source`, for text that is not of their kind.
SavedResults parse_gbench(std::string_view text, const std::string& source);
SavedResults parse_gbench_console(std::string_view text, const std::string& source);
SavedResults parse_gbench_csv(std::string_view text, const std::string& source);
SavedResults parse_benchdnn_output(std::string_view text, const std::string& source);

struct CaseAndPass {
    std::string id;
    std::string pass;
};

/// A part such as /fwd in a benchmark's name is its pass; one without has the pass `time`.
CaseAndPass split_benchmark_name(const std::string& name);

}  // namespace backlash::readers
