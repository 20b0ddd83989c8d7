#include "base/masking.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>

#include "base/files.hpp"
#include "base/fingerprint.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"

namespace backlash::inline base {
namespace {

constexpr const char* digits = "0123456789";

/// Text this long is nothing else by chance, even inside a word.
constexpr std::size_t unmistakable_length = 12;

std::string alias_of(const std::string& kind, std::string_view name) {
    return kind + fingerprint_text(name).substr(0, 6);
}

/// What is known by its value. The longest comes first, since another may be a part of it.
class Known {
public:
    Known() {
        for (char** entry = environ; *entry != nullptr; ++entry) {
            const std::string_view setting = *entry;
            const std::string_view name = setting.substr(0, setting.find('='));
            const std::string_view value = setting.substr(std::min(name.size() + 1, setting.size()));
            if (is_secret(name, value) && !value.starts_with('/')) add_secret(value);
        }
        std::array<char, 256> host{};
        gethostname(host.data(), host.size() - 1);
        add_host(host.data());
        if (const char* node = std::getenv("SLURMD_NODENAME")) add_host(node);
        if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/') {
            for (std::string path : {std::string(home), through_links(home).string()}) {
                path.erase(path.find_last_not_of('/') + 1);
                if (!path.empty()) homes.insert(path);
            }
        }
    }

    void add_secret(std::string_view value) {
        constexpr std::size_t shortest = 6;  // a shorter one is a part of too much else
        for (const std::string& line : words(value, "\r\n")) {
            // A plain word may be a case's name as well.
            const bool is_plain =
                line.size() < unmistakable_length && line.find_first_of(digits) == std::string::npos;
            if (line.size() >= shortest) {
                add(line, std::string(mask), is_plain ? TextKind::path : TextKind::name);
            }
        }
    }

    void add_host(const std::string& host) {
        const std::string first = host.substr(0, host.find('.'));
        if (first.empty() || first == "localhost") return;
        add(host, alias_of("host-", first), TextKind::prose);
        if (!to_integer(first)) add(first, alias_of("host-", first), TextKind::prose);
    }

    void add(const std::string& text, const std::string& replacement, TextKind from) {
        const std::scoped_lock lock(mutex_);
        if (!contains(text, mask)) items_.try_emplace({-std::ssize(text), text}, replacement, from);
    }

    std::string replaced(std::string text, TextKind kind) const {
        const std::scoped_lock lock(mutex_);
        for (const auto& [key, item] : items_) {
            const std::string& sought = key.second;
            if (kind < item.second || !contains(text, sought)) continue;
            std::string safe;
            std::size_t done = 0;
            const auto is_letter = [&](std::size_t at) {
                return at < text.size() && is_in_word(text[at]) && text[at] != '_' && text[at] != '-';
            };
            for (std::size_t at = text.find(sought); at != std::string::npos;
                 at = text.find(sought, at + sought.size())) {
                const bool is_alias = text.compare(at, item.first.size(), item.first) == 0;
                if (is_alias || (sought.size() < unmistakable_length &&
                                 (is_letter(at - 1) || is_letter(at + sought.size())))) {
                    continue;
                }
                safe.append(text, done, at - done) += item.first;
                done = at + sought.size();
            }
            text = safe.append(text, done);
        }
        return text;
    }

    std::set<std::string> homes;

private:
    mutable std::mutex mutex_;
    std::map<std::pair<std::ptrdiff_t, std::string>, std::pair<std::string, TextKind>> items_;
};

Known& known() {
    static Known all;
    return all;
}

/// Ours becomes ~, and another user's an alias.
std::string without_home(const std::string& path) {
    for (const std::string& home : known().homes) {
        if ((path + '/').starts_with(home + '/') || path == home + '.') return "~" + path.substr(home.size());
    }
    for (const std::string homes : {"/home/", "/Users/"}) {
        if (!path.starts_with(homes) || path == homes) continue;
        const std::size_t end = std::min(path.find('/', homes.size()), path.size());
        return alias_of("~user-", path.substr(0, end)) + path.substr(end);
    }
    return path;
}

std::string without_homes(std::string_view text) {
    const auto is_in_path = [](char one) {
        return is_in_word(one) || one == '/' || one == '.' || one == '~';
    };
    std::string safe;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = at + 1;
        // A home may have any character in its name.
        for (const std::string& home : known().homes) {
            if (text.substr(at).starts_with(home)) end = at + home.size();
        }
        while (is_in_path(text[at]) && end < text.size() && is_in_path(text[end])) ++end;
        const std::string word(text.substr(at, end - at));
        // As in -I/home and file:///home.
        const std::size_t start = word.starts_with('-') ? word.find('/') : word.starts_with("///") ? 2 : 0;
        safe += start < word.size() && word[start] == '/'
                    ? word.substr(0, start) + without_home(word.substr(start))
                    : word;
        at = end;
    }
    return safe;
}

/// Masks the variables of one command.
class VariableMasks {
public:
    std::string of(const std::string& name, const std::string& value) {
        const std::string shown = plain_mask(name, value);
        std::vector<std::string>& values = values_[name + '=' + shown];
        if (!is_one_of(value, values)) values.push_back(value);
        const auto place = std::ranges::find(values, value) - values.begin();
        return place == 0
                   ? shown
                   : shown + std::string(contains(shown, mask) ? "" : mask) + std::to_string(place + 1);
    }

