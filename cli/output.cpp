#include "cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"
#include "readers/onednn/logged_suite.hpp"
#include "records/samples/recorder.hpp"
#include "reports/formats/recognition.hpp"

namespace backlash::cli {
namespace {

/// Tells a list of ours from a suite that a user wrote.
constexpr std::string_view listed_suite_start = "# Listed by backlash run --list.\n";

bool writes_a_suite(const Arguments& arguments, const reports::Format& format) {
    const std::string suite = arguments.text("emit-suite");
    return (arguments.has("list") && format.name != "json") ||
           (arguments.has("emit-suite") && (suite.empty() || suite == "-" || arguments.positional().empty()));
}

}  // namespace

std::vector<Option> output_options() {
    return {{"format", "NAME",
             either(reports::format_names()) + "\n(default: from the extension of --output, else text)",
             false, "", reports::format_names()},
            {"output", "FILE", "write the report to this file"},
            {"charts", "", "with Markdown in a file, link charts in a folder beside it"},
            fail_on_option()};
}

std::vector<Option> failing_on(const std::string& kinds, std::vector<Option> options) {
    std::ranges::find(options, "fail-on", &Option::name)->usual = kinds;
    return options;
}

Output::Output(const Arguments& arguments, Stream usual)
    : stream_(arguments.has("output") ? Stream::output : usual),
      file_(arguments.text("output") == "-" ? "" : arguments.text("output")),
      format_(reports::choose_format(arguments.text("format"), file_)),
      gate_(arguments) {
    if (arguments.has("charts")) {
        if (file_.empty() || format_.name != "markdown") {
            throw InputError("--charts is for Markdown in a file; give --output FILE.md");
        }
        chart_folder_ = file_.parent_path() / (file_.stem().string() + "-charts");
    }
    protect(arguments.text("record"));
    if (!writes_a_suite(arguments, format_)) check_files();
    Recorder::check_place(arguments.text("record"));
}

void Output::check_files() const {
    namespace fs = std::filesystem;
    if (!file_.empty()) check_replaceable("--output", file_, reports::is_report);
    std::error_code error;
    if (!fs::exists(chart_folder_, error)) return;
    if (!fs::is_directory(chart_folder_, error)) {
        throw InputError("--charts needs the folder {}, which is a file; give --output another name",
                         chart_folder_.string());
    }
    for (const fs::path& file : fs::directory_iterator(chart_folder_, error)) {
        if (file.filename().string().starts_with("chart-") && file.extension() == ".svg") {
            check_replaceable("--charts", file, reports::is_chart);
        }
    }
}

void Output::protect(const std::filesystem::path& file) const {
    check_apart("--output", file_, file);
}

int Output::deliver(const Report& report) const {
    const reports::Document document = reports::compose(
        report, format_.name == "markdown" ? reports::Medium::comment : reports::Medium::usual);
    try {
        check_files();
    } catch (const InputError& error) {
        throw MeasurementError(error.what());  // it was made meanwhile, as by a watched job
    }
    if (!chart_folder_.empty()) {
        std::filesystem::create_directories(chart_folder_);
        for (const auto& [name, svg] : reports::render_charts(document)) {
            replace_file(chart_folder_ / name, svg);
        }
    }
    const bool colour =
        file_.empty() && takes_colour(stream_ == Stream::error ? STDERR_FILENO : STDOUT_FILENO);
    write(format_.render(document, {colour, chart_folder_.filename()}));
    return gate_.status_of(report);
}

void Output::write(const std::string& text) const {
    if (stream_ == Stream::error) {
        write_all(STDERR_FILENO, text);
    } else if (file_.empty()) {
        print(text);
    } else {
        replace_file(file_, text);
    }
}

void Output::write_suite(const std::string& suite) const {
    if (file_.empty() || is_stream(file_)) return write(suite);
    check_suite_place("--output", file_, suite);
    write(suite.starts_with(readers::emitted_suite_start) ? suite : std::string(listed_suite_start) + suite);
}

void check_apart(const std::string& flag, const std::filesystem::path& written,
                 const std::filesystem::path& other) {
    std::error_code error;
    if (written.empty() || other.empty() || std::filesystem::is_other(written, error)) return;
    if (through_links(written) == through_links(other)) {
        throw InputError("{} would replace {}; give it another name", flag, other.string());
    }
}

void check_suite_place(const std::string& flag, const std::filesystem::path& file, std::string_view suite) {
    check_replaceable(flag, file, [&](std::string_view earlier) {
        return earlier == suite || earlier.starts_with(readers::emitted_suite_start) ||
               earlier.starts_with(listed_suite_start);
    });
}

void print(const std::string& text) {
    if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) {
        throw MeasurementError("cannot write to standard output: " + system_error_text());
    }
}

}  // namespace backlash::cli
