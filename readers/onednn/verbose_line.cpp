#include "readers/onednn/verbose_line.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "readers/text/numbers.hpp"

namespace backlash::readers {
namespace {

std::string_view first_field(std::string_view text) {
    return text.substr(0, text.find(','));
}

std::string_view take_first(std::string_view& text) {
    const std::string_view field = first_field(text);
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

std::string_view take_last(std::string_view& text) {
    const std::string_view field = text.substr(text.rfind(',') + 1);
    text.remove_suffix(std::min(field.size() + 1, text.size()));
    return field;
}

bool is_digits(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::optional<double> with_decimal_comma(std::string_view whole, std::string_view fraction) {
    return to_number(std::string(whole).append(".").append(fraction));
}

std::size_t count_fields(std::string_view text) {
    std::size_t fields = 1;
    for (std::size_t at = text.find(','); at != std::string_view::npos; at = text.find(',', at + 1)) ++fields;
    return fields;
}

std::optional<Operation> operation_named(std::string_view name) {
    if (name == "exec") return Operation::execution;
    if (name == "info") return Operation::info;
    if (name == "create" || name == "create:cache_miss") return Operation::creation;
    if (name == "create:cache_hit") return Operation::cache_hit;
    // These found some part of the primitive ready, and made the rest.
    if (name.starts_with("create:") && (name.ends_with("cache_hit") || name.ends_with("cache_blob"))) {
        return Operation::creation;
    }
    const bool is_known = name.starts_with("create_nested") || name.ends_with(":dispatch") ||
                          name.ends_with(":check") || name.ends_with(":debug") ||
                          name.ends_with(":external") || name == "error" || name == "warn" ||
                          name == "debuginfo";
    return is_known ? std::optional(Operation::untimed) : std::nullopt;
}

/// A paste may have ... in place of tensors or attributes, which do no harm, and then has fewer fields.
bool is_harmlessly_shortened(const VerboseLine& line) {
    const Primitive primitive = primitive_in(line.text, line.has_engine);
    const auto is_whole = [](std::string_view field) { return !field.empty() && !contains(field, "..."); };
    return contains(line.text, "...") && is_whole(primitive.kind) && is_whole(primitive.impl) &&
           is_whole(primitive.pass) && is_whole(primitive.problem) && is_digit(primitive.problem.back());
}

/// Only the number of fields tells a decimal comma from a problem such as 96 before a whole time.
bool read_time(VerboseLine& line, std::size_t usual_fields) {
    const std::size_t fields = count_fields(line.text);
    const std::string_view last = take_last(line.text);
    const std::string_view before = line.text.substr(line.text.rfind(',') + 1);
    const bool has_comma = is_digits(before) && is_digits(last.substr(0, last.find('e'))) &&
                           (fields != usual_fields || contains(line.text, "..."));
    const auto ms = has_comma ? with_decimal_comma(take_last(line.text), last) : to_number(last);
    constexpr double longest_ms = 1e9;
    if (!ms || *ms < 0 || *ms > longest_ms || last.ends_with('.')) return false;
    line.ms = *ms;

    if (fields < usual_fields + (has_comma ? 1 : 0)) return is_harmlessly_shortened(line);
    // More fields come from decimal commas in the attributes, or from two lines that ran together.
    if (fields > usual_fields && find_verbose_marker(line.text) != std::string_view::npos) return false;
    return !contains(line.text, "...") || is_harmlessly_shortened(line);
}

}  // namespace

std::size_t find_verbose_marker(std::string_view text) {
    constexpr std::string_view tail = "_verbose,";
    for (std::size_t at = text.find(tail); at != std::string_view::npos; at = text.find(tail, at + 1)) {
        for (const std::string_view library : {"onednn", "dnnl", "mkldnn"}) {
            if (text.substr(0, at).ends_with(library)) return at - library.size();
        }
    }
    return std::string_view::npos;
}

std::optional<VerboseLine> parse_verbose_line(std::string_view text) {
    VerboseLine line;
    const bool has_attributes = take_first(text) != "mkldnn_verbose";
    std::string_view field = take_first(text);
    if (field.starts_with('v') && is_digits(field.substr(1))) field = take_first(text);
    if (!field.empty() && is_digit(field.front())) {
        line.timestamp_ms =
            is_digits(first_field(text)) ? with_decimal_comma(field, take_first(text)) : to_number(field);
        field = take_first(text);
    }
    if (field == "graph") {
        return VerboseLine{first_field(text) == "exec" ? Operation::graph : Operation::untimed};
    }
    if (field == "common" || field == "ukernel") return line;
    if (field == "primitive") field = take_first(text);

    const auto operation = operation_named(field);
    if (!operation) return std::nullopt;
    line.operation = *operation;
    line.text = text;
    if (line.operation == Operation::info || line.operation == Operation::untimed) return line;

    line.has_engine = text.starts_with("cpu") || text.starts_with("gpu");
    const std::size_t usual_fields = 7 + (line.has_engine ? 1 : 0) + (has_attributes ? 1 : 0);
    return read_time(line, usual_fields) ? std::optional(line) : std::nullopt;
}

Primitive primitive_in(std::string_view text, bool has_engine) {
    Primitive primitive{.engine = has_engine ? take_first(text) : "cpu"};
    primitive.kind = take_first(text);
    primitive.impl = take_first(text);
    primitive.pass = take_first(text);
    // These have only one pass, so a paste loses nothing by leaving it out.
    if (primitive.pass == "..." &&
        is_one_of(primitive.kind, {"matmul", "binary", "reorder", "sum", "concat"})) {
        primitive.pass = "undef";
    }
    primitive.problem = take_last(text);
    primitive.tensors = take_first(text);
    primitive.details = text;
    return primitive;
}

}  // namespace backlash::readers
