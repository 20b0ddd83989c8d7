#include "readers/suites/suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "cases/case_reader.hpp"
#include "cases/training/model_case.hpp"
#include "readers/onednn/logged_primitive.hpp"
#include "readers/suites/benchdnn_batch.hpp"
#include "readers/suites/suite_tokens.hpp"
#include "readers/text/pattern.hpp"

namespace backlash::readers {
namespace {

namespace fs = std::filesystem;

constexpr const char* suite_extension = ".suite";
constexpr std::size_t most_cases = 1'000'000;

PlannedCase planned(const std::string& id) {
    PlannedCase entry{.id = id};
    const Case& layer = entry.layer();
    entry.repeats = layer.repeats;
    if (!layer.name.empty()) entry.name = layer.name;
    return entry;
}

/// Whether a colon follows a leading word, which no descriptor has.
bool names_its_kind(const std::string& token) {
    const std::size_t word_end = lowered(token).find_first_not_of("abcdefghijklmnopqrstuvwxyz");
    return word_end != std::string::npos && word_end > 0 && token[word_end] == ':';
}

/// What is no case is skipped, with the reason.
PlannedCase planned_or_skipped(const std::string& id) {
    try {
        return planned(id);
    } catch (const InputError&) {
        return {.id = id, .skipped = obstacle_to(id)};
    }
}

class SuiteReader {
public:
    SuiteReader(const std::string& driver, bool states_primitives)
        : of_file_(driver), driver_(driver), states_primitives_(states_primitives) {}

    std::vector<PlannedCase> read(const std::vector<SuiteToken>& tokens) {
        for (const SuiteToken& token : tokens) {
            try {
                take(token);
                if (cases_.size() > most_cases) {
                    throw InputError("more than {} cases; split the suite", most_cases);
                }
            } catch (const InputError& error) {
                token.fail(error.what());
            }
        }
        return std::move(cases_);
    }

private:
    BatchOptions& options() { return of_command_ ? *of_command_ : of_file_; }

    void take(const SuiteToken& token) {
        using enum SuiteToken::Kind;
        const std::string& text = token.text;
        const std::string key = lowered(text.substr(0, text.find('=') + 1));
        if (token.kind == command_begins) {
            of_command_.emplace(driver_);
        } else if (token.kind == command_ends) {
            of_command_.reset();
        } else if (token.kind == verbose_line) {
            add_logged(text);
        } else if (text.starts_with("--")) {
            options().apply(text);
        } else if (key == "name=" || key == "repeat=") {
            annotate(key, text.substr(key.size()));
        } else if (names_its_kind(text)) {
            cases_.push_back(planned(text));
        } else if (!text.starts_with("-v")) {
            add_bare(text, token.file == nullptr);
        }
    }

    void annotate(const std::string& key, const std::string& value) {
        if (cases_.empty()) {
            throw InputError(key + " describes the case before it, and there is none; move it");
        }
        if (key == "name=") {
            cases_.back().name = value;
        } else if (const auto count = to_integer(value); count && *count > 0) {
            cases_.back().repeats = *count;
        } else {
            throw InputError("repeat must be a whole number from 1 up, not '{}'", printable(value));
        }
    }

    void add_bare(const std::string& descriptor, bool was_typed) {
        for (const auto& [of_primitive, of_layer] : options().cases_for(descriptor)) {
            const bool is_primitive = of_command_ || states_primitives_ ||
                                      (!try_parse_case(of_layer) && try_parse_case(of_primitive));
            const std::string& id = is_primitive ? of_primitive : of_layer;
            try {
                cases_.push_back(planned(id));
            } catch (const DegenerateCase&) {
                cases_.push_back(planned_or_skipped(id));
            } catch (const InputError&) {
                // benchdnn's own files have what only later versions know, and the rest of them still runs.
                const bool has_kind = from_name<LayerKind>(id.substr(0, id.find(':'))).has_value();
                if (has_kind && (was_typed || !is_primitive)) throw;
                cases_.push_back(planned_or_skipped(id));
            }
        }
    }

