"""What every stage needs in order to run, none of it about translation.

The names below are used everywhere: the error that users see, and progress on the log.
`devices`, `threads` and `kernels` (numba) decide where work runs, `pretrained` loads hub models,
and `folder_lock` keeps two runs apart.
"""

from groundmt.runtime.errors import InputError
from groundmt.runtime.progress import OF_THIS_RUN, busy, first_few, log, tracked

__all__ = ["OF_THIS_RUN", "InputError", "busy", "first_few", "log", "tracked"]
