"""The JSON that the front end draws, with a module for each subject.

The scripts in front/ read these keys by name, so change a key in both places.
"""

from typing import Any

JsonObject = dict[str, Any]
