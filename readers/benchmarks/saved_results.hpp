#pragma once

// Timings that another run, or another tool, left in a file.

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "records/samples/entries.hpp"

namespace backlash::readers {

struct SavedCase {
    Samples side;  // its turns are independent samples, in no rounds
    std::int64_t repeats = 1;
    std::optional<std::string> failure;  // why it has no samples, or lacks some
};

class SavedResults {
public:
    /// Adds the case if it is new.
    SavedCase& operator[](const std::string& id);
    const SavedCase* find(const std::string& id) const;
    /// In the order of the file.
    const std::vector<std::string>& ids() const { return ids_; }

    void add_sample(const std::string& id, const std::string& pass, double ms, const std::string& impl);

    std::optional<Hello> worker;  // what the file says about the library and the threads
    std::string machine;          // what it says about the processor
    bool is_of_one_run = false;

private:
    std::vector<std::string> ids_;
    std::map<std::string, SavedCase> cases_;
};

/// A record of `run`, Google Benchmark's JSON, benchdnn's output, a verbose log or a table of passes.
/// Throws InputError for anything else.
SavedResults read_saved_results(const std::filesystem::path& file);

// These throw InputError, naming `source`, for text that is not of their kind.
SavedResults parse_gbench(std::string_view text, const std::string& source);
SavedResults parse_benchdnn_output(std::string_view text, const std::string& source);

struct CaseAndPass {
    std::string id;
    std::string pass;
};

/// A part such as /fwd in a benchmark's name is its pass; one without has the pass `time`.
CaseAndPass split_benchmark_name(const std::string& name);

}  // namespace backlash::readers