    /// The same execution again counts as a repeat. A line may be pasted without its time.
    void add_logged(const std::string& text) {
        const std::string timed = text + (text.ends_with(',') ? "0" : ",0");
        std::optional<VerboseLine> line = parse_verbose_line(text);
        if (!line) line = parse_verbose_line(timed);
        if (!line) throw InputError("this verbose line is not whole; paste all of it, up to the sizes");
        if (line->operation == Operation::info || line->operation == Operation::untimed ||
            line->operation == Operation::graph) {
            return;
        }
        const LoggedPrimitive primitive(primitive_in(line->text, line->has_engine));
        const std::string id = primitive.kind ? primitive.exact_id() : primitive.problem();
        const auto [known, is_new] = logged_.try_emplace(id, Logged{cases_.size()});
        if (is_new) cases_.push_back(planned_or_skipped(id));
        if (line->operation == Operation::execution) {
            cases_[known->second.index].repeats = ++known->second.executions;
        }
    }

    struct Logged {
        std::size_t index = 0;
        std::int64_t executions = 0;
    };

    BatchOptions of_file_;
    std::optional<BatchOptions> of_command_;
    std::string driver_;
    bool states_primitives_;
    std::unordered_map<std::string, Logged> logged_;
    std::vector<PlannedCase> cases_;
};

/// Whether any word outside of the commands passes the test.
bool has_word(const std::vector<SuiteToken>& tokens, bool (*test)(const std::string&)) {
    bool is_in_command = false;
    return std::ranges::any_of(tokens, [&](const SuiteToken& token) {
        if (token.kind == SuiteToken::Kind::command_begins) is_in_command = true;
        if (token.kind == SuiteToken::Kind::command_ends) is_in_command = false;
        return !is_in_command && test(token.text);
    });
}

/// benchdnn keeps each driver's files in a folder of its name, and oneDNN's CI in files of that name.
std::string driver_for(const fs::path& file) {
    const fs::path whole = fs::absolute(file).lexically_normal();
    std::vector<std::string> names = words(whole.filename().string(), "_");
    names.insert(names.begin(), whole.parent_path().filename().string());
    const auto found = std::ranges::find_if(
        names, [](const std::string& name) { return from_name<LayerKind>(name).has_value(); });
    return found != names.end() ? *found : "";
}

fs::path find_suite(const std::string& name, const fs::path& built_in_folder) {
    std::error_code ignored;
    if (fs::exists(name, ignored) && !fs::is_directory(name, ignored)) return name;
    const auto names = built_in_suites(built_in_folder);
    if (is_one_of(name, names)) return built_in_folder / (name + suite_extension);
    throw InputError("'{}' is neither a file nor a built-in suite; those are {}", name, listed(names));
}

Pattern filter_pattern(const std::string& filter) {
    // PCRE2 takes grep's \< \> \` \' and {,3} for plain text. Each mark is its own spelling of one of them.
    static const Pattern as_in_grep(
        R"(\\<(*:[[:<:]])|\\>(*:[[:>:]])|\\`(*:^)|\\'(*:$)|\{,(?=\d*\})(*:{0,)|\\.(*SKIP)(*F))");
    try {
        return Pattern(as_in_grep.replaced_in(filter, "$*MARK"), Pattern::Letters::in_any_case);
    } catch (const InputError& error) {
        throw InputError("--filter {}; put \\ before ( ) [ * and +", error.what());
    }
}

}  // namespace

std::vector<PlannedCase> read_suite(const fs::path& file, const std::string& driver) {
    const std::string kind = driver.empty() ? driver_for(file) : driver;
    const std::vector<SuiteToken> tokens = tokens_of_file(file, kind);
    std::vector<PlannedCase> cases = SuiteReader(kind, has_word(tokens, states_a_primitive)).read(tokens);
    if (cases.empty()) {
        throw InputError("{} holds no case; write one to a line, as in ip:mb64ic800oc500", file.string());
    }
    return cases;
}

bool is_pasted(const std::string& argument) {
    const std::vector<std::string> all = words(argument);
    const bool is_one_case =
        !all.empty() && names_its_kind(all.front()) && !contains(trimmed(argument), "\n");
    return find_verbose_marker(argument) != std::string::npos || (contains(argument, "\n") && !is_one_case) ||
           (all.size() > 1 && !is_one_case);
}

std::vector<PlannedCase> read_pasted(const std::string& text, const std::string& driver) {
    const std::vector<SuiteToken> tokens = tokens_of_text(text, driver);
    const bool states_primitives = has_word(
        tokens, [](const std::string& word) { return is_driver_flag(word) || states_a_primitive(word); });
    std::vector<PlannedCase> cases = SuiteReader(driver, states_primitives).read(tokens);
    if (cases.empty()) {
        throw InputError(
            "'{}' has no problem in it; a benchdnn line ends with sizes, as in --matmul 128x256:256x512",
            printable(shortened(trimmed(text), 200)));
    }
    return cases;
}

std::string to_suite(const std::vector<PlannedCase>& cases) {
    std::string text;
    for (const PlannedCase& entry : cases) {
        std::string line =
            entry.skipped ? fmt::format("# {}: skipped, {}", entry.id, *entry.skipped) : entry.id;
        if (!entry.skipped && entry.name.value_or("") != entry.layer().name) {
            line += "  name=" + entry.name.value_or("");
        }
        if (!entry.skipped && entry.repeats != entry.layer().repeats) {
            line += fmt::format("  repeat={}", entry.repeats);
        }
        text += printable(line) + "\n";
    }
    return text;
}

std::vector<std::string> built_in_suites(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == suite_extension) names.push_back(entry.path().stem().string());
    }
    std::ranges::sort(names);
    return names;
}

