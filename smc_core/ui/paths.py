"""Where the app's scripts and assets are: inside the package once installed, else beside it."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"
