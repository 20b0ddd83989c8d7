#include "readers/input.hpp"

#include <fmt/core.h>

#include <set>

#include "base/errors.hpp"
#include "base/figures.hpp"
#include "base/text.hpp"
#include "readers/json_events.hpp"
#include "readers/log_reader.hpp"
#include "readers/profiles/chrome_trace.hpp"
#include "readers/profiles/profiler_table.hpp"
#include "readers/scalars/event_files.hpp"
#include "readers/text/text_stream.hpp"

namespace backlash::readers {
namespace {

/// Cleaned as the lines of a log are, and counted.
std::string plain_text(std::string_view bytes, std::int64_t& lines) {
    std::string text;
    LineSplitter splitter(
        [&](const Line& line) {
            (text += line.text) += '\n';
            ++lines;
        },
        std::string::npos);
    splitter.feed(bytes);
    splitter.finish();
    return text;
}

/// A program's own messages, or the fence of a pasted block, may stand before it.
std::string_view from_first_object(std::string_view text) {
    return text.substr(text.starts_with('{') ? 0 : text.find("\n{") + 1);
}

SavedResults parse_gbench_within(std::string_view text, const std::string& source) {
    text = from_first_object(text);
    return parse_gbench(text.substr(0, text.rfind('}') + 1), source);
}

/// A handler for nlohmann::json::sax_parse that notes the keys of the outermost object, and those further in
/// behind them: "a", "a.b".
struct Outline : JsonEvents {
    bool start_object(std::size_t /*size*/) { return ++depth > 0; }
    bool start_array(std::size_t size) { return start_object(size); }
    bool end_object() { return --depth >= 0; }
    bool end_array() { return end_object(); }

    bool key(std::string& name) {
        if (depth == 1) above = name;
        keys.insert(depth == 1 ? name : above + "." + name);
        return true;
    }

    std::set<std::string> keys;
    std::string above;
    int depth = 0;
};

/// Of the JSON that the text begins with, as far as it goes.
std::set<std::string> outline_of(std::string_view text) {
    Outline outline;
    nlohmann::json::sax_parse(text, &outline, nlohmann::json::input_format_t::json, /*strict=*/false);
    return outline.keys;
}

bool is_chrome_trace(std::string_view start) {
    const std::set<std::string> outline = outline_of(start);
    return outline.contains("traceEvents") || (outline.contains(".ph") && outline.contains(".pid"));
}

struct SavedFormat {
    const char* name;
    SavedResults (*parse)(std::string_view, const std::string&);
};

std::optional<SavedFormat> saved_format_of(const std::string& head) {
    const std::set<std::string> outline = outline_of(from_first_object(head));
    if (outline.contains("benchmarks.real_time") || outline.contains("benchmarks.run_type") ||
        outline.contains("context.num_cpus")) {
        return SavedFormat{"Google Benchmark's JSON", parse_gbench_within};
    }
    if (is_benchdnn_output(head)) return SavedFormat{"benchdnn's output", parse_benchdnn_output};
    // Where a benchmark ran with oneDNN's verbose lines on, those are what it was run for.
    if (contains(head, "_verbose,")) return std::nullopt;
    if (is_gbench_csv(head)) return SavedFormat{"Google Benchmark's CSV", parse_gbench_csv};
    if (is_gbench_console(head)) {
        return SavedFormat{"Google Benchmark's console output", parse_gbench_console};
    }
    return std::nullopt;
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
    if (saved.untimed > 0) {
        reading.source.readings.back() +=
            fmt::format("; left out: {} without a time", counted(saved.untimed, "row"));
    }
    reading.saved = std::move(saved);
}

Reading read_log(std::string_view start, TextStream& stream, const ReadOptions& options) {
    LogReader reader(options);
    ProfilerTables profiles;
    LineSplitter splitter([&](const Line& line) {
        if (!profiles.read(line)) reader.read(line);
    });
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
        Reading reading = reader.finish(stream.name());
        profiles.finish(reading);
        return reading;
    });
}

}  // namespace

Reading read_input(const std::filesystem::path& file, const ReadOptions& options) {
    if (const auto files = event_files_at(file); !files.empty()) {
        return read_event_files(file, files, options);
    }
    if (std::error_code ignored; file != "-" && std::filesystem::is_directory(file, ignored)) {
        throw InputError("{} is a directory, and has no TensorBoard event file in it", file.string());
    }
    TextStream stream(file);
    const std::string_view start = stream.next();
    if (is_chrome_trace(start)) return read_chrome_trace(start, stream, options);
    Reading reading{{.name = stream.name()}};
    const bool is_record = contains(start.substr(0, start.find('\n')), Header::tag);
    if (!is_record && (!options.pattern.empty() || !options.columns.empty())) {
        return read_log(start, stream, options);
    }

    if (is_record) {
        const std::string first(start);
        reading.record = parse_record(first + stream.rest(), stream.name());
    } else if (start.starts_with("{\n  \"format\": ")) {
        reading.lack = "is a report, which has verdicts and no samples; give its record";
    } else if (std::int64_t lines = 0; const auto format = saved_format_of(plain_text(start, lines))) {
        const std::string first(start);
        add_saved(format->parse(plain_text(first + stream.rest(), reading.source.lines), stream.name()),
                  format->name, reading);
    } else {
        return read_log(start, stream, options);
    }
    return reading;
}

Record read_record(const std::filesystem::path& file) {
    return parse_record(read_text(file), file.string());
}

}  // namespace backlash::readers
