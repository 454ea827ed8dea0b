"""One function per job, wiring the layers below."""
