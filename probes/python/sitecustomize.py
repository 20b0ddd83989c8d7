# backlash puts this folder first on PYTHONPATH. Any Python may meet this file, so it is valid in all.
import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
if sys.version_info >= (3, 9):
    _writes_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        import backlash_probe

        backlash_probe.start()
    except Exception:  # The report says that Python's frames are missing, and the job goes on.
        pass
    finally:
        sys.dont_write_bytecode = _writes_no_bytecode

sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _folder]
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)  # the user's own
except ImportError as _error:
    if __name__ not in str(_error):
        raise
finally:
    sys.modules.setdefault(__name__, _this)
