#pragma once

// The job's side of the mailbox.

#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "probes/preload/mailbox.hpp"

namespace backlash::probes {

/// Null if backlash gave none.
inline Mailbox* mailbox = nullptr;

inline std::int64_t monotonic_ns() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// A watched job may outlive backlash by days.
inline void close_if_abandoned() {
    constexpr std::int64_t patience_ns = 120'000'000'000;
    if (mailbox == nullptr || !mailbox->is_watching || monotonic_ns() < mailbox->opened_ns + patience_ns) {
        return;
    }
    mailbox->is_closed = true;
    mailbox->sample_ns = 0;
}

/// The job's errno stays as it was.
template <class Fill>
void post(Letter::Kind kind, const Fill& fill) {
    Letter* letter = mailbox != nullptr && !mailbox->is_closed ? mailbox->claim() : nullptr;
    if (letter == nullptr) return close_if_abandoned();
    const int earlier_errno = errno;
    letter->kind = kind;
    letter->content.process = getpid();
    letter->content.thread = gettid();
    letter->content.clock_ns = monotonic_ns();
    fill(letter->content);
    letter->state = Letter::State::full;
    errno = earlier_errno;
}

inline void post_bytes(Letter::Kind kind, const void* bytes, std::size_t size) {
    if (size > sizeof(StackSample::bytes)) return;
    post(kind, [&](StackSample& content) {
        std::memcpy(content.bytes.data(), bytes, size);
        content.size = static_cast<std::uint32_t>(size);
    });
}

}  // namespace backlash::probes
