"""Charts, as SVG for the report and as SVG or PNG for `--plot`."""
