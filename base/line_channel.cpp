#include "base/line_channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "base/errors.hpp"

namespace backlash::inline base {
namespace {

constexpr std::size_t longest_line = std::size_t{64} << 20;

}  // namespace

bool LineChannel::send(std::string_view line) {
    while (!line.empty()) {
        const ssize_t sent = ::send(socket_.number(), line.data(), line.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) line.remove_prefix(static_cast<std::size_t>(sent));
    }
    return true;
}

std::optional<std::string> LineChannel::receive(int wait_ms) {
    std::size_t end = received_.find('\n');
    while (end == std::string::npos) {
        pollfd readable{.fd = socket_.number(), .events = POLLIN};
        const int ready = poll(&readable, 1, wait_ms);
        if (ready < 0 && errno == EINTR && wait_ms < 0) continue;
        if (ready <= 0) return std::nullopt;

        std::array<char, 1 << 14> chunk;
        const ssize_t count = recv(socket_.number(), chunk.data(), chunk.size(), 0);
        open_ = count > 0;
        if (!open_) return std::nullopt;
        const std::size_t searched = received_.size();
        received_.append(chunk.data(), static_cast<std::size_t>(count));
        if (received_.size() > longest_line) {
            throw MeasurementError("a line of the worker protocol is over 64 MiB");
        }
        end = received_.find('\n', searched);
    }
    std::string line = received_.substr(0, end);
    received_.erase(0, end + 1);
    return line;
}

}  // namespace backlash::inline base
