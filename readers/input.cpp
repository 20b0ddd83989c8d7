#include "readers/input.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/log_reader.hpp"
#include "readers/text/text_stream.hpp"

namespace backlash::readers {
namespace {

/// The rest of a file that is read whole, cleaned as the lines of a log are.
std::string whole_text(std::string_view start, TextStream& stream, Source& source) {
    std::string text;
    LineSplitter splitter(
        [&](const Line& line) {
            (text += line.text) += '\n';
            ++source.lines;
        },
        std::string::npos);
    splitter.feed(start);
    splitter.feed(stream.rest());
    splitter.finish();
    return text;
}

/// A program's own messages, or the fence of a pasted block, may stand around it.
std::string_view json_within(std::string_view text) {
    const std::size_t start = text.starts_with('{') ? 0 : text.find("\n{") + 1;
    return text.substr(start, text.rfind('}') + 1 - start);
}

void add_saved(SavedResults saved, const std::string& tool, Reading& reading) {
    for (const std::string& id : saved.ids()) {
        const SavedCase& one = *saved.find(id);
        LoggedCase& layer = reading.cases.emplace_back(LoggedCase{.id = id, .error = one.failure});
        for (const auto& [pass, turns] : one.side.turns) {
            layer.passes[pass] = {.impl = one.side.plan.at(pass).impl, .ms = turns.ms};
        }
    }
    if (reading.cases.empty()) reading.lack = "holds no timing";
    reading.source.readings.push_back(
        fmt::format("{}, with {}", tool, counted(reading.cases.size(), "case")));
    reading.saved = std::move(saved);
}

Reading read_log(std::string_view start, TextStream& stream, const ReadOptions& options) {
    LogReader reader(options);
    LineSplitter splitter([&](const Line& line) { reader.read(line); });
    // The stream's own errors name the file already.
    const auto naming_the_file = [&](const auto& action) {
        try {
            return action();
        } catch (const InputError& error) {
            throw InputError("{}: {}", stream.name(), error.what());
        }
    };
    for (std::string_view piece = start; !piece.empty(); piece = stream.next()) {
        naming_the_file([&] { splitter.feed(piece); });
    }
    return naming_the_file([&] {
        splitter.finish();
        return reader.finish(stream.name());
    });
}

}  // namespace

Reading read_input(const std::filesystem::path& file, const ReadOptions& options) {
    TextStream stream(file);
    const std::string_view start = stream.next();
    Reading reading{{.name = stream.name()}};
    if (!options.pattern.empty() || !options.columns.empty()) return read_log(start, stream, options);

    if (contains(start.substr(0, start.find('\n')), Header::tag)) {
        const std::string first(start);
        reading.record = parse_record(first + stream.rest(), stream.name());
    } else if (contains(start, "\"benchmarks\"")) {
        const std::string text = whole_text(start, stream, reading.source);
        add_saved(parse_gbench(json_within(text), stream.name()), "Google Benchmark's JSON", reading);
    } else if (contains(start, "Output template:") || contains(start, "perf,cpu,") ||
               contains(start, "perf,gpu,")) {
        add_saved(parse_benchdnn_output(whole_text(start, stream, reading.source), stream.name()),
                  "benchdnn's output", reading);
    } else if (start.starts_with("{\n  \"format\": ")) {
        reading.lack = "is a report, which has verdicts and no samples; give its record";
    } else {
        return read_log(start, stream, options);
    }
    return reading;
}

Record read_record(const std::filesystem::path& file) {
    return parse_record(read_text(file), file.string());
}

}  // namespace backlash::readers
