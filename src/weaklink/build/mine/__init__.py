"""Finding users' queries in web text."""
