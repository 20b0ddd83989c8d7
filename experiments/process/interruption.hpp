#pragma once

namespace backlash::experiments {

/// Thrown out of any wait once the user has asked to stop. It is no std::exception, so that code which turns
/// errors into results lets it through.
struct Interrupted {};

/// From now on SIGINT, SIGTERM and SIGHUP only ask to stop.
void catch_interruptions();

/// The signal that asked to stop, or 0.
int interrupting_signal();

void throw_if_interrupted();

/// Throws Interrupted as soon as the user asks to stop.
void sleep_ms(double ms);

/// While it lasts, no wait throws. For what must not be left half done.
class Undisturbed {
public:
    Undisturbed();
    Undisturbed(const Undisturbed&) = delete;
    Undisturbed& operator=(const Undisturbed&) = delete;
    ~Undisturbed();
};

}  // namespace backlash::experiments
