#include "records/samples/protocol.hpp"

#include "base/errors.hpp"
#include "base/json_codec.hpp"

namespace backlash::inline records {
namespace {

template <class Message>
Message parse_message(std::string_view line) {
    try {
        Message message;
        if constexpr (std::is_same_v<Message, Request>) {
            if (!json::decode_tagged("op", json::parse(line), message)) throw json::Mismatch("unknown op");
        } else {
            json::decode(json::parse(line), message);
        }
        return message;
    } catch (const json::Mismatch& mismatch) {
        throw MeasurementError("a line breaks the worker protocol (" + std::string(mismatch.what()) +
                               "): " + printable(line.substr(0, 200)));
    }
}

}  // namespace

std::string to_line(const Hello& hello) {
    return json::print(json::encode(hello)) + '\n';
}

std::string to_line(const Request& request) {
    return json::print(json::encode_tagged("op", request)) + '\n';
}

std::string to_line(const Reply& reply) {
    return json::print(json::encode(reply)) + '\n';
}

Hello parse_hello(std::string_view line) {
    return parse_message<Hello>(line);
}

Request parse_request(std::string_view line) {
    return parse_message<Request>(line);
}

Reply parse_reply(std::string_view line) {
    return parse_message<Reply>(line);
}

}  // namespace backlash::inline records
