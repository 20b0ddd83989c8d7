#pragma once

#include "base/files.hpp"
#include "cli/gate.hpp"
#include "cli/options/arguments.hpp"
#include "reports/formats/formats.hpp"

namespace backlash::cli {

std::vector<Option> output_options();

/// With another default for --fail-on.
std::vector<Option> failing_on(const std::string& kinds, std::vector<Option> options);

/// Where a report goes and what status it gives. It is made before anything is measured, so that a bad flag
/// costs no time.
class Output {
public:
    enum class Stream { output, error };

    /// `usual` is where it goes without --output.
    /// Throws InputError if it would replace anything but an earlier report.
    explicit Output(const Arguments& arguments, Stream usual = Stream::output);

    const reports::Format& format() const { return format_; }

    /// Whether it is HTML in a file, which can be written again.
    bool is_a_page() const { return format_.name == "html" && !file_.empty() && !is_stream(file_); }

    void fail_on_nothing() { gate_.fail_on_nothing(); }

    /// Throws InputError if writing the report would replace this file.
    void protect(const std::filesystem::path& file) const;

    /// Writes the report, and gives the exit status.
    int deliver(const Report& report) const;
    void write(const std::string& text) const;

    /// In place of a report. It replaces only a suite that we wrote.
    void write_suite(const std::string& suite) const;

private:
    void check_files() const;

    Stream stream_;
    std::filesystem::path file_;
    std::filesystem::path chart_folder_;
    const reports::Format& format_;
    Gate gate_;
};

/// Throws InputError if the flag would write over the other file, which need not exist yet.
void check_apart(const std::string& flag, const std::filesystem::path& written,
                 const std::filesystem::path& other);

/// Throws InputError unless the file may give way to a suite: see `check_replaceable`.
void check_suite_place(const std::string& flag, const std::filesystem::path& file, std::string_view suite);

/// Throws MeasurementError if standard output is full. A reader that has gone, such as `head`, is no error.
void print(const std::string& text);

}  // namespace backlash::cli
