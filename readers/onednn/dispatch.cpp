#include "readers/onednn/dispatch.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::readers {
namespace {

/// A long line goes on with the engine, kind, implementation, pass, tensors, attributes, auxiliary and
/// problem. Both forms end with a reason, which may hold commas, and a place in the source.
std::optional<Rejection> rejection_in(const std::string& line) {
    constexpr std::string_view marker = "create:dispatch,";
    constexpr std::ptrdiff_t long_form_fields = 9;
    const std::size_t start = line.find(marker);
    if (start == std::string::npos) return std::nullopt;
    const std::vector<std::string> fields = split(line.substr(start + marker.size()), ',');
    if (fields.size() < 3) return std::nullopt;

    const bool is_long = fields[1] == "cpu" && std::ssize(fields) >= long_form_fields + 2;
    const std::string source = fields.back().substr(fields.back().rfind('/') + 1);
    return Rejection{
        .impl = is_long && !fields[3].empty() ? fields[3] : source,
        .reason = trimmed(join({fields.begin() + (is_long ? long_form_fields : 1), fields.end() - 1}, ","))};
}

/// Most lines only say that an implementation is for another CPU, type or pass.
bool is_telling(const Rejection& rejection) {
    const auto says = [&](const char* phrase) { return contains(rejection.reason, phrase); };
    return !rejection.reason.empty() && !rejection.reason.ends_with(':') &&
           std::ranges::none_of(
               std::array{"isa", "datatype", "data type", "propagation kind", "bad algorithm"}, says);
}

/// jit_dw:avx2 is written in jit_uni_dw_conv_kernel_utils.cpp.
bool is_kin(const Rejection& rejection, const std::string& impl) {
    const std::vector<std::string> theirs = words(rejection.impl, "_:.");
    return std::ranges::all_of(words(impl.substr(0, impl.find(':')), "_"),
                               [&](const std::string& word) { return is_one_of(word, theirs); });
}

}  // namespace

std::vector<Rejection> read_rejections(std::string_view output, const Named<PassPlan>& plan) {
    Named<std::vector<Rejection>> by_pass;
    std::string pass;
    for (const std::string& line : words(output, "\n")) {
        if (line.starts_with(pass_marker)) pass = line.substr(std::string_view(pass_marker).size());
        auto rejection = rejection_in(line);
        if (!rejection || !is_telling(*rejection) || !plan.contains(pass)) continue;
        rejection->pass = pass;
        by_pass[pass].push_back(*rejection);
    }

    // oneDNN tries its favourite first. But what a reader wants to know is why forward's kernel was not used.
    std::vector<Rejection> chosen;
    for (const auto& [name, rejections] : by_pass) {
        const auto kin = std::ranges::find_if(
            rejections, [&](const Rejection& one) { return is_kin(one, plan.begin()->second.impl); });
        chosen.push_back(kin != rejections.end() ? *kin : rejections.front());
    }
    return chosen;
}

}  // namespace backlash::readers
