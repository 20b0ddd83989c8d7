#include "cases/case_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.hpp"

namespace backlash::inline cases {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::size_t longest_case = 1000;
constexpr std::size_t most_axes = 12;  // DNNL_MAX_NDIMS
/// oneDNN's kernels hold these in an int, and a product of two must fit in 64 bits.
constexpr std::int64_t largest_key = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t largest_dimension = std::int64_t{1} << 48;

}  // namespace

CaseReader::CaseReader(std::string_view text) : text_(text), lowered_(lowered(text)) {
    if (text.size() > longest_case) {
        throw InputError("a case has at most {} characters, but '{}...' has {}", longest_case,
                         printable(text.substr(0, 40)), text.size());
    }
    const std::size_t colon = text_.find(':');
    if (colon == std::string::npos) {
        fail(0, "a case starts with its kind and a colon, as in conv:mb8ic32ih56oc32kh3ph1");
    }
    descriptor_start_ = colon + 1;
    // No key has an n in it, so the first one starts the name.
    descriptor_end_ = std::min(text_.find_first_of("n,", descriptor_start_), text_.size());
    const bool has_name = descriptor_end_ < text_.size() && text_[descriptor_end_] == 'n';
    read_options(has_name ? read_name(descriptor_end_ + 1) : descriptor_end_);
    if (descriptor_end_ > descriptor_start_ && text_[descriptor_end_ - 1] == '_') --descriptor_end_;
}

std::string CaseReader::descriptor() const {
    return lowered_.substr(descriptor_start_, descriptor_end_ - descriptor_start_);
}

std::size_t CaseReader::read_name(std::size_t position) {
    // A comma between quotes belongs to the name.
    const bool quoted = position < text_.size() && text_[position] == '"';
    const std::size_t closing = quoted ? text_.find('"', position + 1) : std::string::npos;
    const std::size_t end =
        std::min(text_.find(',', closing == std::string::npos ? position : closing), text_.size());
    name_ = text_.substr(position, end - position);
    std::erase(name_, '"');
    return end;
}

void CaseReader::read_options(std::size_t position) {
    while (position < text_.size()) {
        const std::size_t start = position + 1;
        position = std::min(text_.find(',', start), text_.size());
        const std::size_t equals = text_.find('=', start);
        if (equals == start || equals >= position || equals + 1 == position) {
            fail(start, "expected an option such as layout=nhwc after the comma");
        }
        const std::string option = lowered_.substr(start, equals - start);
        if (options_.contains(option)) fail(start, option + " is given twice; keep one");
        options_[option] = {text_.substr(equals + 1, position - equals - 1), start};
    }
}

std::int64_t CaseReader::read_integer(std::size_t& position, std::int64_t most, std::string_view what) const {
    const std::size_t start = position;
    position = std::min(text_.find_first_not_of(digits, start), descriptor_end_);
    if (position <= start) fail(start, fmt::format("expected a whole number, 0 or more, for {}", what));
    const auto value = to_integer(std::string_view(text_).substr(start, position - start));
    if (!value || *value > most) {
        throw DegenerateCase(message(start, fmt::format("{} is too large; the most is {}", what, most)));
    }
    return *value;
}

void CaseReader::read_keys(const std::vector<std::string>& allowed) {
    for (std::size_t position = descriptor_start_; position < descriptor_end_;) {
        const std::size_t start = position;
        position = std::min(lowered_.find_first_not_of(letters, start), descriptor_end_);
        const std::string name = lowered_.substr(start, position - start);
        // Older benchdnn reads a missing number as 0, and its files have such slips.
        const bool runs_into_next_key =
            name.size() > 2 && is_one_of(name.substr(0, 2), allowed) && is_one_of(name.substr(2), allowed);
        if (runs_into_next_key || (is_one_of(name, allowed) && lowered_[position] == '_')) {
            throw DegenerateCase(message(start, fmt::format("{} has no number; add one", name.substr(0, 2))));
        }
        if (!is_one_of(name, allowed)) {
            fail(start, fmt::format("'{}' is no key of {}; use {}",
                                    name.empty() ? text_.substr(start, 1) : name, kind(), either(allowed)));
        }
        const std::size_t value_start = position;
        if (name == "eps") {
            position = std::min(lowered_.find_first_not_of("0123456789.e+-", position), descriptor_end_);
        } else {
            read_integer(position, largest_key, name);
        }
        const std::string value = text_.substr(value_start, position - value_start);
        if (const Part* earlier = keys_.find(name); earlier != nullptr && earlier->value != value) {
            fail_degenerate(name, fmt::format("{} is both {} and {}; keep one", name, earlier->value, value));
        }
        keys_[name] = {value, start};
        if (position < descriptor_end_ && text_[position] == '_') ++position;
    }
}

std::optional<std::int64_t> CaseReader::key(std::string_view name) const {
    const Part* part = keys_.find(name);
    return part != nullptr ? to_integer(part->value) : std::nullopt;
}

std::int64_t CaseReader::size(std::string_view name, std::optional<std::int64_t> fallback) const {
    const auto value = keys_.contains(name) ? key(name) : fallback;
    if (!value) fail(descriptor_end_, fmt::format("{0} is missing; add it with its size, as in {0}3", name));
    if (*value == 0) fail_degenerate(name, fmt::format("{} is 0; make it 1 or more", name));
    return *value;
}

std::optional<double> CaseReader::real_key(std::string_view name) const {
    const Part* part = keys_.find(name);
    if (part == nullptr) return std::nullopt;
    const auto value = to_number(part->value);
    if (!value || *value <= 0) fail_at(name, fmt::format("{} must be a number above 0, such as 1e-5", name));
    return value;
}

