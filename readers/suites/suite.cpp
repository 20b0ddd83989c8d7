#include "readers/suites/suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cases/case_reader.hpp"
#include "cases/training/model_case.hpp"
#include "readers/suites/benchdnn_batch.hpp"
#include "readers/text/lines.hpp"
#include "readers/text/pattern.hpp"
#include "readers/text/text_stream.hpp"

namespace backlash::readers {
namespace {

namespace fs = std::filesystem;

constexpr const char* suite_extension = ".suite";
constexpr std::size_t most_cases = 1'000'000;

struct Token {
    std::string text;
    std::size_t line = 0;
};

/// benchdnn's rules: `#` starts a comment, and a backslash at the end of a token glues on the next.
std::vector<Token> tokens_of(const std::string& text) {
    std::vector<Token> tokens;
    std::size_t number = 0;
    bool glued = false;
    for (const std::string& line : split(text, '\n')) {
        ++number;
        for (const std::string& word : words(line)) {
            if (word.starts_with('#')) break;
            if (!glued) tokens.push_back({"", number});
            glued = word.ends_with('\\');
            tokens.back().text += glued ? word.substr(0, word.size() - 1) : word;
        }
    }
    return tokens;
}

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

class SuiteReader {
public:
    explicit SuiteReader(const std::string& driver) : options_(driver) {}

    std::vector<PlannedCase> take_cases() { return std::move(cases_); }

    void read(const fs::path& file) {
        const std::string text = as_typed(read_text(file));
        open_files_.push_back(through_links(file));
        for (const Token& token : tokens_of(text)) {
            try {
                take(token.text, file);
            } catch (const InputError& error) {
                const std::string_view cause = error.what();
                throw InputError("{}, line {}{} {}", file.string(), token.line,
                                 cause.starts_with("column") ? "," : ":", cause);
            }
        }
        open_files_.pop_back();
    }

private:
    void take(const std::string& token, const fs::path& file) {
        const std::string key = lowered(token.substr(0, token.find('=') + 1));
        if (key == "--batch=") {
            include(file.parent_path() / token.substr(key.size()));
        } else if (token.starts_with("--")) {
            options_.apply(token);
        } else if (key == "name=" || key == "repeat=") {
            annotate(key, token.substr(key.size()));
        } else if (names_its_kind(token)) {
            cases_.push_back(planned(token));
        } else {
            add_bare(token);
        }
        if (cases_.size() > most_cases) throw InputError("more than {} cases; split the suite", most_cases);
    }

    void include(const fs::path& file) {
        if (std::ranges::count(open_files_, through_links(file)) > 0) {
            throw InputError("{} includes itself; remove this --batch", file.string());
        }
        read(file);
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

    void add_bare(const std::string& descriptor) {
        for (const std::string& id : options_.cases_for(descriptor)) {
            try {
                const auto obstacle = options_.obstacle();
                cases_.push_back(obstacle ? PlannedCase{.id = id, .skipped = obstacle} : planned(id));
            } catch (const DegenerateCase& degenerate) {
                cases_.push_back({.id = id, .skipped = split(degenerate.what(), '\n').front()});
            }
        }
    }

    BatchOptions options_;
    std::vector<fs::path> open_files_;
    std::vector<PlannedCase> cases_;
};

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
    // benchdnn keeps each driver's files in a folder of its name.
    const std::string folder = fs::absolute(file).lexically_normal().parent_path().filename().string();
    SuiteReader reader(driver.empty() && from_name<LayerKind>(folder) ? folder : driver);
    reader.read(file);
    std::vector<PlannedCase> cases = reader.take_cases();
    if (cases.empty()) {
        throw InputError("{} holds no case; write one to a line, as in ip:mb64ic800oc500", file.string());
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
    for (const std::string& id : selection.cases) cases.push_back(planned(id));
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
