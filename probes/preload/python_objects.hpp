#pragma once

namespace backlash::probes {

/// Python keeps its small objects out of malloc. While blocks are tracked, this has those tracked too. The
/// caller must hold the GIL.
void follow_python_objects();

}  // namespace backlash::probes
