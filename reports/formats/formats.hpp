#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reports/document.hpp"

namespace backlash::reports {

struct RenderOptions {
    bool colour = false;
    std::string chart_folder;  // where Markdown finds the files of `render_charts`; empty for no charts
};

struct Format {
    std::string name;
    std::vector<std::string> extensions;
    std::string (*render)(const Document&, const RenderOptions&);
};

std::string render_text(const Document& document, const RenderOptions& options);
std::string render_markdown(const Document& document, const RenderOptions& options);
std::string render_html(const Document& document, const RenderOptions& options);
std::string render_json(const Document& document, const RenderOptions& options);

std::string render_junit(const Document& document, const RenderOptions& options);

/// Google Benchmark's JSON.
std::string render_gbench(const Document& document, const RenderOptions& options);

/// A line for each stack with its microseconds, as speedscope and flamegraph.pl read them.
std::string render_folded(const Document& document, const RenderOptions& options);
/// The format has no comments, so a stack without weight says whose the file is.
inline constexpr std::string_view end_of_folded = "[microseconds, from backlash] 0\n";

/// SVG files by their names.
Named<std::string> render_charts(const Document& document);

/// Cases that were not measured, as the `cases` of a JSON report.
std::string render_case_list(const std::vector<PlannedCase>& cases);

std::vector<std::string> format_names();

/// By name if there is one, else by the extension of the output, else text. Throws InputError for an unknown
/// name.
const Format& choose_format(const std::string& name, const std::filesystem::path& output);

}  // namespace backlash::reports
