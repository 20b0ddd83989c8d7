#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/fields.hpp"
#include "cases/problem.hpp"

namespace backlash::inline cases {

/// A case that benchdnn reads but has nothing to time in, or oneDNN cannot run. Typed by a user it is an
/// error like any other; benchdnn's own files have such cases on purpose, and there it is skipped.
class DegenerateCase : public InputError {
public:
    using InputError::InputError;
};

/// The syntax of a case, with the position of each part for error messages.
class CaseReader {
public:
    explicit CaseReader(std::string_view text);

    std::string kind() const { return lowered_.substr(0, descriptor_start_ - 1); }
    std::string descriptor() const;
    const std::string& name() const { return name_; }

    /// Reads a descriptor of the form `mb4ic32ih79`.
    void read_keys(const std::vector<std::string>& allowed);
    std::optional<std::int64_t> key(std::string_view name) const;
    /// A key that must be positive, and must be there unless it has a fallback.
    std::int64_t size(std::string_view name, std::optional<std::int64_t> fallback = {}) const;
    std::optional<double> real_key(std::string_view name) const;
    /// The `mb` option, or else the `mb` key.
    std::int64_t batch();

    /// Reads a descriptor of the form `64x1x256:1x128x256`.
    std::vector<Dims> read_shapes(std::size_t fewest, std::size_t most, std::string_view example);

    // Options. Asking for one makes it known; `finish` refuses those that nobody asked for.
    std::optional<std::string> text(const std::string& option);
    std::optional<std::int64_t> count(const std::string& option, std::int64_t least = 1);
    std::optional<double> number(const std::string& option);
    std::optional<Layout> layout(const std::string& option);
    /// One of the allowed values, or of all where none is listed. Aliases are further spellings of them.
    template <Spelled Enum>
    std::optional<Enum> choice(const std::string& option, const Named<std::string>& aliases = {},
                               const std::vector<Enum>& allowed = {}) {
        if (!text(option)) return std::nullopt;
        std::vector<std::string> names = allowed.empty() ? names_of<Enum>() : std::vector<std::string>{};
        for (const Enum value : allowed) names.push_back(name_of(value));
        return from_name<Enum>(word(option, names, aliases));
    }
    /// One of the words, of which the first is the default.
    std::string word(const std::string& option, const std::vector<std::string>& choices,
                     const Named<std::string>& aliases = {});
    /// The `alg` option, for which the first is the default.
    Algorithm algorithm(const std::vector<Algorithm>& allowed, const Named<std::string>& aliases = {}) {
        return choice("alg", aliases, allowed).value_or(allowed.front());
    }
    /// Notes something of benchdnn's that has no counterpart here. `finish` names all of those.
    void lack(const std::string& what);
    std::optional<std::string> lacks() const;
    Named<std::string> finish() const;
    /// One whose value has that text, to point at.
    std::string option_with(std::string_view text) const;

    [[noreturn]] void fail(std::size_t position, std::string_view problem) const;
    [[noreturn]] void fail_descriptor(std::string_view problem) const { fail(descriptor_start_, problem); }
    /// Points at the key or option of that name.
    [[noreturn]] void fail_at(std::string_view name, std::string_view problem) const;
    [[noreturn]] void fail_degenerate(std::string_view name, std::string_view problem) const;
    [[noreturn]] void fail_at_shape(std::size_t index, std::string_view problem) const;

private:
    struct Part {
        std::string value;
        std::size_t position = 0;
    };

    std::size_t read_name(std::size_t position);
    void read_options(std::size_t position);
    std::int64_t read_integer(std::size_t& position, std::int64_t most, std::string_view what) const;
    std::size_t position_of(std::string_view name) const;
    std::string message(std::size_t position, std::string_view problem) const;

    std::string text_;
    std::string lowered_;
    std::size_t descriptor_start_ = 0;
    std::size_t descriptor_end_ = 0;
    std::string name_;
    Named<Part> keys_;
    Named<Part> options_;
    std::vector<std::size_t> shape_positions_;
    std::vector<std::string> known_options_;
    std::vector<std::string> lacks_;
};

}  // namespace backlash::inline cases
