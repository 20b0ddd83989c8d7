#include "records/json_codec.hpp"
#include "reports/formats.hpp"

namespace backlash {

std::string render_json(const Document& document, const RenderOptions& /*options*/) {
    return json::print(json::encode(document.report), 2) + '\n';
}

std::string render_case_list(const std::vector<PlannedCase>& cases) {
    return json::print({{"format", format_version}, {"command", "run"}, {"cases", json::encode(cases)}}, 2) +
           '\n';
}

}  // namespace backlash