    /// In a shell command.
    std::string within(std::string_view command) {
        std::string safe;
        for (std::size_t equals = command.find('='); equals != std::string_view::npos;
             equals = command.find('=')) {
            std::string_view name = command.substr(0, equals);
            name.remove_prefix(name.find_last_of(" \t\n;&|(\"'") + 1);
            if (name.starts_with("-D")) name = name.substr(2, name.find(':') - 2);
            safe += command.substr(0, equals + 1);
            command.remove_prefix(equals + 1);
            if (name.empty() || name.find_first_not_of(variable_letters) != std::string_view::npos) continue;
            const std::string_view word = command.substr(0, value_length(command, " \t\n;&|)\"'"));
            const std::size_t quote =
                word.size() > 1 && (word.front() == '"' || word.front() == '\'') ? 1 : 0;
            const std::string value(word.substr(quote, word.size() - 2 * quote));
            const std::string shown = value.starts_with('$') ? value : of(std::string(name), value);
            const std::string quoted =
                std::string(word.substr(0, quote)).append(shown).append(word.substr(0, quote));
            // A failed build's message quotes the command.
            if (shown.starts_with(mask)) {
                known().add(fmt::format("{}={}", name, word), fmt::format("{}={}", name, quoted),
                            TextKind::path);
            }
            safe += quoted;
            command.remove_prefix(word.size());
        }
        return safe.append(command);
    }

private:
    static std::string plain_mask(const std::string& name, const std::string& value) {
        if (value.starts_with(mask)) return value;
        if (is_secret(name, value)) {
            known().add_secret(value);
            return std::string(mask);
        }
        constexpr std::size_t longest_setting = 5;  // of a size or a count
        const bool is_switch = (value.size() <= longest_setting && to_number(value)) ||
                               is_one_of(lowered(value), {"", "on", "off", "true", "false", "yes", "no"});
        if (is_switch || bears_on_speed(name)) return masked(value, TextKind::path);
        // Shards and histories tell settings apart by these digits, which are too few to give a key away.
        std::string shown =
            fmt::format("{}{}", mask, fingerprint_text(without_shaped_secrets(value)).substr(0, 4));
        known().add(name + '=' + value, name + '=' + shown, TextKind::path);
        constexpr std::size_t shortest_alone = 8;
        if (value.size() >= shortest_alone && !value.starts_with('/')) {
            known().add(value, shown, value.size() < unmistakable_length ? TextKind::prose : TextKind::path);
        }
        return shown;
    }

    std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace

std::string masked(std::string_view text, TextKind kind) {
    const std::string safe = without_shaped_secrets(text);
    if (kind == TextKind::name) return known().replaced(safe, kind);
    // A known value goes before the names, which would take only its first word.
    return known().replaced(without_homes(without_named_secrets(known().replaced(safe, TextKind::path))),
                            kind);
}

std::vector<std::string> masked_arguments(std::vector<std::string> arguments, TextKind kind) {
    VariableMasks variables;
    std::string before;
    for (std::string& argument : arguments) {
        // The value is this argument, or its part after the option's or variable's name.
        const std::size_t equals = argument.find('=');
        const bool has_name =
            equals != std::string::npos &&
            std::all_of(argument.begin(), argument.begin() + static_cast<std::ptrdiff_t>(equals), is_in_word);
        const bool follows =
            before.starts_with('-') && !contains(before, "=") && !argument.starts_with("--") &&
            (!has_name || before.ends_with("-env") || before == "--build" || is_secret(before, argument));
        const std::size_t start = follows || !has_name ? 0 : equals + 1;
        const std::string name = follows ? before : argument.substr(0, start == 0 ? 0 : equals);
        std::string value = argument.substr(start);
        before = argument;
        const std::size_t sign = value.find('=');
        if (is_secret(name, value)) {
            known().add_secret(value);
            value = mask;
        } else if ((name == "--base-env" || name == "--new-env") && sign != std::string::npos) {
            argument.replace(start + sign + 1, std::string::npos,
                             variables.of(value.substr(0, sign), value.substr(sign + 1)));
            continue;
        } else if (name == "--build") {
            value = variables.within(value);
        } else if (is_one_of(name, {"-u", "--user"}) && contains(value, ":") && !contains(value, "/")) {
            value = mask;  // as curl takes a password
        }
        argument = masked(argument.substr(0, start).append(value), kind);
    }
    return arguments;
}

void mask_variables(Named<std::string>& base, Named<std::string>& changed) {
    VariableMasks variables;
    for (Named<std::string>* side : {&base, &changed}) {
        for (const std::string& name : side->names()) (*side)[name] = variables.of(name, side->at(name));
    }
}

void learn_secrets(const std::vector<std::string>& arguments) {
    masked_arguments(arguments, TextKind::path);
}

std::string host_alias(const std::string& host) {
    std::string alias = alias_of("host-", host.substr(0, host.find('.')));
    if (host.empty() ||
        (host.starts_with("host-") && host.size() == alias.size() &&
         host.find_first_not_of("0123456789abcdef", host.find('-') + 1) == std::string::npos)) {
        return host;
    }
    known().add_host(host);
    return alias;
}

}  // namespace backlash::inline base
