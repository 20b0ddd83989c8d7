#include "records/samples/job_messages.hpp"

#include "base/json_codec.hpp"

namespace backlash::inline records {

JobMessage parse_job_message(std::string_view text) {
    try {
        JobMessage message = message::Fault{"a message of an unknown kind"};
        json::decode_tagged("kind", json::parse(text), message);
        return message;
    } catch (const json::Mismatch& mismatch) {
        return message::Fault{mismatch.what()};
    }
}

}  // namespace backlash::inline records