void apply_filter(std::vector<PlannedCase>& cases, const std::string& filter) {
    if (filter.empty()) return;
    Pattern pattern = filter_pattern(filter);
    const std::size_t offered = cases.size();
    std::erase_if(cases, [&](const PlannedCase& entry) {
        return !pattern.find_in(entry.id) && !pattern.find_in(entry.name.value_or(""));
    });
    if (cases.empty()) {
        throw InputError("--filter '{}' matches none of the {} cases; --list shows them", filter, offered);
    }
}

std::vector<PlannedCase> select_cases(const CaseSelection& selection, const fs::path& built_in_folder) {
    if (!selection.driver.empty() && !from_name<LayerKind>(selection.driver)) {
        throw InputError("--driver cannot be '{}'; use {}", selection.driver, either(names_of<LayerKind>()));
    }
    std::vector<PlannedCase> cases;
    for (const std::string& typed : selection.cases) {
        std::ranges::move(
            is_pasted(typed) ? read_pasted(typed, selection.driver) : std::vector{planned(trimmed(typed))},
            std::back_inserter(cases));
    }
    for (const std::string& suite : selection.suites) {
        for (PlannedCase& entry : read_suite(find_suite(suite, built_in_folder), selection.driver)) {
            cases.push_back(std::move(entry));
        }
    }
    if (cases.empty()) {
        throw InputError(
            "nothing to measure; give a case such as ip:mb64ic800oc500, or --suite with a "
            "file or {}",
            either(built_in_suites(built_in_folder)));
    }
    apply_filter(cases, selection.filter);
    return cases;
}

std::vector<PlannedCase> select_cases_and_models(CaseSelection selection, const fs::path& built_in_folder) {
    std::vector<PlannedCase> cases;
    for (const std::string& id : selection.cases) {
        if (is_model(id)) cases.push_back({.id = id});
    }
    std::erase_if(selection.cases, is_model);
    const std::string filter = std::exchange(selection.filter, "");
    if (cases.empty() || !selection.cases.empty() || !selection.suites.empty()) {
        std::ranges::move(select_cases(selection, built_in_folder), std::back_inserter(cases));
    }
    apply_filter(cases, filter);
    return cases;
}

}  // namespace backlash::readers
