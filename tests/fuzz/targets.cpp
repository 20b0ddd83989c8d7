#include "tests/fuzz/targets.hpp"

#include <algorithm>

#include "analyzers/analysis.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/input.hpp"
#include "readers/suites/suite.hpp"
#include "reports/formats/formats.hpp"
#include "tests/support/event_records.hpp"

namespace backlash {
namespace {

void require(bool holds, const char* promise) {
    if (!holds) throw std::logic_error(promise);
}

/// Nothing if it refuses its input in the proper way.
template <class Refusal = InputError, class Parser>
auto unless_refused(const Parser& parse) -> std::optional<decltype(parse())> {
    try {
        return parse();
    } catch (const Refusal&) {
        return std::nullopt;
    }
}

FileHandle file_with(std::string_view bytes) {
    FileHandle file = memory_file("fuzz");
    write_all(file.number(), bytes);
    return file;
}

void render(const Report& report) {
    const reports::Document document = reports::compose(report);
    for (const std::string& name : reports::format_names()) {
        if (name == "folded" && report.as<ProfileResult>() == nullptr) continue;
        require(!contains(reports::choose_format(name, "").render(document, {}), "\x1b"),
                "no input steers the terminal");
    }
}

void fuzz_descriptor(std::string_view bytes) {
    const auto layer = try_parse_case(bytes);
    if (!layer) return;
    require(layer->with({}).tensor_bytes == layer->tensor_bytes, "a case that is written out reads the same");
    for (const auto& [pass, work] : layer->passes) {
        require(work.flops >= 0 && work.bytes > 0, "a pass has work");
    }
}

void fuzz_suite(std::string_view bytes) {
    if (contains(lowered(bytes), "batch=")) return;  // it would open other files
    const FileHandle file = file_with(bytes);
    const auto cases = unless_refused([&] { return readers::read_suite(path_of(file)); });
    if (!cases) return;
    for (const PlannedCase& planned : *cases) {
        require(planned.skipped || try_parse_case(planned.id), "a case is sound or skipped");
    }
    require(!readers::to_suite(*cases).empty(), "a suite has cases");
}

void explain(std::string_view bytes, const readers::ReadOptions& options) {
    const FileHandle file = file_with(bytes);
    const auto reading = unless_refused([&] { return readers::read_input(path_of(file), options); });
    if (!reading || reading->lack) return;
    // A table of builds gives a record of its own making, which must be sound.
    if (reading->record && !reading->cases.empty()) render(analyzers::analyse(*reading->record));
    if (reading->record) return;
    require(reading->source.skipped >= 0 && reading->source.skipped <= reading->source.lines * 64,
            "skipped lines are counted");
    Recorder recorder("/dev/null", "explain");
    reading->add_to(recorder);
    const Report report = analyzers::analyse(recorder.record());
    for (const Finding& finding : report.findings) {
        require(std::ranges::count(finding.causes, Status::confirmed, &Cause::status) == 0,
                "a log confirms no cause");
    }
    render(report);
}

void fuzz_log(std::string_view bytes) {
    explain(bytes, {});
}

void fuzz_table(std::string_view bytes) {
    explain(bytes, {});
    explain(bytes, {.columns = {"2"}, .decimal = readers::DecimalMark::comma});
}

/// Hardly any damage gets past a checksum, so the pieces between the separators are made records.
void fuzz_events(std::string_view bytes) {
    explain(bytes, {});
    std::string file;
    for (const std::string& message : split(bytes, '|')) file += event_record(message);
    explain(file, {});
}

void fuzz_record(std::string_view bytes) {
    if (const auto report =
            unless_refused([&] { return analyzers::analyse(parse_record(bytes, "record")); })) {
        render(*report);
    }
}

template <auto parse>
void fuzz_message(std::string_view line) {
    const auto message = unless_refused<MeasurementError>([&] { return parse(line); });
    if (!message) return;
    // NaN is written as null, which reads as absent where it may be, so it takes one round to settle.
    const std::string settled = to_line(parse(to_line(*message)));
    require(to_line(parse(settled)) == settled, "a message that is written out reads the same");
}

void fuzz_protocol(std::string_view bytes) {
    fuzz_message<parse_hello>(bytes);
    fuzz_message<parse_request>(bytes);
    fuzz_message<parse_reply>(bytes);
}

}  // namespace

const Named<void (*)(std::string_view)>& fuzz_targets() {
    static const Named<void (*)(std::string_view)> targets{
        {"descriptor", fuzz_descriptor}, {"suite", fuzz_suite},   {"log", fuzz_log},
        {"table", fuzz_table},           {"record", fuzz_record}, {"protocol", fuzz_protocol},
        {"benchmarks", fuzz_log},        {"profile", fuzz_log},   {"trace", fuzz_log},
        {"events", fuzz_events}};
    return targets;
}

}  // namespace backlash
