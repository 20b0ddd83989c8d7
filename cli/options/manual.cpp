// The man page and the shell's completion, from the definitions that the parser uses.

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "cli/commands/commands.hpp"

namespace backlash::cli {
namespace {

std::string roff(std::string text) {
    for (const auto& [plain, escaped] : {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", " "}}) {
        boost::replace_all(text, plain, escaped);
    }
    return "\\&" + text;
}

std::string man_item(const std::string& term, const std::string& meaning) {
    return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(meaning));
}

std::string man_section(const Subcommand& command) {
    std::string text = fmt::format(".SS {}\n{}.\n", roff(command.synopsis()), roff(command.summary));
    for (const Option& option : command.options) text += man_item(option.flag(), option.description());
    text += ".PP\nExamples:\n.RS\n.EX\n";
    for (const std::string& example : command.examples) text += roff(example) + "\n";
    return text + ".EE\n.RE\n";
}

/// The words that can follow a flag; none where it takes a file, or any text.
std::vector<std::string> values_of(const Option& option) {
    if (!option.choices.empty()) return option.choices;
    const bool is_list = contains(option.value, "|") && option.value == lowered(option.value);
    return is_list ? split(option.value, '|') : std::vector<std::string>{};
}

std::string completion_case(const Subcommand& command) {
    std::vector<std::string> flags{"--help"};
    std::string values;
    for (const Option& option : command.options) {
        flags.push_back("--" + option.name);
        if (const std::vector<std::string> choices = values_of(option); !choices.empty()) {
            values += fmt::format("                --{}) choices={} ;;\n", option.name,
                                  shell_word(join(choices, " ")));
        }
    }
    return fmt::format(
        "        '{} '*)\n            flags={}\n            case $flag in\n{}            esac ;;\n",
        command.name, shell_word(join(flags, " ")), values);
}

}  // namespace

std::string man_page(const std::vector<Subcommand>& commands) {
    std::string text =
        ".TH BACKLASH 1 \"\" \"backlash " BACKLASH_VERSION
        "\" \"User Commands\"\n.ad l\n.nh\n"
        ".SH NAME\nbacklash \\- find and explain performance problems in CPU training\n.SH SYNOPSIS\n.nf\n";
    for (const Subcommand& command : commands) text += roff(command.synopsis()) + "\n";
    text += roff("backlash --help | --version | --man-page | --bash-completion") + "\n.fi\n.SH COMMANDS\n";
    for (const Subcommand& command : commands) text += man_section(command);
    return text + ".SH EXIT STATUS\n" + man_item("0", "Nothing wrong.") +
           man_item("1", "A finding that --fail-on names.") + man_item("2", "Bad usage or input.") +
           man_item("3", "Could not judge: the measurement failed, is not whole, or settled too little.") +
           ".PP\nwatch returns the status of its job.\n.SH ENVIRONMENT\n" +
           man_item("BACKLASH_CACHE",
                    "Where builds are kept; by default backlash/ in $XDG_CACHE_HOME or ~/.cache.") +
           man_item("OMP_NUM_THREADS", "The default of --threads.") +
           man_item("NO_COLOR", "Turns colour off.") + ".SH FILES\n" +
           man_item(".backlash/", "Records, the state of Slurm jobs, and the history outside a repository.") +
           man_item(".git/backlash/history.db", "A repository's history.") +
           man_item("backlash.toml", "A repository's cases, build command and thresholds.") +
           ".SH SEE ALSO\nThe manual, in share/doc/backlash under the same prefix.\n";
}

std::string bash_completion(const std::vector<Subcommand>& commands) {
    Named<std::vector<std::string>> actions;
    std::string cases;
    for (const Subcommand& command : commands) {
        const std::vector<std::string> name = words(command.name);
        actions[name.front()].insert(actions[name.front()].end(), name.begin() + 1, name.end());
        cases += completion_case(command);
    }
    for (const auto& [name, own] : actions) {
        if (!own.empty()) {
            cases += fmt::format("        '{} '*) choices={} ;;\n", name, shell_word(join(own, " ")));
        }
    }
    // Bash makes three words of --flag=value. With no choice, it falls back on the names of files.
    return fmt::format(R"sh(# Bash completion for backlash.
_backlash() {{
    local word=$2 flag=$3 flags='--help --version' choices=
    [[ $flag == = ]] && flag=${{COMP_WORDS[COMP_CWORD - 2]}}
    case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
        *' -- '*) return ;;
{}        ' ' | 'help ') choices={} ;;
    esac
    [[ $word == -* ]] && choices=$flags
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _backlash backlash
)sh",
                       cases, shell_word(join(actions.names(), " ")));
}

}  // namespace backlash::cli
