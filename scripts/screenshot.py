"""Takes a picture of a report in headless Chromium.

python scripts/screenshot.py report.html docs/report.png
"""

import argparse
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("report", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--width", type=int, default=1200, help="390 is a phone's")
    parser.add_argument("--height", type=int, help="default: the whole page")
    parser.add_argument("--scale", type=float, default=1, help="2 is sharp on dense screens")
    parser.add_argument("--dark", action="store_true")
    given = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("This needs chromium on PATH.")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(
            viewport={"width": given.width, "height": given.height or 800},
            device_scale_factor=given.scale,
            color_scheme="dark" if given.dark else "light",
        )
        page.goto(given.report.resolve().as_uri())
        page.screenshot(path=given.picture, full_page=not given.height)


if __name__ == "__main__":
    main()
