// A record's lines as JSON.

#include "base/errors.hpp"
#include "base/json_codec.hpp"
#include "records/samples/record.hpp"

namespace backlash::inline records {
namespace {

constexpr const char* type_key = "type";

Header parse_header(const std::string& line, const std::string& source) {
    Entry entry = End{};
    try {
        json::decode_tagged(type_key, json::parse(line), entry);
    } catch (const json::Mismatch&) {
        entry = End{};
    }
    const Header* header = std::get_if<Header>(&entry);
    if (header == nullptr) {
        throw InputError(
            "{} is not a backlash record; records are the .jsonl files under .backlash/, "
            "or what --record named",
            source);
    }
    if (header->format > format_version) {
        throw InputError("{} has format {}, and this backlash reads up to {}; use backlash {} or later",
                         source, header->format, format_version, header->version);
    }
    return *header;
}

}  // namespace

std::string to_line(const Entry& entry) {
    return json::print(json::encode_tagged(type_key, entry)) + '\n';
}

Record parse_record(std::string_view text, const std::string& source) {
    std::vector<std::string> lines = split(trimmed(text), '\n');
    Record record{{parse_header(lines.front(), source)}};
    const bool may_be_cut = !text.ends_with('\n');
    for (std::size_t i = 1; i < lines.size(); ++i) {
        if (trimmed(lines[i]).empty()) continue;
        try {
            // A line of an unknown type comes from a later release, and adds to what the others say.
            Entry entry;
            if (json::decode_tagged(type_key, json::parse(lines[i]), entry)) {
                record.entries.push_back(std::move(entry));
            }
        } catch (const json::Mismatch& mismatch) {
            if (may_be_cut && i + 1 == lines.size()) break;
            throw InputError(
                "{}, line {}: the record is damaged ({}); the lines before it open by "
                "themselves",
                source, i + 1, mismatch.what());
        }
    }
    return record;
}

}  // namespace backlash::inline records
