"""What the models that run in this process share: their files, prompts and decoding rules."""
