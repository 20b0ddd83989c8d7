#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace backlash::readers {

struct SuiteToken {
    enum class Kind { word, verbose_line, command_begins, command_ends };

    std::string text;
    Kind kind = Kind::word;
    std::shared_ptr<const std::string> file;  // null for an argument
    std::size_t line = 0;

    /// Throws InputError with the file and the line.
    [[noreturn]] void fail(std::string_view cause) const;
};

/// For benchdnn, ./build/tests/benchdnn/benchdnn and the like.
bool names_benchdnn(const std::string& word);

// The words of a suite, with those of the files that --batch names in their place. `driver` says in which of
// benchdnn's folders to look for those.
std::vector<SuiteToken> tokens_of_file(const std::filesystem::path& file, const std::string& driver);
std::vector<SuiteToken> tokens_of_text(const std::string& text, const std::string& driver);

}  // namespace backlash::readers
