#include "readers/suites/suite_tokens.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "readers/onednn/verbose_line.hpp"
#include "readers/suites/benchdnn_batch.hpp"
#include "readers/text/lines.hpp"
#include "readers/text/text_stream.hpp"

namespace backlash::readers {
namespace {

namespace fs = std::filesystem;
using TokenKind = SuiteToken::Kind;

constexpr std::size_t most_tokens = 3'000'000;

struct WordOfLine {
    std::string text;
    std::size_t line = 0;
};

/// benchdnn's rules: `#` starts a comment, and a backslash at the end of a word glues on the next, so that
/// the line goes on. A verbose line is one word.
std::vector<std::vector<WordOfLine>> logical_lines_of(const std::string& text) {
    std::vector<std::vector<WordOfLine>> lines;
    std::size_t number = 0;
    bool glued = false;
    for (const std::string& line : split(text, '\n')) {
        ++number;
        if (!glued) lines.emplace_back();
        if (const std::size_t marker = find_verbose_marker(line); marker < line.find('#')) {
            lines.push_back({{trimmed(line.substr(marker)), number}});
            glued = false;
            continue;
        }
        for (const std::string& word : words(line)) {
            if (word.starts_with('#')) break;
            // After a space, it goes on with a list. In a shell's command, it goes on with the next word.
            const bool is_in_list =
                word == "\\" && !lines.back().empty() &&
                lines.back().back().text.find_last_of(",=+") + 1 == lines.back().back().text.size();
            if (!glued && !is_in_list) lines.back().push_back({"", number});
            glued = word.ends_with('\\');
            lines.back().back().text += glued ? word.substr(0, word.size() - 1) : word;
        }
    }
    return lines;
}

/// A name keeps its quotes, as in a batch file.
std::string without_shell_quotes(std::string word) {
    std::erase_if(word, [](char one) { return one == '\'' || one == '\\' || one == '`'; });
    if (word.starts_with('-') || word.starts_with('"')) std::erase(word, '"');
    return word;
}

bool ends_command(const std::string& word) {
    return word.find_first_of("|&;>") == 0 || word.starts_with("2>");
}

struct Tokeniser {
    std::string driver;
    std::vector<SuiteToken> tokens;
    std::vector<fs::path> open_files;
    std::vector<fs::path> folders{""};  // in which a batch file is looked for, the last first

    void read_file(const fs::path& file) {
        const std::string text = as_typed(read_text(file));
        open_files.push_back(through_links(file));
        if (std::ranges::count(folders, file.parent_path()) == 0) folders.push_back(file.parent_path());
        read(text, std::make_shared<const std::string>(file.string()));
        open_files.pop_back();
    }

    void read(const std::string& text, const std::shared_ptr<const std::string>& file) {
        for (const std::vector<WordOfLine>& line : logical_lines_of(text)) {
            // benchdnn itself prints each problem after __REPRO:.
            const auto program = std::ranges::find_if(line, [](const WordOfLine& word) {
                return names_benchdnn(without_shell_quotes(word.text)) || word.text == "__REPRO:";
            });
            if (program == line.end()) {
                for (const WordOfLine& word : line) {
                    take({word.text,
                          find_verbose_marker(word.text) == 0 ? TokenKind::verbose_line : TokenKind::word,
                          file, word.line});
                }
                continue;
            }
            if (fs::path(program->text).has_parent_path()) {
                folders.push_back(fs::path(program->text).parent_path());
            }
            tokens.push_back({.kind = TokenKind::command_begins});
            for (auto word = program + 1; word != line.end() && !ends_command(word->text); ++word) {
                take({without_shell_quotes(word->text), TokenKind::word, file, word->line});
            }
            tokens.push_back({.kind = TokenKind::command_ends});
        }
    }

    void take(const SuiteToken& token) {
        constexpr std::string_view batch = "--batch=";
        if (tokens.size() > most_tokens) {
            token.fail(fmt::format("more than {} words; split the suite", most_tokens));
        }
        if (is_driver_flag(token.text)) driver = token.text.substr(2);
        if (!lowered(token.text).starts_with(batch)) {
            if (!token.text.empty()) tokens.push_back(token);
            return;
        }
        const fs::path file = find_batch(token.text.substr(batch.size()),
                                         fs::path(token.file != nullptr ? *token.file : "").parent_path());
        try {
            if (std::ranges::count(open_files, through_links(file)) > 0) {
                throw InputError("{} includes itself; remove this --batch", file.string());
            }
            read_file(file);
        } catch (const InputError& error) {
            token.fail(error.what());
        }
    }

    /// Beside the file that names it, beside earlier ones, or among benchdnn's inputs in a checkout around
    /// those.
    fs::path find_batch(const std::string& name, const fs::path& own_folder) const {
        std::error_code ignored;
        std::vector<fs::path> places{own_folder};
        for (auto folder = folders.rbegin(); folder != folders.rend(); ++folder) {
            places.insert(places.end(), {*folder, *folder / "inputs" / driver});
            for (fs::path above = fs::absolute(*folder / ".", ignored).lexically_normal();
                 above.has_relative_path(); above = above.parent_path()) {
                places.push_back(above / "tests/benchdnn/inputs" / driver);
            }
        }
        const auto found = std::ranges::find_if(
            places, [&](const fs::path& place) { return fs::is_regular_file(place / name, ignored); });
        return (found != places.end() ? *found : own_folder) / name;
    }
};

}  // namespace

void SuiteToken::fail(std::string_view cause) const {
    if (file == nullptr) throw InputError(std::string(cause));
    throw InputError("{}, line {}{} {}", *file, line, cause.starts_with("column") ? "," : ":", cause);
}

bool names_benchdnn(const std::string& word) {
    return is_one_of(word.substr(word.find_last_of("/\\") + 1), {"benchdnn", "benchdnn.exe"});
}

std::vector<SuiteToken> tokens_of_file(const fs::path& file, const std::string& driver) {
    Tokeniser tokeniser{driver};
    tokeniser.read_file(file);
    return std::move(tokeniser.tokens);
}

std::vector<SuiteToken> tokens_of_text(const std::string& text, const std::string& driver) {
    Tokeniser tokeniser{driver};
    tokeniser.read(as_typed(text), nullptr);
    return std::move(tokeniser.tokens);
}

}  // namespace backlash::readers