std::int64_t CaseReader::batch() {
    const auto chosen = count("mb");
    return chosen ? *chosen : size("mb", 2);
}

std::vector<Dims> CaseReader::read_shapes(std::size_t fewest, std::size_t most, std::string_view example) {
    const std::string expected = fmt::format("write {} as in {}:{}", kind(), kind(), example);
    std::vector<Dims> shapes(1);
    std::size_t position = descriptor_start_;
    shape_positions_ = {position};
    while (true) {
        const std::size_t start = position;
        shapes.back().push_back(read_integer(position, largest_dimension, "a size (" + expected + ")"));
        if (shapes.back().back() == 0) throw DegenerateCase(message(start, "a size is 0; make it 1 or more"));
        if (shapes.back().size() > most_axes) {
            fail(start, fmt::format("a shape has at most {} sizes", most_axes));
        }
        if (position == descriptor_end_) break;
        const char separator = lowered_[position++];
        if (separator == 'x') continue;
        if (separator != ':' || shapes.size() == most) {
            fail(position - 1, "this does not belong; " + expected);
        }
        shapes.emplace_back();
        shape_positions_.push_back(position);
    }
    if (shapes.size() < fewest) fail(descriptor_end_, "a shape is missing; " + expected);
    return shapes;
}

std::optional<std::string> CaseReader::text(const std::string& option) {
    if (!is_one_of(option, known_options_)) known_options_.push_back(option);
    const Part* part = options_.find(option);
    if (part == nullptr) return std::nullopt;
    return part->value;
}

std::optional<std::int64_t> CaseReader::count(const std::string& option, std::int64_t least) {
    const auto given = text(option);
    if (!given) return std::nullopt;
    const auto value = to_integer(*given);
    if (!value || *value < least || *value > largest_key) {
        fail_at(option, fmt::format("{} must be a whole number from {} to {}", option, least, largest_key));
    }
    return value;
}

std::optional<double> CaseReader::number(const std::string& option) {
    const auto given = text(option);
    if (given && !to_number(*given)) fail_at(option, option + " must be a number, such as 0.5");
    return given ? to_number(*given) : std::nullopt;
}

std::optional<Layout> CaseReader::layout(const std::string& option) {
    static const Named<std::string> aliases{
        {"abx", "nchw"},     {"ncw", "nchw"},      {"ncdhw", "nchw"},     {"abcd", "nchw"},
        {"axb", "nhwc"},     {"nwc", "nhwc"},      {"ndhwc", "nhwc"},     {"acdb", "nhwc"},
        {"abx8b", "nChw8c"}, {"abcd8b", "nChw8c"}, {"abx16b", "nChw16c"}, {"abcd16b", "nChw16c"}};
    return choice<Layout>(option, aliases);
}

std::string CaseReader::word(const std::string& option, const std::vector<std::string>& choices,
                             const Named<std::string>& aliases) {
    const auto given = text(option);
    if (!given) return choices.front();
    const std::string* alias = aliases.find(lowered(*given));
    for (const std::string& candidate : choices) {
        if (lowered(candidate) != lowered(alias != nullptr ? *alias : *given)) continue;
        return options_[option].value = candidate;
    }
    fail_at(option, fmt::format("{} cannot be '{}'; use {}", option, *given, either(choices)));
}

void CaseReader::lack(const std::string& what) {
    if (!is_one_of(what, lacks_)) lacks_.push_back(what);
}

std::string CaseReader::option_with(std::string_view text) const {
    const auto found =
        std::ranges::find_if(options_, [&](const auto& one) { return contains(one.second.value, text); });
    return found != options_.end() ? found->first : "";
}

std::optional<std::string> CaseReader::lacks() const {
    // What benchdnn has for purposes other than speed, for other engines, or through oneDNN's private calls.
    static const std::vector<std::string> beyond_reach = words(
        "attr-dropout attr-precomputed-reductions attr-rounding-mode cpu-isa-hints cross-engine ctx-exe "
        "ctx-init encoding engine "
        "grouped oflag skip-nonlinear ss_dt");
    std::vector<std::string> all = lacks_;
    for (const auto& [option, part] : options_) {
        if (is_one_of(option, beyond_reach)) all.push_back(fmt::format("--{}={}", option, part.value));
    }
    return all.empty() ? std::nullopt
                       : std::optional("backlash has no counterpart for " + printable(listed(all)));
}

Named<std::string> CaseReader::finish() const {
    if (const auto missing = lacks()) throw DegenerateCase(*missing);
    Named<std::string> values;
    for (const auto& [option, part] : options_) {
        if (!is_one_of(option, known_options_)) {
            fail(part.position,
                 fmt::format("{} has no option '{}'; it has {}", kind(), option, listed(known_options_)));
        }
        values[option] = part.value;
    }
    return values;
}

std::size_t CaseReader::position_of(std::string_view name) const {
    const Part* part = options_.contains(name) ? options_.find(name) : keys_.find(name);
    return part != nullptr ? part->position : descriptor_start_;
}

std::string CaseReader::message(std::size_t position, std::string_view problem) const {
    return fmt::format("column {}: {}\n    {}\n    {}^", position + 1, printable(problem), printable(text_),
                       std::string(printable(text_.substr(0, position)).size(), ' '));
}

void CaseReader::fail(std::size_t position, std::string_view problem) const {
    throw InputError(message(position, problem));
}

void CaseReader::fail_at(std::string_view name, std::string_view problem) const {
    fail(position_of(name), problem);
}

void CaseReader::fail_degenerate(std::string_view name, std::string_view problem) const {
    throw DegenerateCase(message(position_of(name), problem));
}

void CaseReader::fail_at_shape(std::size_t index, std::string_view problem) const {
    fail(shape_positions_.at(index), problem);
}

}  // namespace backlash::inline cases
