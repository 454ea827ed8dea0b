"""Where items come from, and how each is put to a model."""
