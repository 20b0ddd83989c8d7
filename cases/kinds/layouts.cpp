#include "cases/kinds/layouts.hpp"

#include <fmt/core.h>

namespace backlash::inline cases {
namespace {

constexpr std::array all_layouts{Layout::nhwc, Layout::nchw, Layout::any, Layout::blocked16,
                                 Layout::blocked8};

std::string in_words(Layout layout) {
    return layout == Layout::any ? "the layout that oneDNN chooses" : name_of(layout);
}

}  // namespace

void offer_layouts(Case& layer, std::size_t rank) {
    if (rank < 3) return;  // without a spatial axis, the layouts are one
    for (const Layout other : all_layouts) {
        if (other == layer.layout) continue;
        layer.rewrites.push_back(
            {.options = {{"via", name_of(other)}}, .summary = "compute this layer in " + in_words(other)});
    }
}

void offer_layouts_by_pass(CaseReader& reader, Case& layer, const std::vector<std::string>& passes) {
    for (const std::string& pass : passes) {
        reader.layout(pass + ".via");
        for (const Layout other : all_layouts) {
            if (other == layer.layout) continue;
            layer.rewrites.push_back(
                {.options = {{pass + ".via", name_of(other)}},
                 .summary = fmt::format("compute {} in {}", pass::in_words(pass), in_words(other)),
                 .helps = {pass}});
        }
    }
}

Layout working_layout(CaseReader& reader, const Case& layer) {
    const Layout via = reader.layout("via").value_or(Layout::any);
    return via == Layout::any ? layer.layout : via;
}

std::string benchdnn_tag(Layout layout) {
    constexpr std::array tags{"any", "abx", "axb", "aBx8b", "aBx16b"};
    return tags.at(static_cast<std::size_t>(layout));
}

void settle_layout(Case& layer, Layout instead_of_any) {
    if (layer.layout == Layout::any) layer.layout = instead_of_any;
}

void apply_batch(CaseReader& reader, Case& layer, Dims& dims) {
    layer.batch = dims.front() = reader.count("mb").value_or(dims.front());
}

}  // namespace backlash::inline cases
