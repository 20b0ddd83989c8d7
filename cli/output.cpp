#include "cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/terminal.hpp"

namespace backlash::cli {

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
    if (!file_.empty()) check_writable(file_);
    if (!arguments.has("charts")) return;
    if (file_.empty() || format_.name != "markdown") {
        throw InputError("--charts is for Markdown in a file; give --output FILE.md");
    }
    chart_folder_ = file_.parent_path() / (file_.stem().string() + "-charts");
}

void Output::protect(const std::filesystem::path& file) const {
    namespace fs = std::filesystem;
    std::error_code error;
    if (file_.empty() || file.empty() || fs::is_other(file_, error)) return;
    if (through_links(file_) == through_links(file)) {
        throw InputError("--output would replace {}; give it another name", file.string());
    }
}

int Output::deliver(const Report& report) const {
    const reports::Document document = reports::compose(report);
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

void print(const std::string& text) {
    if (!write_all(STDOUT_FILENO, text) && errno != EPIPE) {
        throw MeasurementError("cannot write to standard output: " + system_error_text());
    }
}

}  // namespace backlash::cli
