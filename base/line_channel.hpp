#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace backlash::inline base {

/// Lines of text over a socket.
class LineChannel {
public:
    explicit LineChannel(FileHandle socket) : socket_(std::move(socket)) {}

    /// False if the other end has gone.
    bool send(std::string_view line);
    /// The next line, without its end. Nothing if the other end has gone, or was silent for `wait_ms`.
    std::optional<std::string> receive(int wait_ms = -1);
    bool is_open() const { return open_; }

private:
    FileHandle socket_;
    std::string received_;
    bool open_ = true;
};

}  // namespace backlash::inline base
